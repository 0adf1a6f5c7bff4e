// What `GET /api/hosts` answers. Types only, so that the cockpit can import it.

export type HostName = "claude" | "codex" | "gemini" | "copilot" | "opencode" | "cursor";

export interface HostStatus {
  name: HostName;
  /** "Claude Code" */
  title: string;
  /** The host's file that holds Vanta's hook; null when it is not installed. */
  installedIn: string | null;
  /**
   * `absent`: the host is not on this machine. `unguarded`: it is, without the hook. `waiting`: it has not called since
   * the hook went in. `broken`: the hook is altered or switched off.
   */
  state: "absent" | "unguarded" | "waiting" | "live" | "broken";
  /** Whether `state` is "live". */
  live: boolean;
  /** Whether the host is set up to run code that Vanta cannot read in the sandbox. */
  contained: boolean;
  detail: string;
  /** What the person should do, if anything. */
  remedy?: string;
  /** Unix milliseconds; null when it has never called. */
  lastHeard: number | null;
}

/** What keeps an installed hook from being called. */
export interface Obstacle {
  cause: string;
  remedy: string;
}
