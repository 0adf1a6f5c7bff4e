import type { RuleId } from "./rules.ts";

/** Offsets into the action's text, in UTF-16 units. What a script file does is placed at the command that runs it. */
export interface Span {
  start: number;
  end: number;
}

/** The local files that an effect touches. Paths are absolute, with `..` and symlinks resolved. */
export type Target =
  | { kind: "path"; path: string }
  /** Some entries below a folder, such as what a glob matches or `find` prints. `glob` is relative to `path`. */
  | { kind: "within"; path: string; glob?: string }
  /** `ending` is as much of the path's end as is known: `/.env` for `$DIR/.env`. */
  | { kind: "unknown"; why: string; ending?: string };

/** `list` sees names and sizes but no content. `write` creates or changes; a move is a delete and a write. */
export interface FileEffect {
  kind: "list" | "read" | "write" | "delete";
  target: Target;
  recursive?: boolean;
  /** The link that a write is aimed at. Some programs write through it to the target, and some replace it. */
  link?: string;
  /**
   * `create` leaves existing content as it is (mkdir, touch), and so does `attributes` (chmod, chown). `move` marks the
   * delete of a move. `maybe` is a path handed to a program that may or may not change it. `settings` is an edit of
   * a host agent's settings that leaves its hooks as they were. `sign-in` is the read of a key by the program that uses it.
   */
  how?: "create" | "attributes" | "move" | "maybe" | "settings" | "sign-in";
}

/** One parsed command, without leading assignments. A wrapper and the command it wraps each get one. */
export interface RunEffect {
  kind: "run";
  /** The program's name, then its arguments after expansion; null stands for a word only known at run time. */
  argv: (string | null)[];
}

/** Contact with a host that the action names; null when it is only known at run time. */
export interface ConnectEffect {
  kind: "connect";
  host: string | null;
  port?: number;
}

/** What a program reaches of its own accord: its registry, remote or API, its sign-in. The sandbox opens these. */
export interface ServiceEffect {
  kind: "service";
  name: string;
  /** Host names; `*.example.com` covers subdomains. */
  hosts: string[];
  /** Absolute paths of the files and folders that hold the program's own credentials. */
  credentials: string[];
  /** Local folders that it writes of its own accord, such as a git remote that is a path. */
  folders?: string[];
}

/** Something that trips a rule by its nature, wherever it happens: a push, a dropped table, unreadable code. */
export interface HazardEffect {
  kind: "hazard";
  rule: RuleId;
  /** A clause that names the thing: "pushes main to origin". */
  what: string;
}

/** Code runs that the kernel has not read in full: a compiled program, a test suite, a build. */
export interface OpaqueEffect {
  kind: "opaque";
  what: string;
  /** The folder that it runs in, and so may change, when that is not inside the root. */
  folder?: Target;
}

export type Effect = (FileEffect | RunEffect | ConnectEffect | ServiceEffect | HazardEffect | OpaqueEffect) & {
  span?: Span;
  /** The index, among the action's effects, of the `run` that causes this one. A redirection has none. */
  by?: number;
};

export const isChange = (effect: Effect): effect is FileEffect & Effect =>
  effect.kind === "write" || effect.kind === "delete";
