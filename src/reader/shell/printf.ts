// What `echo` and `printf` print, since that may go on to be a script, a query or a list of files.
import type { Context } from "../context.ts";
import { ANY, asPaths, concat, derive, MARK, NAME, type Value } from "../value.ts";

const ESCAPES: Record<string, string> = {
  n: "\n",
  t: "\t",
  r: "\r",
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  v: "\v",
  "\\": "\\",
};

function unescaped(text: string): string {
  return text.replace(
    /\\(?:x([\da-f]{1,2})|u([\da-f]{1,4})|(0[0-7]{0,3}|[1-7][0-7]{0,2})|(.))/gis,
    (whole, hex, wide, octal, letter) => {
      if (letter !== undefined) return letter === "c" || letter === "U" ? ANY : (ESCAPES[letter] ?? whole);
      const character = String.fromCharCode(Number.parseInt(hex ?? wide ?? octal, octal ? 8 : 16));
      return MARK.test(character) ? ANY : character;
    },
  );
}

export function refuseSecretVariable(context: Context, value: Value): void {
  if (value.taint?.variable) context.act("use secret", `prints ${value.taint.variable}, which holds a secret`);
}

export function echoed(context: Context, args: readonly Value[]): Value {
  const start = args.findIndex(({ text }) => !/^-[neE]+$/.test(text));
  const flags = concat(args.slice(0, start < 0 ? undefined : start)).text;
  const words = start < 0 ? [] : args.slice(start);
  const all = concat(words, " ");
  refuseSecretVariable(context, all);
  for (const word of words) if (word.pattern?.includes("/")) context.list(word);
  // sh and zsh read escapes without -e. Of the two readings, that one can hide the more.
  const text = words.map(asPaths).join(" ");
  return derive(all, (flags.includes("E") ? text : unescaped(text)) + (flags.includes("n") ? "" : "\n"));
}

export function formatted(context: Context, args: readonly Value[], isPrinted = true): Value {
  const [format, ...rest] = args[0]?.text === "--" ? args.slice(1) : args;
  const all = concat(args);
  if (isPrinted) refuseSecretVariable(context, all);
  const template = format?.text ?? "";
  let text = "";
  let used = 0;
  do {
    context.analysis.spend(1 + (template.length >> 6));
    text += template.replace(/%([-+ #\d.*]*)(\(.*?\))?([a-zA-Z%])|[^%]+/g, (whole, width, _, kind) => {
      if (kind === undefined) return unescaped(whole);
      if (kind === "%") return "%";
      const argument = rest[used++];
      const given = argument ? asPaths(argument) : "";
      if (/[diouxXfeEgG]/.test(kind)) return NAME;
      return width !== "" || !/[sb]/.test(kind) ? ANY : kind === "b" ? unescaped(given) : given;
    });
  } while (used > 0 && used < rest.length);
  return derive(all, text);
}
