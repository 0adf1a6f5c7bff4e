// Reading a log's files in slices of whole lines, so that memory stays flat and other work gets its turn.
import { closeSync, constants, createReadStream, readSync } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { openPlain } from "../platform/files.ts";

export const NEWLINE = 10;
const SLICE_BYTES = 64 * 1024;
/** Far above any line that the kernel writes. A longer one is handed on in pieces, which no chain accepts. */
const LONGEST_LINE = 4 * 1024 * 1024;

/** Regroups chunks so that each ends with a newline. Whatever is left at the end is an unfinished line. */
class Slicer {
  rest: Buffer = Buffer.alloc(0);

  *add(chunk: Buffer): Generator<Buffer> {
    const first = chunk.indexOf(NEWLINE) + 1;
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    if (first > 0 || this.rest.length > LONGEST_LINE) {
      yield Buffer.concat([this.rest, chunk.subarray(0, first - (first > 0 ? 1 : 0)), Buffer.of(NEWLINE)]);
      this.rest = Buffer.alloc(0);
    }
    if (end > first) yield chunk.subarray(first, end);
    this.rest = Buffer.concat([this.rest, chunk.subarray(end)]);
  }
}

/** Takes over the descriptor. A slice is valid only until the next is asked for. */
export async function* slicesOf(fd: number, compressed: boolean, start = 0): AsyncGenerator<Buffer> {
  const file = createReadStream("", { fd, start, highWaterMark: SLICE_BYTES });
  const source: Readable = compressed ? pipeline(file, createGunzip({ chunkSize: SLICE_BYTES }), () => {}) : file;
  const slicer = new Slicer();
  for await (const chunk of source) yield* slicer.add(chunk);
  if (slicer.rest.length > 0) yield slicer.rest;
}

export function* slicesOfSync(path: string, start = 0): Generator<Buffer> {
  const fd = openPlain(path, constants.O_RDONLY);
  try {
    const chunk = Buffer.allocUnsafe(SLICE_BYTES);
    const slicer = new Slicer();
    for (let at = start, read = 1; read > 0; at += read) {
      read = readSync(fd, chunk, 0, chunk.length, at);
      yield* slicer.add(chunk.subarray(0, read));
    }
    if (slicer.rest.length > 0) yield slicer.rest;
  } finally {
    closeSync(fd);
  }
}

export const isUnfinished = (slice: Buffer): boolean => slice.at(-1) !== NEWLINE;

/** A slice's lines, without their newlines. */
export function linesOf(slice: Buffer): Buffer[] {
  const lines: Buffer[] = [];
  for (let start = 0; start < slice.length; ) {
    const newline = slice.indexOf(NEWLINE, start);
    const end = newline < 0 ? slice.length : newline;
    lines.push(slice.subarray(start, end));
    start = end + 1;
  }
  return lines;
}

export const lastLineOf = (slice: Buffer): string => slice.toString("utf8", slice.lastIndexOf(NEWLINE, -2) + 1);
