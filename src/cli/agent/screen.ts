import type { Surface } from "../../agent/surface.ts";
import type { ToolResult } from "../../agent/tools/tool.ts";
import { plural } from "../../commands/wording.ts";
import { escapeCharacter, HIDDEN, visible, visibleLine } from "../../platform/visible.ts";
import { paint, paintDiffLine } from "../output.ts";
import { Prose } from "./prose.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const WIDEST_PROSE = 120;
const DIFF_LINES = 20;
const OUTPUT_LINES = 5;
/** Tools whose output is summed up by its length. */
const COUNTED: Record<string, string> = {
  read_file: "line",
  web_fetch: "line",
  grep_files: "result",
  glob_files: "file",
};

/** Prose keeps the joiners and spaces that emoji and many scripts need; they cannot move the cursor. */
const readable = (text: string): string =>
  text.replace(HIDDEN, (character) => {
    if (character === "\r") return "";
    return /\p{Zs}|\p{Join_Control}|\p{Variation_Selector}/u.test(character) ? character : escapeCharacter(character);
  });

const omitted = (count: number): string[] => (count > 0 ? [paint("dim", `… ${plural(count, "more line")}`)] : []);

function summaryOf(tool: string, { ok, output, diff }: ToolResult, width: number): string[] {
  if (ok && diff) {
    const lines = diff.split("\n");
    return [
      ...lines.slice(0, DIFF_LINES).map((line) => paintDiffLine(cut(line, width))),
      ...omitted(lines.length - DIFF_LINES),
    ];
  }
  const lines = output.trimEnd().split(/\r?\n/);
  if (ok && COUNTED[tool] && lines.length > 1) return [paint("dim", plural(lines.length, COUNTED[tool]))];
  if (ok && tool === "read_file") return [paint("dim", "1 line")];
  // The last line of a failure gives its reason, so that one is never cut.
  const last = lines
    .slice(-OUTPUT_LINES)
    .map((line, index, { length }) =>
      !ok && index === length - 1 ? paint("red", visible(cut(line, 2000))) : paint("dim", visible(cut(line, width))),
    );
  return output.trim() ? [...omitted(lines.length - OUTPUT_LINES), ...last] : [];
}

const cut = (line: string, width: number): string => (line.length > width ? `${line.slice(0, width - 1)}…` : line);

/** Draws a session. The model's words go to standard output, and all else to `activity`. */
export class Screen implements Surface {
  readonly #activity: NodeJS.WriteStream;
  readonly #hint: string;
  #spinner?: NodeJS.Timeout;
  /** Only at a terminal: a script gets the text as it was written. */
  #prose?: Prose;
  /** What was drawn last; a change of kind gets a blank line. */
  #last?: "words" | "open line" | "activity";

  /** `hint` tells how to interrupt. */
  constructor(activity: NodeJS.WriteStream, hint: string) {
    this.#activity = activity;
    this.#hint = hint;
  }

  say(piece: string): void {
    const isFirst = this.#last !== "words" && this.#last !== "open line";
    const text = readable(isFirst ? piece.replace(/^\n+/, "") : piece);
    if (text === "") return;
    this.#stopSpinner();
    if (this.#last === "activity" && this.#activity.isTTY) this.#activity.write("\n");
    if (process.stdout.isTTY) this.#prose ??= new Prose(Math.min(this.#width, WIDEST_PROSE), paint);
    process.stdout.write(this.#prose ? this.#prose.add(text) : text);
    this.#last = text.endsWith("\n") ? "words" : "open line";
  }

  busy(label?: string): void {
    this.#settle();
    if (!label || !this.#activity.isTTY || process.env.TERM === "dumb") return;
    const start = Date.now();
    let frame = 0;
    this.#spinner = setInterval(() => {
      const status = `${FRAMES[frame++ % FRAMES.length]} ${label} ${Math.floor((Date.now() - start) / 1000)}s · ${this.#hint}`;
      this.#activity.write(`\r${paint("dim", cut(status, this.#width))}\x1b[K`);
    }, 100).unref();
  }

  toolStarted(action: string): void {
    this.line(`${paint("cyan", "●")} ${paint("bold", cut(visibleLine(action), Math.max(this.#width, 200)))}`);
  }

  toolEnded(tool: string, result: ToolResult): void {
    this.#settle();
    for (const line of summaryOf(tool, result, this.#width - 2)) this.line(`  ${line}`);
  }

  note(text: string): void {
    this.line(paint("dim", visible(text)));
  }

  warn(text: string): void {
    this.line(paint("yellow", `vanta: ${visible(text)}`));
  }

  /** Nobody is there to choose. */
  async choose<Key extends string>(
    question: string,
    _choices: Record<Key, string>,
    _signal: AbortSignal,
  ): Promise<Key | undefined> {
    this.note(`${question} That takes an answer at a terminal, so nothing was done.`);
    return undefined;
  }

  /** Draws text that is already safe, on a line of its own. */
  line(text: string): void {
    this.#settle();
    const gap = this.#last === "words" && this.#activity.isTTY ? "\n" : "";
    this.#activity.write(`${gap}${text}\n`);
    this.#last = "activity";
  }

  /** Leaves a blank line, below which all starts afresh. */
  gap(): void {
    this.#settle();
    this.#activity.write("\n");
    this.#last = undefined;
  }

  get #width(): number {
    return (this.#activity.columns || 200) - 1;
  }

  #settle(): void {
    this.#stopSpinner();
    if (this.#prose) process.stdout.write(this.#prose.flush());
    this.#prose = undefined;
    if (this.#last !== "open line") return;
    process.stdout.write("\n");
    this.#last = "words";
  }

  #stopSpinner(): void {
    if (!this.#spinner) return;
    clearInterval(this.#spinner);
    this.#spinner = undefined;
    this.#activity.write("\r\x1b[K");
  }
}
