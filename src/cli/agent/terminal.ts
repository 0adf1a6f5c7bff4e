import type { Answer, Question } from "../../agent/surface.ts";
import { detailLines } from "../../commands/request-words.ts";
import { describeRule } from "../../core/permissions/describe.ts";
import type { Rule } from "../../core/permissions/shapes.ts";
import { isBelow } from "../../core/scope/paths.ts";
import type { Detail } from "../../kernel/protocol.ts";
import { visible, visibleLine } from "../../platform/visible.ts";
import { type Asker, choose } from "../choose.ts";
import { paint, paintDiffLine } from "../output.ts";
import { Keyboard } from "./keyboard.ts";
import { Screen } from "./screen.ts";

const KEYS: Record<Answer["choice"], string> = { yes: "y", once: "o", session: "s", always: "a", no: "n", never: "v" };

/** Only a refusal takes further words, so that "a moment" and "yes, but…" approve nothing. */
export function answerIn(line: string, offered: Answer["choice"][]): Answer | undefined {
  const [, word = "", note] = /^(\w*)[\s,:.]*(.*)$/s.exec(line.trim()) ?? [];
  const choice = offered.find((each) => [each, KEYS[each]].includes(word.toLowerCase()));
  if (!choice || (note && choice !== "no")) return undefined;
  return { choice, note: note || undefined };
}

/** The project's root would fill the line, twice. */
function describeHere({ project, ...rule }: Rule): string {
  if (!project) return `${describeRule(rule)}, in every project`;
  const path = rule.path && isBelow(rule.path, project) ? rule.path.slice(project.length + 1) : rule.path;
  return `${describeRule({ ...rule, path })}, in this project`;
}

/** What is printed last stays on the screen, and a short field such as a path says the most. */
const longestFirst = (detail: Detail): Detail => ({
  ...detail,
  fields: [...detail.fields].sort((a, b) => b.value.length - a.value.length),
});

/** The answers that are on offer, each with the lines that say what it does. */
function choicesOf({ rules, opensSandbox, grants = [] }: Question): [Answer["choice"], string[]][] {
  const saving = (saved: Rule[], verb = "saves"): string[] => saved.map((rule) => `${verb}: ${describeHere(rule)}`);
  const yeses: [Answer["choice"], string[]][] = opensSandbox
    ? [
        ["yes", ["for this session"]],
        ["always", ["keeps the sandbox open for this, in this project"]],
      ]
    : [
        ["yes", [grants.length > 0 ? `this, and for the session ${grants.join(", ")}` : "this once"]],
        ["once", grants.length > 0 ? ["this, and nothing more"] : []],
        ["session", saving(rules.session, "until the session ends")],
        ["always", saving(rules.always)],
      ];
  const noes: typeof yeses = [
    ["no", ["what you write after the n goes to the model"]],
    ["never", saving(rules.never)],
  ];
  return [...yeses, ...noes].filter(([, meanings]) => meanings.length > 0);
}

function describe(question: Question): string[] {
  const { id, action, reasons, diff, detail, rules, opensSandbox } = question;
  const options = choicesOf(question).flatMap(([choice, meanings]) =>
    meanings.map((meaning, index) => {
      const name = index === 0 ? `${paint("bold", KEYS[choice])}  ${choice.padEnd(7)}` : " ".repeat(10);
      return `${name} ${paint("dim", visibleLine(meaning))}`;
    }),
  );
  // The action comes after its diff, so that a long diff cannot push it off the screen.
  const body = [
    ...(diff ? [...diff.split("\n").map(paintDiffLine), ""] : []),
    ...(detail ? [...detailLines(longestFirst(detail)), ""] : []),
    ...visible(action)
      .split("\n")
      .map((line) => paint("bold", line)),
    ...reasons.map((reason) => paint("yellow", visibleLine(reason))),
    "",
    ...options,
    ...(rules.whyNotAlways && !opensSandbox ? [paint("dim", `No "always": ${visibleLine(rules.whyNotAlways)}`)] : []),
  ];
  return [
    `${paint("yellow", "┌ Needs your approval")} ${paint("dim", `(request ${id}, also in the cockpit)`)}`,
    ...body.map((line) => `${paint("yellow", "│")} ${line}`),
  ];
}

/** A screen with a person in front of it. */
export class Terminal extends Screen {
  readonly keyboard = new Keyboard();

  constructor() {
    super(process.stdout, "Esc stops");
  }

  override choose<Key extends string>(
    question: string,
    choices: Record<Key, string>,
    signal: AbortSignal,
  ): Promise<Key | undefined> {
    const asker: Asker = {
      show: (text) => this.line(text),
      readLine: (prompt) => this.keyboard.readLine(prompt, { signal }),
    };
    return choose(asker, question, choices);
  }

  /** An answer ends with Enter, because a single key could come from a sentence that was being typed ahead. */
  async ask(question: Question, withdrawn: AbortSignal): Promise<Answer> {
    withdrawn.throwIfAborted();
    const offered = choicesOf(question).map(([choice]) => choice);
    for (const line of describe(question)) this.line(`  ${line}`);
    const prompt = `  ${paint("yellow", "└")} Allow? [${offered.map((choice) => KEYS[choice]).join("/")}] `;
    for (;;) {
      const answer = answerIn((await this.keyboard.readLine(prompt, { signal: withdrawn })) ?? "no", offered);
      if (answer) return answer;
    }
  }
}
