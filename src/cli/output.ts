import { fstatSync, writeSync } from "node:fs";
import { codeOf } from "../platform/errors.ts";
import { HIDDEN, visible } from "../platform/visible.ts";

const STYLES = {
  bold: 1,
  dim: 2,
  italic: 3,
  underline: 4,
  strike: 9,
  red: 31,
  green: 32,
  yellow: 33,
  cyan: 36,
} as const;

export type Style = keyof typeof STYLES;

const usesColour = (): boolean => !process.env.NO_COLOR && process.env.TERM !== "dumb" && process.stdout.isTTY === true;

export const paint = (style: Style, text: string): string =>
  usesColour() ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;

const DIFF_STYLES: Record<string, Style> = { "+": "green", "-": "red" };

export const paintDiffLine = (line: string): string => paint(DIFF_STYLES[line.charAt(0)] ?? "dim", visible(line));

/** Prints a line. Text that came from an agent or a file goes through `visible` first. */
export function print(line = ""): void {
  process.stdout.write(`${line}\n`);
}

/** A reader that has seen enough, as `head` does, ends the process quietly. */
export function endWhenOutputCloses(): void {
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
    process.exit();
  });
}

/** As `printResult`, for a verb's only output. Node's stream for a pipe takes longer to load than a verdict takes. */
export function printOnlyResult<T>(value: T, wantsJson: boolean, forPerson: (value: T) => string): void {
  const isForPerson = !wantsJson && fstatSync(1).isCharacterDevice() && process.stdout.isTTY;
  let rest = Buffer.from(`${isForPerson ? forPerson(value) : jsonLine(value)}\n`);
  try {
    while (rest.length > 0) rest = rest.subarray(writeSync(1, rest));
  } catch {
    // The pipe is full or closed, and the stream knows what to do about either.
    endWhenOutputCloses();
    process.stdout.write(rest);
  }
}

const jsonEscape = (character: string): string =>
  character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** One line of JSON that is safe on a terminal: `JSON.stringify` leaves C1 controls and direction marks raw. */
export function jsonLine(value: unknown): string {
  const json = JSON.stringify(value);
  return /[^ -~]/.test(json) ? json.replace(HIDDEN, jsonEscape) : json;
}

export const printJson = (value: unknown): void => print(jsonLine(value));

/** Scripts get JSON, whether they ask for it or not; a person at a terminal gets `forPerson`. */
export function printResult<T>(value: T, wantsJson: boolean | undefined, forPerson: (value: T) => string): undefined {
  print(wantsJson || !process.stdout.isTTY ? jsonLine(value) : forPerson(value));
}

export function warn(text: string): void {
  process.stderr.write(`vanta: ${visible(text)}\n`);
}
