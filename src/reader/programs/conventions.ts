// What most command-line tools have in common, whatever their table says.
import type { Call } from "./call.ts";

/** Flags that take no value in any tool. The word after another unlisted flag may be its value. */
const BARE_FLAG = /^-(?:y|q|-(?:yes|force|quiet|verbose|debug|json|all|recursive|prod|global|no-.*))$|=/;

/** Whether an argument may be the value of an option that the table does not list. */
export function followsFlag(call: Call, at: number): boolean {
  const before = call.args[at - 1]?.text ?? "";
  if (before[0] !== "-" || before === "--" || BARE_FLAG.test(before)) return false;
  return call.options.some(({ names, role }) => role === undefined && names[0]?.endsWith(before.slice(-1)));
}

/** After `run`, `exec` or `ssh` the flag may be meant for another program. */
export function isDryRun(call: Call): boolean {
  const last = call.options.findLast(({ names }) => names.some((name) => /^--?(dry-?run|what-if)$/.test(name)));
  return (
    last !== undefined &&
    /^(true|client|server)$/.test(last.value?.text ?? "true") &&
    !call.has("--no-dry-run") &&
    !call.words.some((word) => /^(false|run|exec|ssh)$/.test(word))
  );
}

export function asksForHelp(call: Call): boolean {
  const at = call.args.findIndex(({ text }) => text === "--help" || text === "-help");
  return call.words[0] === "help" || (at >= 0 && call.has("--help", "-help") && !followsFlag(call, at));
}

/** `--help` among other arguments proves nothing: BSD's `rm -rf ~ --help` takes it for one more file. */
export function onlyAsksForHelp({ args, path }: Call): boolean {
  const last = args.at(-1)?.text;
  return (
    args.length === path.length + 1 &&
    (last === "--help" || last === "-help" || (last === "--version" && path.length === 0))
  );
}

/** A lone `-h` or `-V` asks for help or the version, unless the table lists it, as it does for `shutdown -h`. */
export const hasOnlyHelpLetter = ({ args, path, options }: Call): boolean =>
  args.length === path.length + 1 && /^-[hV?]$/.test(args.at(-1)?.text ?? "") && options[0]?.role === undefined;
