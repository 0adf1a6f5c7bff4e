import { MARK, makeValue, markWildcards, mergeTaint, type Taint, type Value } from "../value.ts";

/** Collects the pieces of one word into the fields that it becomes. */
export class Fields {
  private readonly done: Value[] = [];
  private text: string | undefined;
  private pattern: string | undefined;
  private taint: Taint | undefined;
  private source: string | undefined;
  private file: string | undefined;

  /** Text that is neither split nor matched against file names. Even when empty, it makes a field. */
  addText(text: string): void {
    if (text !== "") this.file = undefined;
    this.text = (this.text ?? "") + text;
    if (this.pattern !== undefined) this.pattern += text;
  }

  addQuoted(value: Value): void {
    const isFirst = !this.text;
    this.addText(value.text);
    if (isFirst) this.file = value.file;
    this.taint = mergeTaint(this.taint, value.taint);
    if (MARK.test(value.text)) this.source ??= value.source;
  }

  /** Text whose wildcards are live. */
  addGlob(text: string): void {
    const marked = markWildcards(text);
    const pattern = (this.pattern ?? this.text ?? "") + marked;
    this.addText(text);
    if (marked !== text) this.pattern = pattern;
  }

  /** The result of an unquoted expansion, which is split at the separators and then matched against file names. */
  addUnquoted(value: Value, separators: RegExp | undefined): void {
    for (const [at, piece] of (separators ? value.text.split(separators) : [value.text]).entries()) {
      if (at > 0) this.endField();
      if (piece === "") continue;
      this.addQuoted({ ...value, text: MARK.test(piece) ? piece : "" });
      if (!MARK.test(piece)) this.addGlob(piece);
    }
  }

  endField(): void {
    const { text, pattern, source, file, taint } = this;
    if (text !== undefined) this.done.push(makeValue(text, source, taint, file, pattern));
    this.text = this.pattern = this.source = this.file = this.taint = undefined;
  }

  finish(): Value[] {
    this.endField();
    return this.done;
  }
}
