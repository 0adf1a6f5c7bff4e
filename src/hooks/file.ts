// `hooks.json`: for each event, a list of commands.
import * as v from "valibot";
import { parseJsonc } from "../platform/config.ts";
import { shellQuote } from "../platform/quote.ts";
import { HOOK_EVENTS } from "./input.ts";
import type { Hook, HookEvent } from "./shapes.ts";

const DEFAULT_TIMEOUT_MS = 10_000;
const MAX_HOOKS = 100;

/** A lone `*` is no regular expression, but whoever writes it means everything. */
export const regexOf = (pattern: string): RegExp => new RegExp(pattern === "*" ? "" : pattern.normalize());

function isRegex(pattern: string): boolean {
  try {
    return regexOf(pattern) instanceof RegExp;
  } catch {
    return false;
  }
}

const regex = (what: string): v.GenericSchema<string | undefined> =>
  v.optional(
    v.pipe(
      v.string(),
      v.description(`A regular expression for ${what}.`),
      v.check(isRegex, "not a regular expression"),
    ),
  );
const flag = (what: string): v.GenericSchema<boolean | undefined> =>
  v.optional(v.pipe(v.boolean(), v.description(what)));

const isShell = (type: string | undefined): boolean => type === undefined || type === "shell" || type === "command";

const entrySchema = v.pipe(
  v.looseObject({
    command: v.optional(v.pipe(v.string(), v.description("A shell line, run in the project's root."))),
    args: v.optional(v.pipe(v.array(v.string()), v.minLength(1), v.description("A program and its arguments."))),
    type: v.optional(v.picklist(["shell", "command", "http", "mcp_tool", "prompt", "agent"])),
    matcher: regex("the tool's name, or for SessionStart its source"),
    toolNamePattern: regex("the tool's name; it wins over matcher"),
    inputPattern: regex("the tool's arguments, as JSON"),
    promptPattern: regex("the prompt"),
    sessionType: v.optional(v.picklist(["interactive", "one-shot"])),
    maintenance: flag("true: only under --maintenance. false: only otherwise."),
    timeoutMs: v.optional(v.pipe(v.number(), v.minValue(1), v.maxValue(86_400_000)), DEFAULT_TIMEOUT_MS),
    onError: flag("PostToolUse: only after a tool has failed."),
    once: flag("Once in each session."),
    defer: flag("SessionStart: do not wait for it."),
    continueOnBlock: flag("PostToolUse: exit 2 adds the reason to the result, and does not fail it."),
    statusMessage: v.optional(v.string()),
  }),
  v.check(
    ({ type, command, args }) => !isShell(type) || Boolean(args ?? command?.trim()),
    'a hook needs a "command" or "args" of its own',
  ),
);

const entries = v.optional(
  v.pipe(v.array(entrySchema), v.maxLength(MAX_HOOKS, `an event has at most ${MAX_HOOKS} hooks`)),
);
const events = Object.fromEntries(HOOK_EVENTS.map((event) => [event, entries])) as Record<HookEvent, typeof entries>;

/** A guard that is filed under such a key would never run. */
const isMisspelt = (key: string): boolean =>
  !(key in events) &&
  (key === "hooks" || HOOK_EVENTS.some((event) => event.toLowerCase() === key.toLowerCase().replace(/[\W_]/g, "")));

export const hooksSchema = v.pipe(
  v.looseObject(events),
  v.rawCheck(({ dataset: { value }, addIssue }) => {
    const input = value as Record<string, unknown>;
    for (const key of Object.keys(input).filter(isMisspelt)) {
      const message = `not an event; the top-level keys are ${HOOK_EVENTS.join(", ")}`;
      addIssue({ message, path: [{ type: "object", origin: "value", input, key, value: input[key] }] });
    }
  }),
);

export interface HooksFile {
  hooks: Hook[];
  notes: string[];
}

export function parseHooks(text: string, path: string, source: Hook["source"]): HooksFile {
  const file = parseJsonc(hooksSchema, text, path);
  const unknownEvents = Object.keys(file).filter((key) => !(key in events) && key !== "$schema");
  const notes = unknownEvents.map((key) => `${path}: ${key} is ignored: Vanta has no such event`);
  const hooks = HOOK_EVENTS.flatMap((event) =>
    (file[event] ?? []).map((entry): Hook => {
      const { type, command, args, matcher, toolNamePattern, ...rest } = entry;
      const unsupported = isShell(type) ? undefined : type;
      const options = Object.entries(rest).filter(([key]) => {
        const isKnown = Object.hasOwn(entrySchema.entries, key);
        if (!isKnown && !unsupported) notes.push(`${path}: ${key} is ignored: it is not a field of a hook`);
        return isKnown;
      });
      if (unsupported) notes.push(`${path}: a ${event} hook of type ${type} cannot be run, and counts as failed`);
      return {
        event,
        source,
        command: unsupported ? `(${type})` : (args?.map(shellQuote).join(" ") ?? command ?? ""),
        args,
        unsupported,
        matcher: toolNamePattern ?? matcher,
        ...Object.fromEntries(options),
        timeoutMs: entry.timeoutMs,
      };
    }),
  );
  return { hooks, notes };
}
