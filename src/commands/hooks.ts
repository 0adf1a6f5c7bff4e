import type { Client } from "../client/client.ts";
import type { Hook, HookInput, HookOutcome, SessionType, TrustedFile, TrustState } from "../hooks/shapes.ts";
import type { PolicyView } from "../settings/view.ts";
import { type Report, report, safeText, warningsIn } from "./report.ts";

/** The hooks run in the kernel, with this process's environment. */
export const fireHooks = (operator: Client, input: HookInput): Promise<HookOutcome> =>
  operator.post("/api/hooks/fire", { input, env: process.env });

export interface Lifecycle {
  events: ("Setup" | "SessionStart")[];
  maintenance: boolean;
  sessionType: SessionType;
  sessionId?: string;
}

/** The start of a session, and no more: what `--init-only` runs. */
export async function runLifecycle(
  operator: Client,
  { events, ...context }: Lifecycle,
): Promise<{ notices: string[]; failed: boolean }> {
  const outcomes: HookOutcome[] = [];
  for (const event of events) {
    outcomes.push(
      await fireHooks(operator, event === "Setup" ? { event, ...context } : { event, source: "startup", ...context }),
    );
  }
  return {
    notices: [...new Set(outcomes.flatMap(({ notices }) => notices))],
    failed: outcomes.some(({ runs }) => runs.some(({ exitCode }) => exitCode !== 0)),
  };
}

function describeHook(hook: Hook): string[] {
  const { event, source: _source, command, args: _args, unsupported: _unsupported, ...options } = hook;
  const details = Object.entries(options).map(([key, value]) => `${key} ${value}`);
  return [`  ${event.padEnd(17)}${command}`, `${" ".repeat(19)}${details.join(", ")}`];
}

const STATES: Record<TrustState, string> = {
  none: "none",
  trusted: "trusted",
  untrusted: "untrusted, so they do not run",
  changed: "changed since they were trusted, so they do not run",
};

const hooksOf = ({ hooks }: PolicyView, owner: Hook["source"]): string[] =>
  hooks.filter(({ source }) => source === owner).flatMap(describeHook);

export const needsTrust = ({ trust }: PolicyView): boolean =>
  [trust.hooks, trust.plugins, trust.programs, trust.rules].some(
    (part) => part?.state === "untrusted" || part?.state === "changed",
  );

export function listHooks(view: PolicyView): Report {
  const { state } = view.trust.hooks;
  const own = hooksOf(view, "user");
  const hooks = view.hooks.map((hook) => ({ ...hook, trust: hook.source === "user" ? "trusted" : state }));
  return report({ hooks, problems: view.problems, notes: view.notes }, [
    `Your hooks${own.length === 0 ? ": none" : ""}`,
    ...own,
    `This project's hooks: ${STATES[state]}${state === "untrusted" || state === "changed" ? "; see vanta trust" : ""}`,
    ...hooksOf(view, "project"),
    ...warningsIn(view),
  ]);
}

const describeFile = ({ path, sha256, changed }: TrustedFile): string =>
  `  ${(sha256?.slice(0, 12) ?? "missing").padEnd(17)}${path}${changed ? "  (changed)" : ""}`;

/** All that trusting the project would let run. */
export function showTrust(view: PolicyView): Report {
  const { hooks, plugins, programs, rules } = view.trust;
  return report({ ...view.trust, commands: view.hooks.filter(({ source }) => source === "project") }, [
    `Hooks: ${STATES[hooks.state]}`,
    ...hooksOf(view, "project"),
    ...hooks.files.filter(({ sha256, changed }) => sha256 !== null || changed).map(describeFile),
    `Plugins: ${STATES[plugins.state]}`,
    ...plugins.files.map(describeFile),
    ...(programs && programs.state !== "none"
      ? [
          `Program tables: ${STATES[programs.state].replace("do not run", "are not used")}`,
          ...programs.files.map(describeFile),
        ]
      : []),
    ...(rules && rules.state !== "none"
      ? [
          `Allow rules: ${STATES[rules.state].replace("do not run", "do not hold")}`,
          ...rules.files.flatMap((file) => [describeFile(file), ...file.rules.map((rule) => `    ${rule}`)]),
        ]
      : []),
  ]);
}

export function describeOutcome(event: string, { runs, blocked, additionalContext, notices }: HookOutcome): string {
  const indented = (text: string): string[] =>
    text.trim()
      ? text
          .trimEnd()
          .split("\n")
          .map((line) => `    ${line}`)
      : [];
  return safeText([
    ...runs.flatMap((run) => [
      `exit ${run.exitCode} after ${run.ms} ms: ${run.command}`,
      ...indented(run.stdout),
      ...indented(run.stderr),
    ]),
    ...(runs.length === 0 ? [`No ${event} hook ran.`] : []),
    ...(blocked === undefined ? [] : [`Blocked: ${blocked}`]),
    ...(additionalContext === undefined ? [] : [`Added context: ${additionalContext}`]),
    ...notices.map((notice) => `note: ${notice}`),
  ]);
}
