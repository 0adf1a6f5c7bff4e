// Finds any of thousands of known values, plain or encoded, in one pass over a text.
import type { Occurrence, Secret } from "./secret.ts";

/** Shorter values are too common to be told from ordinary text. Each value is filed under this many of its characters. */
export const SHORTEST_VALUE = 8;
const HASH_BITS = 4;
const FILTER_BITS = 18;

/** Lines as `base64`, `xxd -p` and PEM files wrap them. */
const WRAPPED_WIDTHS = [60, 64, 76];
const ENCODED_LINE = /[A-Za-z0-9+/=]*/y;

interface Form {
  text: string;
  /** Where the characters that it is filed under end. */
  anchor: number;
  secret: Secret;
}

/** Each step shifts the oldest character further out of the 32 bits, so the hash covers the last eight. */
const roll = (hash: number, code: number): number => (hash << HASH_BITS) ^ code;
const slotOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);

/** Within a longer text a value starts at any of three offsets, and the characters at its edges depend on its neighbours. */
function base64FormsOf(bytes: Buffer): string[] {
  return [0, 1, 2].map((offset) => {
    const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
    return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
  });
}

export function encodingsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const base64 = base64FormsOf(bytes);
  const hex = bytes.toString("hex");
  const json = JSON.stringify(value).slice(1, -1);
  const percent = encodeURIComponent(bytes.toString());
  const forms = [
    // As a host name is shown.
    value.toLowerCase(),
    ...[value, json, json.replaceAll("/", "\\/"), value.replaceAll("'", "'\\''"), value.replace(/["$`\\]/g, "\\$&")],
    ...[
      percent,
      new URLSearchParams({ v: value }).toString().slice(2),
      percent.replace(/%../g, (hex) => hex.toLowerCase()),
    ],
    ...[...base64, ...base64.map((form) => form.replaceAll("+", "-").replaceAll("/", "_")), hex, hex.toUpperCase()],
  ];
  return [...new Set(forms)].filter((form) => form.length >= SHORTEST_VALUE);
}

export class ValueIndex {
  readonly #values = new Set<string>();
  readonly #forms = new Map<number, Form[]>();
  /** A bit for each slot that may hold a form. It spares nearly every position a look in the map. */
  #filter?: Uint8Array;

  get size(): number {
    return this.#values.size;
  }

  add(value: string, secret: Secret): void {
    if (this.#values.has(value)) return;
    this.#values.add(value);
    for (const text of encodingsOf(value)) this.#file(text, secret);
  }

  /** In no order, and some may overlap. */
  find(text: string): Occurrence[] {
    const found = this.#scan(text);
    for (const block of this.#filter ? wrappedBlocksIn(text) : []) {
      const { start, width, stride } = block;
      const placed = (at: number): number => start + Math.floor(at / width) * stride + (at % width);
      for (const each of this.#scan(text.slice(start, block.end).replace(/\r?\n/g, ""))) {
        found.push({ start: placed(each.start), end: placed(each.end - 1) + 1, secret: each.secret });
      }
    }
    return found;
  }

  /** Keys of one kind start alike and addresses end alike, so a form goes under a part that no other has, if any. */
  #file(text: string, secret: Secret): void {
    let [anchor, hash] = [text.length + 1, 0];
    do {
      anchor--;
      for (let at = anchor - SHORTEST_VALUE; at < anchor; at++) hash = roll(hash, text.charCodeAt(at));
    } while (this.#forms.has(hash) && anchor > SHORTEST_VALUE);
    this.#forms.set(hash, [...(this.#forms.get(hash) ?? []), { text, anchor, secret }]);
    const slot = slotOf(hash);
    this.#filter ??= new Uint8Array(2 ** FILTER_BITS / 8);
    this.#filter[slot >> 3] = (this.#filter[slot >> 3] as number) | (1 << (slot & 7));
  }

  #scan(text: string): Occurrence[] {
    const found: Occurrence[] = [];
    const filter = this.#filter;
    if (!filter) return found;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      const slot = slotOf(hash);
      if (((filter[slot >> 3] as number) & (1 << (slot & 7))) === 0) continue;
      for (const form of this.#forms.get(hash) ?? []) {
        const start = at + 1 - form.anchor;
        if (start >= 0 && text.startsWith(form.text, start)) {
          found.push({ start, end: start + form.text.length, secret: form.secret });
        }
      }
    }
    return found;
  }
}

/** Full lines of one width, and the line after them. `stride` is the width with the line's ending. */
function wrappedBlocksIn(text: string): { start: number; end: number; width: number; stride: number }[] {
  const encodedLengthAt = (start: number): number => {
    ENCODED_LINE.lastIndex = start;
    ENCODED_LINE.test(text);
    return ENCODED_LINE.lastIndex - start;
  };
  const blocks = [];
  for (let start = 0, newline = text.indexOf("\n"); newline >= 0; newline = text.indexOf("\n", start)) {
    const stride = newline + 1 - start;
    const width = stride - (text[newline - 1] === "\r" ? 2 : 1);
    let next = start;
    while (WRAPPED_WIDTHS.includes(width) && text[next + stride - 1] === "\n" && encodedLengthAt(next) === width) {
      next += stride;
    }
    if (next > start) blocks.push({ start, end: next + Math.min(encodedLengthAt(next), width), width, stride });
    start = Math.max(next, newline + 1);
  }
  return blocks;
}
