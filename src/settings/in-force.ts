// Types only, so that the cockpit can import it.
import type { AutoMode } from "../core/permissions/shapes.ts";

/** What is in force, once the managed, the user's and the project's files are merged. */
export interface Settings {
  /** Unless a file sets `expireMinutes`, a request lasts longer while nobody attends. */
  approvals: { expireMinutes: number; unattendedMinutes: number };
  hosts: { ask: "prompt" | "queue"; waitSeconds?: number; notify: boolean; answerPrompts: boolean };
  undo: { maxStoreMegabytes: number; maxActionMegabytes: number; maxAgeDays: number; checkpointMegabytes: number };
  plugins: { enabled: string[]; trustProjectPlugins: boolean };
  /** Absolute paths that count as inside every project. */
  roots: string[];
  autoMode: AutoMode;
  /** `requiredBy` is the managed file, which alone then says what commands may run `outside`. */
  sandbox?: { requiredBy: string; outside: string[] };
}
