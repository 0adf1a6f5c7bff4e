import { isUtf8 } from "node:buffer";
import { joinCells, splitCells } from "../platform/cells.ts";
import { VantaError } from "../platform/errors.ts";
import { appendDurably, readPlain, stampOf, writeAtomic } from "../platform/files.ts";

/** How a row maps to the cells that follow its id. */
export interface Columns<Row> {
  /** For messages: what a line must hold. */
  layout: string;
  parse(id: number, cells: string[]): Row | undefined;
  format(row: Row): string[];
}

/** A line keeps its bytes, so that a rewrite loses nothing that a person typed or that we could not read. */
interface Line<Row> {
  bytes: Buffer;
  row?: Row;
  damaged?: boolean;
}

const NEWLINE = 0x0a;

/** A tab-separated file of rows with numeric ids. People edit these files, so each use looks for changes first. */
export class Table<Row extends { id: number }> {
  readonly path: string;
  readonly #columns: Columns<Row>;
  #lines: Line<Row>[] = [];
  #highestId = 0;
  /** Whether a row has another id than it has in the file. */
  #isRenumbered = false;
  #stamp = "";

  constructor(path: string, columns: Columns<Row>) {
    this.path = path;
    this.#columns = columns;
  }

  rows(): Row[] {
    return this.#load().flatMap((line) => line.row ?? []);
  }

  get size(): number {
    return this.#load().length;
  }

  find(id: number): Row | undefined {
    return this.#load().findLast((line) => line.row?.id === id)?.row;
  }

  problems(): string[] {
    return this.#load().flatMap(({ bytes, damaged }, index) => {
      if (!damaged) return [];
      const cause = isUtf8(bytes) ? `it must hold ${this.#columns.layout}, separated by tabs` : "it is not UTF-8";
      return `${this.path}, line ${index + 1}, is kept but not read: ${cause}`;
    });
  }

  /** The new id is above `floor` and above every id in the file. */
  add(make: (id: number) => Row, floor = 0): Row {
    const last = this.#load().at(-1);
    const row = make(Math.max(this.#highestId, floor) + 1);
    const line = this.#lineOf(row);
    // An editor, or a crash, may have left the last line open.
    if ((last && last.bytes.at(-1) !== NEWLINE) || this.#isRenumbered) {
      this.#save([...this.#lines, line]);
    } else {
      appendDurably(this.path, line.bytes);
      this.#lines.push(line);
      this.#stamp = stampOf(this.path);
    }
    this.#highestId = row.id;
    return row;
  }

  replace(row: Row): Row {
    this.replaceAll([row]);
    return row;
  }

  /** One rewrite for any number of rows. */
  replaceAll(rows: Row[]): void {
    const changed = new Map(rows.map((row) => [row.id, this.#lineOf(row)]));
    this.#save(this.#load().map((line) => (line.row && changed.get(line.row.id)) ?? line));
  }

  remove(id: number): void {
    this.#save(this.#load().filter((line) => line.row?.id !== id));
  }

  /** Moves rows to the end of another file. They are on disk there before they leave this one. */
  moveTo(path: string, moves: (row: Row) => boolean): void {
    const leaves = (line: Line<Row>): boolean => line.row !== undefined && moves(line.row);
    const leaving = this.#load().filter(leaves);
    if (leaving.length === 0) return;
    // The blank line closes one that was left open there.
    appendDurably(path, Buffer.concat([Buffer.of(NEWLINE), ...leaving.map(closed)]));
    this.#save(this.#lines.filter((line) => !leaves(line)));
  }

  /** Whether merging the other table into this one would give one of its rows a new id. */
  clashesWith(other: Table<Row>): boolean {
    const own = new Map(this.rows().map((row) => [row.id, this.#keyOf(row)]));
    return other.rows().some((row) => own.has(row.id) && own.get(row.id) !== this.#keyOf(row));
  }

  /** Moves every row to another table, where it replaces an earlier version of itself. */
  mergeInto(target: Table<Row>): void {
    const keys = new Set(target.rows().map((row) => this.#keyOf(row)));
    const isThere = (row: Row): boolean => keys.has(this.#keyOf(row));
    const versions = this.rows().filter(isThere);
    if (versions.length > 0) {
      target.replaceAll(versions);
      this.#save(this.#lines.filter(({ row }) => !row || !isThere(row)));
    }
    this.moveTo(target.path, () => true);
  }

  /** A row's id and its text, which never change. */
  #keyOf(row: Row): string {
    return `${row.id} ${this.#columns.format(row)[0]}`;
  }

  #lineOf(row: Row): Line<Row> {
    return { row, bytes: Buffer.from(`${joinCells([String(row.id), ...this.#columns.format(row)])}\n`) };
  }

  #save(lines: Line<Row>[]): void {
    const whole = lines.map((line) => ({ ...line, bytes: closed(line) }));
    writeAtomic(this.path, Buffer.concat(whole.map((line) => line.bytes)));
    this.#lines = whole;
    this.#isRenumbered = false;
    this.#stamp = stampOf(this.path);
  }

  #load(): Line<Row>[] {
    const stamp = stampOf(this.path);
    if (stamp === this.#stamp) return this.#lines;
    const content = readPlain(this.path) ?? Buffer.alloc(0);
    if (content[0] === 0xff || content[0] === 0xfe) {
      throw new VantaError("conflict", `${this.path} was saved as UTF-16; save it as UTF-8`);
    }
    this.#highestId = 0;
    const lines = splitLines(content).map((bytes) => this.#parse(bytes));
    // The reference implementation could give one id twice. Both rows stay, and the later gets a new id.
    const seen = new Set<number>();
    this.#lines = lines.map((line) => {
      if (line.row && seen.has(line.row.id)) return this.#lineOf({ ...line.row, id: ++this.#highestId });
      if (line.row) seen.add(line.row.id);
      return line;
    });
    this.#isRenumbered = this.#lines.some((line, at) => line !== lines[at]);
    this.#stamp = stamp;
    return this.#lines;
  }

  #parse(bytes: Buffer): Line<Row> {
    const [first, ...cells] = splitCells(bytes.toString());
    const label = first?.trim().toLowerCase();
    if (label === undefined || label === "id") return { bytes };
    if (!/^\d{1,15}$/.test(label)) return { bytes, damaged: true };
    // A damaged row keeps its id too, for when it is mended.
    this.#highestId = Math.max(this.#highestId, Number(label));
    const row = isUtf8(bytes) ? this.#columns.parse(Number(label), cells) : undefined;
    return { bytes, row, damaged: !row };
  }
}

/** The member of `words` that a cell names, whatever case and padding a spreadsheet gave it. */
export function wordIn<Word extends string>(words: readonly Word[], cell = ""): Word | undefined {
  return words.find((word) => word === cell.trim().toLowerCase());
}

const closed = ({ bytes }: Line<unknown>): Buffer =>
  bytes.at(-1) === NEWLINE ? bytes : Buffer.concat([bytes, Buffer.of(NEWLINE)]);

function splitLines(content: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  // Excel for Mac ends lines with CR alone. Elsewhere a CR can be part of a cell.
  const ending = content.includes(NEWLINE) ? NEWLINE : "\r";
  for (let start = 0; start < content.length; ) {
    const end = content.indexOf(ending, start) + 1 || content.length;
    lines.push(content.subarray(start, end));
    start = end;
  }
  return lines;
}
