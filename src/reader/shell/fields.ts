import { MARK, makeValue, markWildcards, mergeTaint, type Taint, type Value } from "../value.ts";

/** Collects the pieces of one word into the fields that it becomes. */
export class FieldBuilder {
  private readonly done: Value[] = [];
  private text: string | undefined;
  private pattern: string | undefined;
  private taint: Taint | undefined;
  private source: string | undefined;
  /** A substitution in it whose output is known. */
  private substitution: string | undefined;
  private file: string | undefined;
  /** Other beginnings of the present field, each of which gets all that is added from here on. */
  private variants: FieldBuilder[] | undefined;

  /** Text that is neither split nor matched against file names. Even when empty, it makes a field. */
  addText(text: string): void {
    this.append(text, text);
  }

  addQuoted(value: Value): void {
    this.append(value.text, value.text, value);
  }

  /** Text whose wildcards are live. */
  addGlob(text: string): void {
    this.append(text, markWildcards(text));
  }

  /** The result of an unquoted expansion, which is split at the separators and then matched against file names. */
  addUnquoted(value: Value, separators: RegExp | undefined): void {
    for (const [at, piece] of (separators ? value.text.split(separators) : [value.text]).entries()) {
      if (at > 0) this.endField();
      if (piece !== "") this.append(piece, MARK.test(piece) ? piece : markWildcards(piece), value);
    }
  }

  /** Makes a field with each of the values, as zsh's `a${^list}b` does. Returns how many are now open. */
  addEach(values: readonly Value[]): number {
    const copies = [this, ...(this.variants ?? [])].flatMap((open) =>
      values.map((value) => {
        const copy: FieldBuilder = Object.assign(new FieldBuilder(), open);
        copy.variants = undefined;
        copy.addQuoted(value);
        return copy;
      }),
    );
    Object.assign(this, copies[0], { variants: copies.slice(1) });
    return copies.length;
  }

  endField(): void {
    const { text, pattern, substitution, file, taint, variants } = this;
    const source = substitution && !MARK.test(text ?? "") ? substitution : this.source;
    if (text !== undefined) this.done.push(makeValue(text, source, taint, file, pattern));
    this.text = this.pattern = this.source = this.substitution = this.file = this.taint = this.variants = undefined;
    if (variants) for (const variant of variants) variant.endField();
  }

  finish(): Value[] {
    this.endField();
    return this.done;
  }

  /** `marked` is the text with its live wildcards as marks, and `origin` the value that it is taken from. */
  private append(text: string, marked: string, origin?: Value): void {
    if (origin && !this.text) this.file = MARK.test(text) ? origin.file : undefined;
    else if (text !== "") this.file = undefined;
    if (this.pattern !== undefined || marked !== text) this.pattern = (this.pattern ?? this.text ?? "") + marked;
    this.text = (this.text ?? "") + text;
    if (origin) this.taint = mergeTaint(this.taint, origin.taint);
    if (origin && MARK.test(text)) this.source ??= origin.source;
    else if (origin?.source && /^(?:\$\(|`)/.test(origin.source)) this.substitution ??= origin.source;
    if (this.variants) for (const variant of this.variants) variant.append(text, marked, origin);
  }
}
