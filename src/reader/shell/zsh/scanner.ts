// The words of a zsh script, respelled so that bash's parser takes each for one word with the same parts.

/** A modifier after a bare parameter, as in `$file:t`. `s` takes two texts between a delimiter of the writer's choice. */
const MODIFIERS =
  /(?::(?:[gwf]|[FW]:[^:\s]*:)*(?:[aAcehlPqQrtu&]|s([^\s"'`;|&<>)])(?:(?!\1)[^\s"'`$;|&<>()])*\1(?:(?!\1)[^\s"'`$;|&<>()])*\1?))+/y;
const BARE_PARAMETER = /[=~^]*(?:[#+](?=[\w@*]))?(?:[a-z_]\w*|\d+|[@*#?$!-])/iy;
const PARAMETER_FLAGS = /\((?:[sjlrgZ_I]([^\w\s()])(?:(?!\1).)*\1|[^)])*\)/y;
const NUMBER_RANGE = /<\d*-\d*>/y;
const ORDINARY = /[^\s;&|<>(){}$`'"\\]+/y;
const SINGLE_QUOTED = /'[^']*'?/y;
const ANSI_QUOTED = /\$'(?:\\.|[^'\\])*'?/sy;
const BACKTICKS = /`((?:\\.|[^`\\])*)`/sy;
const BLANKS = /(?:[ \t]|\\\n)+/y;
const COMMENT = /#.*/y;

interface Heredoc {
  delimiter: string;
  stripsTabs: boolean;
  isQuoted: boolean;
}

/** Moves through a text once, and writes out what it passes. */
export abstract class WordScanner {
  protected readonly source: string;
  protected at = 0;
  protected out = "";
  protected readonly heredocs: Heredoc[] = [];

  constructor(source: string) {
    this.source = source;
  }

  /** Passes the commands of a substitution, up to its closing parenthesis. */
  protected abstract commands(): void;
  /** Respells a script that is not a part of this text as it stands. */
  protected abstract script(source: string): string;

  protected get next(): string {
    return this.source[this.at] ?? "";
  }

  protected peek(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    return pattern.exec(this.source);
  }

  /** Passes what comes next if it matches, and writes it out, or the replacement in its place. */
  protected take(pattern: RegExp, replacement?: string): string | undefined {
    const text = this.peek(pattern)?.[0];
    if (text === undefined) return undefined;
    this.at += text.length;
    this.out += replacement ?? text;
    return text;
  }

  protected copy(length = 1): void {
    this.out += this.source.slice(this.at, this.at + length);
    this.at += length;
  }

  /** What `pass` would have written out. */
  protected withheld(pass: () => void): string {
    const before = this.out;
    this.out = "";
    pass();
    const written = this.out;
    this.out = before;
    return written;
  }

  protected blanks(): void {
    this.take(BLANKS);
  }

  /** Passes blanks, comments and the ends of lines, each with the here-documents that begin after it. */
  protected lines(): void {
    for (this.blanks(); this.take(COMMENT) || this.next === "\n"; this.blanks()) {
      if (!this.take(/\n/y)) continue;
      for (const heredoc of this.heredocs.splice(0)) this.heredocBody(heredoc);
    }
  }

  private heredocBody({ delimiter, stripsTabs, isQuoted }: Heredoc): void {
    while (this.next !== "") {
      const line = this.peek(/.*/y)?.[0] ?? "";
      const isLast = (stripsTabs ? line.replace(/^\t+/, "") : line) === delimiter;
      if (isLast || isQuoted) this.take(/[^\n]*/y);
      else this.expandedUntil("\n");
      this.copy();
      if (isLast) return;
    }
  }

  /** Passes one word, and returns whether there was one. */
  protected word(): boolean {
    const start = this.at;
    if (this.take(/=\(/y, "<(")) this.substitution();
    // `=ls` is the path of the program ls.
    else this.take(/=(?=[\w"'$])/y, "/usr/bin/");
    let braces = 0;
    for (;;) {
      if (this.take(ORDINARY) || this.quotation() || this.take(NUMBER_RANGE, "[0-9]*")) continue;
      if (this.take(/[<>]\(/y)) this.substitution();
      else if (this.take(/\((?!\s*\))/y, "@(")) this.group();
      else if (this.take(/\{/y)) braces++;
      // A last brace that closes none in the word closes a block: `{ls}`.
      else if (this.next === "}" && (braces-- > 0 || !this.peek(/\}(?:[\s;&|)<>]|$)/y))) this.copy();
      else return this.at > start;
    }
  }

  /** A glob's alternatives or qualifiers, which become bash's `@(…)`. */
  private group(): void {
    while (this.next !== "" && !this.take(/\)/y)) {
      if (this.take(/\(/y, "@(")) this.group();
      else if (!this.quotation() && !this.take(NUMBER_RANGE, "[0-9]*")) this.copy();
    }
  }

  private substitution(): void {
    this.commands();
    this.take(/\)/y);
  }

  /** Passes one quotation or expansion, and returns whether there was one. */
  protected quotation(): boolean {
    if (this.take(SINGLE_QUOTED) || this.take(ANSI_QUOTED)) return true;
    if (!this.take(/"/y)) return this.expansion();
    this.expandedUntil('"');
    this.copy();
    return true;
  }

  private expandedUntil(end: string): void {
    while (this.next !== "" && this.next !== end) if (!this.take(/[^$`\\"\n]+/y) && !this.expansion()) this.copy();
  }

  /** Passes brackets and all between them, in which only quotations and expansions mean anything. */
  protected balanced(open: string, close: string): void {
    let depth = 0;
    do {
      if (this.next === open) depth++;
      if (this.next === close) depth--;
      if (!this.quotation()) this.copy();
    } while (depth > 0 && this.next !== "");
  }

  private expansion(): boolean {
    if (this.take(/\\./sy)) return true;
    const [backticks, inside = ""] = this.peek(BACKTICKS) ?? [];
    if (backticks) {
      const script = inside.replace(/\\([$`\\])/g, "$1");
      const respelled = this.script(script);
      this.take(BACKTICKS, respelled === script ? undefined : `$( ${respelled}\n)`);
      return true;
    }
    if (!this.take(/\$/y)) return false;
    if (this.peek(/\(\(/y)) this.balanced("(", ")");
    else if (this.next === "[") this.balanced("[", "]");
    else if (this.take(/\(/y)) this.substitution();
    else if (this.take(/\{/y)) this.bracedParameter();
    else this.bareParameter();
    return true;
  }

  private bracedParameter(): void {
    this.take(PARAMETER_FLAGS);
    while (this.next !== "" && !this.take(/\}/y)) {
      if (this.next === "{") this.balanced("{", "}");
      else if (!this.quotation()) this.copy();
    }
  }

  /** zsh needs no braces in `$=x`, `$a[1]`, `$file:t` and `$10`. */
  private bareParameter(): void {
    const parameter = this.withheld(() => {
      const name = this.take(BARE_PARAMETER);
      if (name === undefined) return;
      while (!/\d$/.test(name.replace(/[a-z_]\w*$/i, "")) && this.peek(/\[[^\n"]*?\]/y)) this.balanced("[", "]");
      this.take(MODIFIERS);
    });
    this.out += /^(?:[a-z_]\w*|.?)$/i.test(parameter) ? parameter : `{${parameter}}`;
  }
}
