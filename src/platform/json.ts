import { VantaError } from "./errors.ts";

/** Outside its strings. A long string costs little, but 30 MB of `[{},{},…]` takes seconds and a gigabyte to parse. */
const MAX_STRUCTURE = 2 ** 19;
const STRING_PART = /[^"\\]*(?:\\.[^"\\]*){0,4096}/sy;

/** As `JSON.parse`, for text from an agent, which must not be able to hold up the kernel. */
export function parseUntrustedJson(text: string): unknown {
  if (text.length > MAX_STRUCTURE && hasTooManyValues(text)) {
    throw new VantaError(
      "too-large",
      `the JSON has too many values: over ${MAX_STRUCTURE} characters between its strings`,
    );
  }
  return JSON.parse(text);
}

function hasTooManyValues(text: string): boolean {
  let structure = 0;
  for (let at = 0; at < text.length && structure <= MAX_STRUCTURE; at++) {
    structure++;
    if (text[at] === '"') at = endOfString(text, at + 1);
  }
  return structure > MAX_STRUCTURE;
}

function endOfString(text: string, start: number): number {
  STRING_PART.lastIndex = start;
  do STRING_PART.test(text);
  while (text[STRING_PART.lastIndex] === "\\" && STRING_PART.lastIndex < text.length - 1);
  return STRING_PART.lastIndex;
}
