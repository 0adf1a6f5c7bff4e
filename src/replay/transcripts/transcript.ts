// Takes one file's bytes as they come, and hands its lines to the reader for its format.
import { fieldsOf } from "../../core/phrase.ts";
import { claudeFormat } from "./claude.ts";
import { codexFormat } from "./codex.ts";
import { logFormat } from "./log.ts";
import type { Reader, Reading } from "./reader.ts";

const NEWLINE = 10;
export const LONGEST_LINE_MIB = 16;
const LONGEST_LINE = LONGEST_LINE_MIB << 20;

const utf8 = new TextDecoder();

export class Transcript {
  damagedLines = 0;
  longLines = 0;
  readonly #reading: Reading;
  #reader?: Reader;
  /** The line that the last chunk left unfinished. Past the limit only its length is kept. */
  #pieces: Buffer[] = [];
  #length = 0;

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  get isRecognised(): boolean {
    return this.#reader !== undefined;
  }

  /** The caller may use the chunk again afterwards. */
  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      if (this.#length === 0) this.#line(chunk.subarray(start, end));
      else this.#keep(chunk.subarray(start, end)).end();
      start = end + 1;
    }
    this.#keep(chunk.subarray(start));
  }

  /** Ends the unfinished line, if there is one. */
  end(): void {
    if (this.#length > LONGEST_LINE) this.longLines++;
    else this.#line(Buffer.concat(this.#pieces));
    this.#pieces = [];
    this.#length = 0;
  }

  #keep(piece: Buffer): this {
    this.#length += piece.length;
    if (this.#length > LONGEST_LINE) this.#pieces = [];
    else if (piece.length > 0) this.#pieces.push(Buffer.from(piece));
    return this;
  }

  #line(bytes: Buffer): void {
    // Latin-1 is decoded by a plain copy, and will do for a first look.
    const raw = bytes.toString("latin1").trim();
    const looksWhole = raw.startsWith("{") && raw.endsWith("}");
    if (raw === "" || (looksWhole && this.#reader?.wants(raw) === false)) return;
    let parsed: unknown;
    try {
      parsed = JSON.parse(utf8.decode(bytes));
    } catch {
      this.damagedLines++;
      return;
    }
    const record = fieldsOf(parsed);
    for (const format of [claudeFormat, codexFormat, logFormat]) this.#reader ??= format(record, this.#reading);
    this.#reader?.take(record);
  }
}
