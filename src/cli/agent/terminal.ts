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

const KEYS: Record<Answer["choice"], string> = { yes: "y", always: "a", no: "n", never: "v" };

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

function describe({ id, action, reasons, diff, detail, rules, opensSandbox }: Question): string[] {
  const option = (choice: Answer["choice"], meaning: string): string =>
    `${paint("bold", KEYS[choice])}  ${choice.padEnd(7)} ${paint("dim", meaning)}`;
  const saving = (choice: Answer["choice"], saved: Rule[]): string[] =>
    saved.map((rule, index) => {
      const text = `saves: ${visibleLine(describeHere(rule))}`;
      return index === 0 ? option(choice, text) : `${" ".repeat(11)}${paint("dim", text)}`;
    });
  // The action comes after its diff, so that a long diff cannot push it off the screen.
  const body = [
    ...(diff ? [...diff.split("\n").map(paintDiffLine), ""] : []),
    ...(detail ? [...detailLines(longestFirst(detail)), ""] : []),
    ...visible(action)
      .split("\n")
      .map((line) => paint("bold", line)),
    ...reasons.map((reason) => paint("yellow", visibleLine(reason))),
    "",
    option("yes", opensSandbox ? "for this session" : "this once"),
    ...(opensSandbox
      ? [option("always", "keeps the sandbox open for this, in this project")]
      : saving("always", rules.always)),
    option("no", "what you write after the n goes to the model"),
    ...saving("never", rules.never),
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
    const offered = (["yes", "always", "no", "never"] as const).filter(
      (choice) =>
        choice === "yes" ||
        choice === "no" ||
        (choice === "always" && question.opensSandbox) ||
        question.rules[choice].length > 0,
    );
    for (const line of describe(question)) this.line(`  ${line}`);
    const prompt = `  ${paint("yellow", "└")} Allow? [${offered.map((choice) => KEYS[choice]).join("/")}] `;
    for (;;) {
      const answer = answerIn((await this.keyboard.readLine(prompt, { signal: withdrawn })) ?? "no", offered);
      if (answer) return answer;
    }
  }
}
