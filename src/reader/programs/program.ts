// A table that is written in code.
import type { Description, OptionRole } from "../../catalog/table.ts";
import type { Call } from "./call.ts";

/** A table that is written in code, as git's is, may give functions where the catalog names a reader. */
export interface Program extends Description {
  subcommands?: Programs;
  /** Runs first, for this program and for each of its subcommands. */
  before?(call: Call): void;
  /** Runs last, and only for the chosen subcommand. */
  does?(call: Call): void;
  examples?: [command: string, outcome: string | string[], files?: Record<string, string>][];
}

export type Programs = Record<string, Program>;

/** Many options with one role, each in a row of its own: `...each("text", "-A -B -C")`. */
export const each = (role: OptionRole, names: string): Record<string, OptionRole> =>
  Object.fromEntries(names.split(/\s+/).map((name) => [name, role]));

export { lookUp } from "./names.ts";
