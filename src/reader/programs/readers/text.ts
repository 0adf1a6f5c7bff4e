// Programs that read files or their input, and print.
import {
  ANY,
  asPaths,
  BELOW,
  concat,
  derive,
  literal,
  MARK,
  makeValue,
  markWildcards,
  NAME,
  STAR,
  unknown,
  type Value,
} from "../../value.ts";
import type { Call } from "../call.ts";

const EVERYTHING = new RegExp(`(?<=^|/)[${STAR}${BELOW}]$`, "gm");

/** The content of the operands, or else of the input. */
export const inputOf = (call: Call, files = call.operands): Value =>
  files.length === 0 ? (call.stdin ?? unknown("its input")) : concat(files.map((file) => call.read(file)));

/** Reads the scripts of `-e` and `-f`, or else the first operand, which it takes. Returns those given as text. */
export function takeScripts(
  call: Call,
  operands: Value[],
  language: string,
  read: (call: Call, script: string) => void,
): Value[] {
  const scripts = call.has("-e", "-f") ? call.values("-e") : operands.splice(0, 1);
  for (const script of scripts) read(call, script.text === ANY ? (call.code(script, language) ?? "") : script.text);
  for (const file of call.values("-f")) read(call, call.script(file, language) ?? "");
  return scripts;
}

/**
 * Prints some of the input's lines. One line that stands for many, as `find` prints it, still does. Of a longer known
 * text nothing stays known, since dropping a line can change what the others mean.
 */
export function printSomeLines(call: Call, input: Value): void {
  if (input.text === ANY) {
    call.print(derive(input, ANY));
    return;
  }
  const lines = input.text.trimEnd().split("\n", 50);
  if (lines.length === 1 || lines.every((line) => MARK.test(line))) call.print(derive(input, someOf(input.text)));
}

/** What stood for all of a folder's content now stands for a part of it. */
const someOf = (lines: string): string =>
  lines.replace(EVERYTHING, (mark) => (mark === BELOW ? `${BELOW}/${NAME}` : NAME));

export function cat(call: Call): void {
  const input = inputOf(call);
  if (call.options.every(({ names }) => names[0] === "-u")) call.print(input);
}

export function uniq(call: Call): void {
  const input = inputOf(call, call.operands.slice(0, 1));
  if (!call.has("-c", "--count")) printSomeLines(call, input);
}

export function tee(call: Call): void {
  const content = inputOf(call, []);
  for (const file of call.operands) call.write(file, { content, append: call.has("-a") });
  call.print(content);
}

export function cut(call: Call): void {
  const input = inputOf(call);
  const delimiter = call.text("-d");
  if (delimiter === undefined || call.text("-f") !== "1" || call.has("--complement")) return;
  call.print(
    derive(
      input,
      input.text
        .split("\n")
        .map((line) => line.split(delimiter, 1)[0])
        .join("\n"),
    ),
  );
}

export function tr(call: Call): void {
  // Lines that are joined, or made ready for `xargs -0`, are still the same words.
  const [from, to] = call.words;
  if (call.stdin && /^(\\n|\n)$/.test(from ?? "") && /^(\\0+| )$/.test(to ?? "")) call.print(call.stdin);
}

export const someLines = (call: Call): void => printSomeLines(call, inputOf(call));

export function decode(call: Call): void {
  const input = inputOf(call, [...call.operands, ...call.values("-i")]);
  if (!call.has("-d")) return;
  const isKnown = call.name.endsWith("base64") && !MARK.test(input.text);
  const text = isKnown ? Buffer.from(input.text, "base64").toString() : ANY;
  call.print(makeValue(text, undefined, { fetched: `what ${call.name} decodes` }));
}

/** The pieces are named by a prefix and a counter of at least two letters or digits. */
export function split(call: Call): void {
  if (call.has("--filter")) return;
  const isCsplit = call.program === "csplit";
  const prefix = (isCsplit ? call.value("-f") : call.operands[1]) ?? literal(isCsplit ? "xx" : "x");
  const place = isCsplit || call.has("-d") ? "[0-9]" : "[a-z]";
  const counter =
    call.has("-a", "-x") || (isCsplit && call.has("-b", "-n")) ? NAME : markWildcards(`${place}${place}*`);
  call.write(derive(prefix, asPaths(prefix) + counter));
}
