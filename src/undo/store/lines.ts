// Files of one JSON value to a line. A line that a crash cut short is passed over, as if it had not been begun.
import { appendFileSync, closeSync, createReadStream, existsSync, openSync, renameSync, rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { yieldToOthers } from "../disk/pace.ts";
import { flushSoon } from "./flush.ts";

const LINES_PER_WRITE = 256;

export function parseLine<T>(line: string): T | undefined {
  try {
    return line ? JSON.parse(line) : undefined;
  } catch {
    return undefined;
  }
}

export async function readLines<T>(file: string): Promise<T[]> {
  const values: T[] = [];
  if (!existsSync(file)) return values;
  // Opened at once, before anything can replace it.
  const input = createReadStream("", { fd: openSync(file, "r") });
  for await (const line of createInterface({ input })) {
    const value = parseLine<T>(line);
    if (value) values.push(value);
  }
  return values;
}

export const linesOf = (values: unknown[]): string => values.map((value) => `\n${JSON.stringify(value)}`).join("");

export async function appendLines(file: string, values: unknown[]): Promise<void> {
  const fd = openSync(file, "a", 0o600);
  try {
    for (let start = 0; start < values.length; start += LINES_PER_WRITE) {
      if (start > 0) await yieldToOthers();
      appendFileSync(fd, linesOf(values.slice(start, start + LINES_PER_WRITE)));
    }
  } finally {
    closeSync(fd);
  }
  flushSoon(file);
}

export async function replaceLines(file: string, values: unknown[]): Promise<void> {
  const draft = `${file}.draft`;
  rmSync(draft, { force: true });
  await appendLines(draft, values);
  renameSync(draft, file);
  flushSoon(file);
}
