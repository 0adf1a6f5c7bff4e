// One event: the hooks that it selects, and what their results mean.
import { dirname, join } from "node:path";
import { regexOf } from "./file.ts";
import type { HooksInForce } from "./in-force.ts";
import { runHook } from "./process.ts";
import type { Hook, HookInput, HookOutcome, HookRun } from "./shapes.ts";

const MAX_REASON = 2000;

export interface Occasion {
  root: string;
  home: string;
  /** The operator's own environment, where it is known. */
  env?: NodeJS.ProcessEnv;
  /** The `once` hooks that have run in this session. */
  done: Set<string>;
}

const fits = (pattern: string | undefined, text: string | undefined): boolean =>
  pattern === undefined || text === undefined || regexOf(pattern).test(text.normalize());

function selects(hook: Hook, input: HookInput): boolean {
  const name = "tool" in input ? input.tool : input.event === "SessionStart" ? input.source : undefined;
  return (
    (hook.sessionType ?? input.sessionType) === input.sessionType &&
    (hook.maintenance ?? input.maintenance) === input.maintenance &&
    !(hook.onError && input.event === "PostToolUse" && input.result.ok) &&
    fits(hook.matcher, name) &&
    fits(hook.promptPattern, "prompt" in input ? input.prompt : undefined) &&
    fits(hook.inputPattern, hook.inputPattern && "args" in input ? JSON.stringify(input.args ?? {}) : undefined)
  );
}

function environmentOf({ grant }: HooksInForce, { home, env }: Occasion): NodeJS.ProcessEnv {
  const usual = [dirname(process.execPath), join(home, ".local/bin"), "/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin"];
  return env ?? { HOME: home, PATH: grant?.path ?? usual.join(":"), LANG: "C.UTF-8" };
}

const wordsOf = ({ stderr, stdout }: HookRun): string => (stderr.trim() || stdout.trim()).slice(0, MAX_REASON);

function failureOf(event: string, run: HookRun): string {
  const words = wordsOf(run);
  return `the ${event} hook ${run.command} failed with exit code ${run.exitCode}${words && `: ${words}`}`;
}

function contextIn(stdout: string): string | undefined {
  try {
    const { additionalContext } = JSON.parse(stdout);
    return typeof additionalContext === "string" ? additionalContext : undefined;
  } catch {
    return undefined; // Other output means nothing.
  }
}

function takeIn(outcome: HookOutcome, hook: Hook, run: HookRun): void {
  const { event } = hook;
  const addContext = (text: string | undefined): void => {
    outcome.additionalContext = [outcome.additionalContext, text].filter(Boolean).join("\n") || undefined;
  };
  outcome.runs.push(run);
  if (run.exitCode === 0) {
    if (event === "Stop") addContext(contextIn(run.stdout));
  } else if (event === "PreToolUse" || (event === "PostToolUse" && run.exitCode === 2)) {
    // From 124 up, the words are not the hook's own but the shell's or ours, and need their context.
    const reason = (run.exitCode < 124 && wordsOf(run)) || failureOf(event, run);
    if (event === "PostToolUse" && hook.continueOnBlock) addContext(reason);
    else outcome.blocked ??= reason;
  } else {
    outcome.notices.push(failureOf(event, run));
  }
}

/** Setup hooks run together. Others run in order, and the first PreToolUse hook that fails is the last. */
export async function fire(hooks: HooksInForce, given: HookInput, occasion: Occasion): Promise<HookOutcome> {
  const { root, done } = occasion;
  const { sessionType = "interactive", maintenance = false, cwd = root } = given;
  const input = { ...given, sessionType, maintenance, cwd };
  const configured = hooks.all.filter(({ event }) => event === input.event);
  // Even the patterns of an untrusted hook are not run: one could take for ever.
  const permitted = configured.filter(({ source }) => source === "user" || hooks.state === "trusted");
  const isHeldBack = permitted.length < configured.length || input.event === "SessionStart";
  const problems = hooks.readings.flatMap(({ problem }) => problem ?? []);
  const outcome: HookOutcome = {
    runs: [],
    notices: [...problems, ...(isHeldBack && hooks.notice ? [hooks.notice] : [])],
  };
  const selected = permitted.filter((hook) => selects(hook, input) && !(hook.once && done.has(JSON.stringify(hook))));
  if (selected.length === 0) return outcome;

  const stdin = `${JSON.stringify(input)}\n`;
  const start = async (hook: Hook): Promise<HookRun> => {
    const folder = hook.source === "user" ? root : hooks.folder;
    const run = await runHook(hook, stdin, folder, {
      ...environmentOf(hooks, occasion),
      VANTA_ROOT: folder,
      PWD: folder,
    });
    // A guard that has refused must not be passed by trying again.
    if (hook.once && (run.exitCode === 0 || hook.event !== "PreToolUse")) done.add(JSON.stringify(hook));
    return run;
  };
  const together = input.event === "Setup" ? selected.map(start) : [];
  for (const [at, hook] of selected.entries()) {
    const run = together[at] ?? start(hook);
    if (hook.defer && hook.event === "SessionStart") continue;
    takeIn(outcome, hook, await run);
    if (outcome.blocked !== undefined && hook.event === "PreToolUse") break;
  }
  return outcome;
}
