// zsh's grammar, respelled as bash's, so that one parser and one walker serve both: `for f (a b) rm $f` becomes
// `for f in a b; do rm $f; done`. What is not recognised is left as it is, and is then a syntax error.
import { WordScanner } from "./scanner.ts";

const ENDS_WORD = String.raw`(?=[\s;&|()<>]|$)`;
const keyword = (words: string): RegExp => new RegExp(`(?:${words})${ENDS_WORD}`, "y");

const ENDS_LIST = new RegExp(`$|[)}]|;[;&|]|(?:then|elif|else|fi|do|done|esac|end)${ENDS_WORD}`, "y");
const PREFIX = keyword("!|time|coproc");
/** These change nothing that a verdict depends on. A glob that `noglob` keeps as it is still counts as a glob. */
const PRECOMMAND = /(?:nocorrect|noglob|-)[ \t]+(?=[^\s;&|])/y;
const IF = keyword("if");
const THEN = keyword("then");
const ELIF = keyword("elif");
const ELSE = keyword("else");
const FI = keyword("fi");
const WHILE = keyword("while|until");
const FOR = keyword("for|select");
const FOREACH = keyword("foreach");
const REPEAT = keyword("repeat");
const CASE = keyword("case");
const IN = keyword("in");
const DO = keyword("do");
const DONE = keyword("done");
const END = keyword("end");
const ENDS_CASE = keyword(String.raw`esac|\}`);
const ALWAYS = /[ \t]*always[ \t]*(?=\{)/y;
const LOOP_VARIABLE = new RegExp(String.raw`(?!(?:in|do)${ENDS_WORD})\w+`, "y");
const FUNCTION =
  /function(?=[\s{])((?:[ \t]+[^\s(){};]+)*)[ \t]*(?:\([ \t]*\))?|((?:[\w:.+@/-]+[ \t]+){0,9}[\w:.+@/-]*)\([ \t]*\)/y;
const ASSIGNMENT = /\w+(?:\[[^\]\n]*\])?\+?=/y;
const DECLARATION = keyword("export|declare|typeset|local|readonly|integer|float");
const REDIRECTION = /(?!<\d*-\d*>|[<>]\()(\d?|\{\w+\})(<<<|<<-?|<[>&]?|&>>?|>>?&?)([|!]?)/y;

/** The name that an anonymous function gets. */
const ANONYMOUS = "anonymous-function";

export interface Respelling {
  text: string;
  /** Why the text may not show all that zsh would run. */
  problem: string | undefined;
}

class Respeller extends WordScanner {
  private problem: string | undefined;

  whole(): Respelling {
    this.commands();
    const rest = this.source.slice(this.at);
    return { text: this.out + rest, problem: this.problem ?? (rest ? `unexpected "${rest.slice(0, 20)}"` : undefined) };
  }

  protected script(source: string): string {
    const { text, problem } = respell(source);
    this.problem ??= problem;
    return text;
  }

  /** Passes a list of commands. Returns whether its last one lacks the `;` that bash wants before a closing word. */
  protected commands(): boolean {
    for (this.lines(); !this.peek(ENDS_LIST); this.lines()) {
      this.chain();
      const isEnded = this.take(/&[!|]/y, "&") ?? this.take(/&|;(?![;&|])/y) ?? this.peek(/[\n#]/y);
      if (!isEnded) return true;
    }
    return false;
  }

  private closedCommands(): void {
    if (this.commands()) this.out += ";";
  }

  /** Commands that `&&`, `||` and `|` join. */
  private chain(): void {
    do {
      this.lines();
      while (this.take(PREFIX)) this.blanks();
      this.command();
      for (this.blanks(); this.redirection(); ) this.blanks();
    } while (this.take(/&&|\|[|&]?/y));
  }

  private command(): void {
    if (this.peek(/\(\(/y)) this.balanced("(", ")");
    else if (this.peek(FUNCTION)) this.definition();
    else if (this.take(/\(/y)) {
      this.commands();
      this.take(/\)/y);
    } else if (this.next === "{") this.block();
    else if (this.take(/\[\[(?=\s)/y)) this.test();
    else if (this.take(IF)) this.branches();
    else if (this.take(WHILE)) {
      this.closedCommands();
      this.loopBody();
    } else if (this.take(FOR) || this.peek(FOREACH)) this.forLoop();
    else if (this.take(REPEAT, "")) this.repeat();
    else if (this.take(CASE)) this.choices();
    else this.simple();
  }

  private braces(): void {
    this.take(/\{\s|\{/y, this.peek(/\{\s/y) ? undefined : "{ ");
    this.closedCommands();
    this.take(/\}/y);
  }

  private block(): void {
    const tried = this.withheld(() => this.braces());
    const always = this.take(ALWAYS, "") && this.withheld(() => this.braces());
    this.out += always ? `{ ${tried}; ${always}; }` : tried;
  }

  private test(): void {
    while (this.next !== "" && !this.take(/\s\]\]/y)) {
      if (this.take(/[=!]?=[ \t]+/y)) this.word();
      else if (!this.quotation()) this.copy();
    }
  }

  /** The body of a short form: one block, or one chain of commands. */
  private shortBody(): void {
    if (this.next === "{") this.braces();
    else this.chain();
    this.out += ";";
  }

  private branches(): void {
    let isShort = false;
    do {
      this.closedCommands();
      isShort = !this.take(THEN);
      if (isShort) {
        this.out += " then ";
        this.shortBody();
        this.blanks();
      } else this.closedCommands();
    } while (this.take(ELIF));
    if (this.take(ELSE)) {
      this.blanks();
      isShort &&= this.next === "{";
      if (isShort) this.shortBody();
      else this.closedCommands();
    }
    if (isShort) this.out += " fi";
    else this.take(FI);
  }

  private loopBody(): void {
    if (this.take(DO)) {
      this.closedCommands();
      this.take(DONE);
      return;
    }
    this.out += " do ";
    this.shortBody();
    this.out += " done";
  }

  /** Passes what ends a loop's first line. */
  private endOfHead(): void {
    this.blanks();
    if (!this.take(/;/y) && !this.peek(/[\n#]/y)) this.out += ";";
    this.lines();
  }

  private words(): void {
    for (this.blanks(); this.next !== "#" && this.word(); ) this.blanks();
  }

  private forLoop(): void {
    const untilEnd = this.take(FOREACH, "for") !== undefined;
    this.blanks();
    if (this.peek(/\(\(/y)) this.balanced("(", ")");
    else this.take(LOOP_VARIABLE);
    const others: string[] = [];
    for (this.blanks(); this.peek(LOOP_VARIABLE); this.blanks()) others.push(this.take(LOOP_VARIABLE, "") ?? "");
    const list = this.withheld(() => this.loopList());
    // Of several variables, each may get any of the words.
    this.out += list + others.map((name) => `; do for ${name} ${list}`).join("");
    this.endOfHead();
    if (untilEnd) {
      this.out += " do ";
      this.closedCommands();
      this.take(END, " done");
    } else this.loopBody();
    this.out += "; done".repeat(others.length);
  }

  private loopList(): void {
    if (this.take(IN)) this.words();
    else if (this.take(/\(/y, " in ")) {
      do this.words();
      while (this.take(/(?:#.*)?\n/y, " "));
      this.take(/\)/y, "");
    }
  }

  private repeat(): void {
    this.blanks();
    const count = this.withheld(() => this.word());
    this.out += `for _ in $((${count}))`;
    this.endOfHead();
    this.loopBody();
  }

  private choices(): void {
    this.blanks();
    this.word();
    this.lines();
    this.take(/in|\{/y, "in");
    for (this.lines(); !this.peek(ENDS_CASE); this.lines()) {
      this.take(/\(/y);
      do this.words();
      while (this.take(/\|/y));
      if (!this.take(/\)/y)) return;
      const isOpen = this.commands();
      if (this.take(/;\|/y, ";;&") || this.take(/;;&?|;&/y)) continue;
      if (isOpen) this.out += ";";
      break;
    }
    this.take(ENDS_CASE, "esac");
  }

  private definition(): void {
    const [, afterKeyword, beforeParentheses] = this.peek(FUNCTION) ?? [];
    const names = (afterKeyword ?? beforeParentheses ?? "").match(/\S+/g) ?? [];
    const head = this.take(FUNCTION, "");
    const body = this.withheld(() => {
      this.lines();
      if (this.peek(/[{(]/y)) return this.command();
      this.out += "{ ";
      this.shortBody();
      this.out += " }";
    });
    if (names.length === 1) this.out += `${head}${/^\s/.test(body) ? "" : " "}${body}`;
    else if (names.length > 1) this.out += `{ ${names.map((name) => `${name}() ${body};`).join(" ")} }`;
    else this.out += `{ ${ANONYMOUS}() ${body}; ${ANONYMOUS} ${this.withheld(() => this.arguments(false))}; }`;
  }

  private simple(): void {
    let hasWords = false;
    const prefix = this.withheld(() => {
      for (; ; this.blanks()) {
        if (this.assignment()) hasWords = true;
        else if (!this.redirection() && !this.take(PRECOMMAND, "")) break;
      }
    });
    const start = this.at;
    const rest = this.withheld(() => this.arguments(this.peek(DECLARATION) !== null));
    // Redirections with no command are those of `cat`.
    this.out += (prefix.includes("<") && !hasWords && this.at === start ? "cat " : "") + prefix + rest;
  }

  private arguments(takesAssignments: boolean): void {
    for (this.blanks(); this.next !== "#"; this.blanks()) {
      if (!(this.redirection() || (takesAssignments && this.assignment()) || this.word())) return;
    }
  }

  private assignment(): boolean {
    const target = this.peek(ASSIGNMENT)?.[0];
    if (target === undefined) return false;
    this.take(ASSIGNMENT, target.replace(/^\d+/, "argv[$&]"));
    if (!this.take(/\(/y)) return this.word() || true;
    for (this.lines(); this.word(); ) this.lines();
    this.take(/\)/y);
    return true;
  }

  private redirection(): boolean {
    const [, descriptor, operator = "", overrides] = this.peek(REDIRECTION) ?? [];
    if (descriptor === undefined) return false;
    const isOutput = operator.includes(">") && operator !== "<>";
    // `>!` and `>|` write even where the option NO_CLOBBER would refuse.
    this.take(REDIRECTION, isOutput ? descriptor + (operator === ">>&" ? "&>>" : operator) : descriptor + operator);
    if (!isOutput && overrides) this.at--;
    this.blanks();
    const start = this.at;
    this.word();
    const target = this.source.slice(start, this.at);
    if (/^<<-?$/.test(operator)) {
      const delimiter = target.replace(/['"\\]/g, "");
      this.heredocs.push({ delimiter, stripsTabs: operator === "<<-", isQuoted: delimiter !== target });
    }
    return true;
  }
}

export const respell = (source: string): Respelling => new Respeller(source).whole();
