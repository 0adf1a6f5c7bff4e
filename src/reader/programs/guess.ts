// What can be told about a program without a table: from its verbs, and from arguments that look like paths or URLs.

import { SHELLS } from "../../catalog/index.ts";
import { type Sense, verbsOf } from "../../catalog/verbs.ts";
import type { Act } from "../../core/effect.ts";
import { sampleOf } from "../../core/scope/access.ts";
import { withHome } from "../../core/scope/paths.ts";
import type { Context } from "../context.ts";
import { ANY, derive, show, type Value } from "../value.ts";
import { FUNCTION_WORD } from "../words/english.ts";
import type { Call } from "./call.ts";

const ACT_OF_SENSE: [Sense[], Act][] = [
  [["pushes"], "change remote-branch"],
  [["publishes"], "change registry"],
  [["deploys"], "change deployment"],
  [["migrates"], "change schema"],
  [["destroys", "removes", "risks"], "change unknown"],
];
const ACT_OF_VERB = new Map(
  ACT_OF_SENSE.flatMap(([senses, act]) => [...verbsOf(...senses)].map((verb): [string, Act] => [verb, act])),
);

/** Programs that a wrapper which has no table most likely runs, when it is given their name. */
const WRAPPED = new Set([
  ...SHELLS,
  ..."rm sudo git dd shred mkfs find chmod chown curl psql kubectl terraform vanta".split(" "),
]);
const WINDOWS_COMMAND = /^(?:[A-Z][a-z]+-[A-Z]\w+|del|rd|iex|iwr|irm|reg|diskpart|taskkill|icacls)$/;
const SYSTEM_TOP =
  /^\/(?:Users|home|root|private|tmp|var|etc|usr|opt|srv|mnt|media|Volumes|Library|System|Applications|dev|data)(?:\/|$)/;

/** What a word says is done, when it is a verb that may not be possible to take back: `delete`, `db:drop`, `--purge-all`. */
export function actOfVerb(word: string): Act | undefined {
  if (
    word.length > 40 ||
    !/^-{0,2}[a-z][\w:-]*$/i.test(word) ||
    /^--(no|skip|dry|without)-|^--release$|^-\w$/.test(word)
  )
    return undefined;
  const parts = word
    .replace(/^-+/, "")
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .toLowerCase()
    .split(/[:_-]/);
  if (
    /^(test|lint|check|list|show|get|status|help|build|describe)s?$/.test(parts[0] ?? "") ||
    /^(status|list|check|notes)$/.test(parts.at(-1) ?? "")
  ) {
    return undefined;
  }
  return parts.map((part) => ACT_OF_VERB.get(part)).find(Boolean);
}

/** An argument whose meaning is not known counts only if it names something that matters. */
export function guess(context: Context, argument: Value, most: "read" | "write" = "write"): void {
  const text = argument.text.replace(/^(?:[\w.-]+=)?(?:@|file:\/\/)?/, "");
  if (/^(?:https?|wss?|s?ftp|ssh|git):\/\/\S+$/.test(text)) {
    context.connect(derive(argument, text));
    return;
  }
  if (text === "" || text.length > 1024 || text.includes("\n") || text === ANY || context.frame.elsewhere) return;
  const { scope, disk } = context.analysis;
  // `/api/users`, `//app:test` and `/^main/` are no paths on this machine.
  if (text[0] === "/" && !SYSTEM_TOP.test(text) && !disk.entry(/^\/+[^/]*/.exec(text)?.[0].replace(/^\/+/, "/") ?? "/"))
    return;
  const path = text === argument.text ? argument : derive(argument, withHome(text, context.world.home));
  const target = context.locate(path);
  if (target.kind === "unknown") {
    if (text.includes("/")) context.read(path);
    return;
  }
  const sample = sampleOf(target);
  const exists = target.kind === "within" || disk.entry(sample) !== undefined;
  const isOutside = scope.rootOf(target.path) === undefined;
  // In a folder outside the root every word would be such a path; the folder itself is judged instead.
  if (isOutside && !exists && !text.includes("/")) return;
  if (exists || (isOutside && most === "read") || (scope.secret(sample) && /^\.|\//.test(text)))
    context.read(path, isOutside || scope.secret(sample) === "store");
  if (most === "write" && (isOutside || scope.guarded(sample))) context.write(path, { how: "maybe" });
}

const asksForHelp = (call: Call): boolean => call.has("--help") || call.words[0] === "help";

/** `command` is how a reason quotes the command that holds the word. */
export function judgeVerb(call: Call, word: string, command = `${call.title} ${word}`): void {
  const act = actOfVerb(word);
  if (act && !asksForHelp(call)) call.act(act, `runs ${show(command)}, which may not be possible to take back`);
}

/** Judges a program, or a subcommand, that has no table. */
export function unknownProgram(call: Call): void {
  call.opaque(call.title);
  const { args, operands } = call;
  const wrapped = args.findIndex(
    (arg, at) => WRAPPED.has(arg.text.replace(/^\/(?:usr\/)?s?bin\/|(?<=mkfs)\.\w+$/g, "")) && at < args.length - 1,
  );
  if (wrapped >= 0) call.run(args.slice(wrapped));

  const flags = call.options.flatMap(({ names, role }) => (role === undefined ? names : []));
  // A word after a flag is most likely that flag's value, unless it is the first.
  const sentenceAt = operands.findIndex(({ text }) => FUNCTION_WORD.test(text));
  const subcommands = operands
    .slice(0, sentenceAt < 0 ? 3 : Math.min(3, sentenceAt))
    .filter((operand, at) => at === 0 || !args[args.indexOf(operand) - 1]?.text.startsWith("-"));
  for (const word of [...subcommands.map(({ text }) => text), ...flags]) judgeVerb(call, word);
  if (subcommands[0]?.text === "repl" && !asksForHelp(call))
    call.unreadable(`runs ${call.title} repl, which takes commands that cannot be seen`);
  if (WINDOWS_COMMAND.test(call.name)) {
    call.unreadable(`runs ${show(call.name)}, a command of PowerShell or cmd`);
  }
  for (const operand of operands) guess(call, operand);
}
