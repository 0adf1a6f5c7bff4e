import { type ParseArgsConfig, parseArgs } from "node:util";
import { nearest, unknownFlag } from "../commands/nearest.ts";
import { messageOf, VantaError } from "../platform/errors.ts";

/** What each file in `verbs/` exports. */
export interface Verb {
  /** Printed for `vanta VERB --help`. */
  help: string;
  /** Returns the exit code; nothing means 0. A thrown error is printed and exits with 1. */
  run(args: string[]): Promise<number | undefined> | number | undefined;
}

type Options = NonNullable<ParseArgsConfig["options"]>;
type Parsed<O extends Options> = ReturnType<typeof parseArgs<{ options: O; allowPositionals: true }>>;

/** Finds the flag that Node's parser has refused, as its own error is in the words of a programmer. */
function faultIn(args: string[], options: Options): VantaError | undefined {
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind !== "option") continue;
    const { name, rawName, value, inlineValue } = token;
    if (!Object.hasOwn(options, name)) {
      const typed = args[token.index]?.split("=")[0] ?? rawName;
      return unknownFlag(
        typed,
        Object.keys(options).map((known) => `--${known}`),
      );
    }
    if (options[name]?.type === "boolean") {
      if (value !== undefined) return new VantaError("invalid", `${rawName} takes no value`);
    } else if (value === undefined || (!inlineValue && /^-./.test(value))) {
      const advice = value === undefined ? "" : `; one that starts with a dash is written --${name}=${value}`;
      return new VantaError("invalid", `${rawName} needs a value${advice}`);
    }
  }
  return undefined;
}

export function parseFlags<const O extends Options>(args: string[], options: O): Parsed<O> {
  try {
    return parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    throw faultIn(args, options) ?? new VantaError("invalid", messageOf(error));
  }
}

export const usageError = (usage: string): VantaError => new VantaError("invalid", `usage: ${usage}`);

/** For verbs that take no other flag, and no word. */
export function wantsJson(verb: string, args: string[]): boolean {
  const other = args.find((arg) => arg !== "--json");
  if (other?.startsWith("-")) throw unknownFlag(other, ["--json"]);
  if (other !== undefined) throw usageError(`vanta ${verb} [--json]`);
  return args.length > 0;
}

/**
 * For verbs that end in free text. Flags are read before the text and after it, so that in
 * `vanta run --json git push --force` only the first belongs to Vanta.
 */
export function splitText<const F extends string>(args: string[], known: F[]): { flags: Set<F>; words: string[] } {
  const isFlag = (word = ""): word is F => known.includes(word as F);
  const words = [...args];
  const flags = new Set<F>();
  while (isFlag(words[0])) flags.add(words.shift() as F);
  if (words[0] === "--") return { flags, words: words.slice(1) };
  const [first = ""] = words;
  // The text may start with a dash, but hardly with a slip for one of these flags.
  if (/^--\S+$/.test(first) && nearest(first, known)) throw unknownFlag(first, known);
  while (isFlag(words.at(-1))) flags.add(words.pop() as F);
  return { flags, words };
}

/** The one number that a sub-verb takes. */
export function idIn(words: string[]): number {
  if (words.length !== 1 || !/^\d{1,15}$/.test(words[0] ?? "")) {
    throw new VantaError("invalid", `expected one id, a number, and got "${words.join(" ")}"`);
  }
  return Number(words[0]);
}
