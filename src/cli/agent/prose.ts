import type { Style } from "../output.ts";
import { type Run, readInline, runsIn, widthOf } from "./markdown.ts";

type Painter = (style: Style, text: string) => string;

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
const RULE = /^\s*([-*_])(?:\s*\1){2,}\s*$/;
const TABLE_RULE = /^[\s|:]*-[\s|:-]*$/;
const LINE_START = /^(\s*)(?:(#{1,6} +)|([-*+] +)|(\d{1,9}[.)] +)|(> ?))?/;
/** A line that starts like this may still turn out to be a fence, a rule, a table's row, a heading or an item. */
const UNDECIDED = /^\s*(?:[-*_+#>\d.)`~\s]*$|\||```|~~~)/;

/** Draws one message of Markdown as it streams. Lines break between words, but never in a code block. */
export class Prose {
  readonly #width: number;
  readonly #paint: Painter;
  /** What has come of the current line, and has not been read. */
  #pending = "";
  /** Set once the kind of the current line is known. `indent` starts each further row that it takes on the screen. */
  #line?: { styles: Style[]; indent: string; before: string };
  /** The word that is not drawn yet, and the spaces before it. */
  #word: Run[] = [];
  #gap = "";
  #column = 0;
  #fence?: string;
  /** A table is drawn at its end, when the widths of its columns are known. */
  #rows: string[] = [];

  constructor(width: number, paint: Painter) {
    this.#width = width;
    this.#paint = paint;
  }

  /** What can be drawn now. */
  add(piece: string): string {
    const parts = piece.split("\n");
    const drawn = parts.map((part, index) => {
      this.#pending += part;
      return index < parts.length - 1 ? this.#endLine("\n") : this.#goOn();
    });
    return drawn.join("");
  }

  flush(): string {
    if (this.#pending === "" && !this.#line) return this.#table();
    const last = this.#endLine("");
    return last + this.#table().replace(/\n$/, "");
  }

  #goOn(): string {
    if (this.#fence || (!this.#line && UNDECIDED.test(this.#pending))) return "";
    return this.#startLine() + this.#inline(false);
  }

  #endLine(ending: string): string {
    const block = this.#line ? undefined : this.#block(this.#pending, ending);
    const drawn = block ?? this.#startLine() + this.#inline(true) + this.#placeWord() + ending;
    this.#pending = this.#gap = "";
    this.#line = undefined;
    this.#column = 0;
    return drawn;
  }

  /** Undefined for a line of running text. */
  #block(line: string, ending: string): string | undefined {
    const [, fence, language = ""] = FENCE.exec(line) ?? [];
    if (this.#fence) {
      if (!fence?.startsWith(this.#fence) || language.trim()) return this.#paint("cyan", line) + ending;
      this.#fence = undefined;
      return "";
    }
    if (line.trimStart().startsWith("|")) {
      this.#rows.push(line.trim());
      return "";
    }
    this.#fence = fence;
    if (fence) return this.#table() + (language.trim() ? this.#paint("dim", language.trim()) + ending : "");
    return RULE.test(line) ? this.#table() + this.#paint("dim", "─".repeat(this.#width)) + ending : undefined;
  }

  #startLine(): string {
    if (this.#line) return "";
    const [start = "", spaces = "", heading, bullet, number, quote] = LINE_START.exec(this.#pending) ?? [];
    const lead = spaces + (bullet ? "• " : quote ? "│ " : (number ?? ""));
    const indent = quote ? lead : " ".repeat(Math.min(lead.length, this.#width / 2));
    this.#line = { styles: heading ? ["bold"] : [], indent, before: "" };
    this.#pending = this.#pending.slice(start.length);
    this.#column = lead.length;
    return this.#table() + lead;
  }

  #inline(isWhole: boolean): string {
    const line = this.#line;
    if (!line) return "";
    const { runs, length } = readInline(this.#pending, { ...line, isWhole });
    line.before = this.#pending[length - 1] ?? line.before;
    this.#pending = this.#pending.slice(length);
    let drawn = "";
    for (const { text, styles } of runs) {
      for (const part of text.match(/ +|[^ ]+/g) ?? []) {
        if (part.startsWith(" ")) {
          drawn += this.#placeWord();
          this.#gap += part;
        } else this.#word.push({ text: part, styles });
      }
    }
    // Scripts that put no spaces between words must still stream.
    return spanOf(this.#word) > this.#width / 2 ? drawn + this.#placeWord() : drawn;
  }

  #placeWord(): string {
    if (this.#word.length === 0) return "";
    const indent = this.#line?.indent ?? "";
    const width = spanOf(this.#word);
    const breaks = this.#gap !== "" && this.#column + this.#gap.length + width > this.#width;
    const drawn = (breaks ? `\n${indent}` : this.#gap) + this.#painted(this.#word);
    this.#column = (breaks ? indent.length : this.#column + this.#gap.length) + width;
    this.#word = [];
    this.#gap = "";
    return drawn;
  }

  #painted(runs: Run[]): string {
    return runs.map(({ text, styles }) => styles.reduce((inner, style) => this.#paint(style, inner), text)).join("");
  }

  /** A table that is wider than the screen is not padded. Rows without a header's rule are no table. */
  #table(): string {
    const lines = this.#rows.splice(0);
    const [header = "", rule = "", ...body] = lines;
    if (!TABLE_RULE.test(rule)) return lines.map((line) => `${line}\n`).join("");
    const rows = [header, ...body].map((row, index) =>
      row
        .replace(/^\||(?<!\\)\|$/g, "")
        .split(/(?<!\\)\|/)
        .map((cell) => runsIn(cell.trim(), index === 0 ? ["bold"] : [])),
    );
    const widths: number[] = [];
    for (const row of rows) {
      for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, spanOf(cell));
    }
    const fits = widths.reduce((sum, width) => sum + width + 3, -3) <= this.#width;
    const padded = (cell: Run[], column: number): string =>
      this.#painted(cell) + " ".repeat(fits ? (widths[column] ?? 0) - spanOf(cell) : 0);
    return rows.map((row) => `${row.map(padded).join(this.#paint("dim", " │ ")).trimEnd()}\n`).join("");
  }
}

const spanOf = (runs: Run[]): number => widthOf(runs.map(({ text }) => text).join(""));
