import type { Command } from "unbash";
import type { Context } from "../context.ts";
import { literal, type Value } from "../value.ts";
import type { Expander } from "./expand.ts";
import type { Outcome } from "./state.ts";
import type { Streams } from "./walk.ts";

/** One run of a builtin. */
export interface Invocation {
  name: string;
  args: Value[];
  expander: Expander;
  context: Context;
  streams: Streams;
  /** The command as written, unless another builtin runs this one. */
  node: Command | undefined;
  run(argv: Value[]): Outcome;
}

/** The letters of the leading options, and the words after them. `valued` options take the next word. */
export function split(args: Value[], valued = ""): [flags: string, rest: Value[], values: Record<string, Value>] {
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
