import { literal, type Value } from "../value.ts";

/** The letters of the leading options, and the words after them. `valued` options take the next word. */
export function splitFlags(args: Value[], valued = ""): [flags: string, rest: Value[], values: Record<string, Value>] {
  let flags = "";
  const values: Record<string, Value> = {};
  let at = 0;
  for (; /^[-+][\w-]/.test(args[at]?.text ?? "") && !flags.endsWith("-"); at++) {
    flags += args[at]?.text.slice(1);
    const letter = flags.at(-1) ?? "";
    if (valued.includes(letter)) values[letter] = args[++at] ?? literal("");
  }
  return [flags, args.slice(at), values];
}
