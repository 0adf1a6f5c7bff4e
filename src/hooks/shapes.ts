// The JSON that the hook routes take and give. Types only, so that the cockpit can import it.

export type HookEvent = "Setup" | "SessionStart" | "PreToolUse" | "PostToolUse" | "UserPromptSubmit" | "Stop";

export type SessionType = "interactive" | "one-shot";

/** One entry of a `hooks.json`. */
export interface Hook {
  event: HookEvent;
  source: "user" | "project";
  /** The shell line, also for an entry that gives `args`. */
  command: string;
  /** Run without a shell when present. */
  args?: string[];
  /** Set for a kind of hook that Vanta cannot run, such as `http`. */
  unsupported?: string;
  matcher?: string;
  inputPattern?: string;
  promptPattern?: string;
  sessionType?: SessionType;
  maintenance?: boolean;
  timeoutMs: number;
  onError?: boolean;
  once?: boolean;
  defer?: boolean;
  continueOnBlock?: boolean;
  statusMessage?: string;
}

/** What happened. A hook reads this on stdin, with `cwd`, `sessionType` and `maintenance` filled in. */
export type HookInput = {
  sessionId?: string;
  /** Defaults to `interactive`. */
  sessionType?: SessionType;
  maintenance?: boolean;
  agent?: string;
  cwd?: string;
} & (
  | { event: "Setup" }
  | { event: "SessionStart"; source?: string }
  | { event: "PreToolUse"; tool: string; args: unknown }
  | { event: "PostToolUse"; tool: string; args: unknown; result: { ok: boolean; output: string } }
  | { event: "UserPromptSubmit"; prompt: string }
  | { event: "Stop"; finalResponse?: string; turnIndex?: number }
);

export interface HookRun {
  command: string;
  source: Hook["source"];
  /** 124 after the time limit, 127 when it could not start, 128 and up for a signal. */
  exitCode: number;
  stdout: string;
  stderr: string;
  ms: number;
}

export interface HookOutcome {
  runs: HookRun[];
  /** PreToolUse: the tool must not run. PostToolUse: its result becomes a failure with this reason. */
  blocked?: string;
  /** PostToolUse: add this to the tool's result. Stop: start another turn with it. */
  additionalContext?: string;
  /** Show these to the operator: hooks that failed, and hooks that were not run. */
  notices: string[];
}

/** `none`: the project has nothing of the kind. `changed`: it was trusted, and is no longer the same. */
export type TrustState = "none" | "untrusted" | "trusted" | "changed";

export interface TrustedFile {
  /** Relative to the project's root. */
  path: string;
  /** Null for a script that is named but does not exist. */
  sha256: string | null;
  /** Whether it differs from what was last trusted. */
  changed: boolean;
}

/** A project's settings file that has allow rules. */
export interface RuleFile extends TrustedFile {
  isTrusted: boolean;
  /** Those rules, in words. */
  rules: string[];
}

export interface TrustView {
  hooks: { state: TrustState; files: TrustedFile[] };
  plugins: { state: TrustState; files: TrustedFile[] };
  /** The project's program tables. */
  programs?: { state: TrustState; files: TrustedFile[] };
  rules?: { state: TrustState; files: RuleFile[] };
  /** Stands for all that is shown here. Trust is given only while it still does. */
  digest: string;
}
