// What an action does, as the readers state it. An effect is a fact: it names no rule and no verdict.
import type { GitEffect } from "./git-effect.ts";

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

export type KnownTarget = Exclude<Target, { kind: "unknown" }>;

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
  /** The action does not name the file. A search or a glob reaches it. */
  unnamed?: true;
}

/** One parsed command, without leading assignments. A wrapper and the command it wraps each get one. */
export interface RunEffect {
  kind: "run";
  /** The program's name, then its arguments after expansion; null stands for a word only known at run time. */
  argv: (string | null)[];
  /** Absent for what the shell does by itself, such as `cd`. */
  command?: ParsedCommand;
}

/** A command as its program's table reads it, in one spelling: `npm i -D x` and `npm install --save-dev x` are equal. */
export interface ParsedCommand {
  /** The program, its subcommands and its operands; null stands for a word only known at run time. */
  words: (string | null)[];
  options: ParsedOption[];
}

export interface ParsedOption {
  name: string;
  value?: string | null;
  /** The table does not list it, so the word after it may be its value. */
  unlisted?: true;
}

/** Contact with a host that the action names; null when it is only known at run time. */
export interface ConnectEffect {
  kind: "connect";
  host: string | null;
  port?: number;
  /** An HTTP request's method, in capitals. Absent for other contact, and when it is only known at run time. */
  method?: string;
  /** It only fetches: no body, cookie or credential goes out, and its address and headers carry nothing computed or long. */
  plain?: true;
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

/** What can be done to things other than local files. A reader names one as a verb and its object: `change cloud`. */
export const ACTS = {
  use: [
    "privilege",
    /** Prints a secret that is in no file: a variable, the environment, the clipboard. */
    "secret",
    /** The user's stored sign-ins, through the tool that keeps them. */
    "credentials",
    "screen",
    /** Contacts or serves hosts that the action does not name. */
    "network",
    "unfamiliar-tool",
    /** Acts on the page that a browser tool has open. */
    "browser",
  ],
  execute: [
    /** Code that was downloaded or decoded. */
    "download",
    /** Code that is neither the project's nor installed. */
    "outside-code",
  ],
  send: ["secret", "shell"],
  change: [
    /** Vanta, or the hooks through which it sees an agent. */
    "guard",
    "agent-settings",
    /** What an agent or editor later runs or takes rights from. */
    "agent-extensions",
    "system",
    /** What a shell, git or the system later runs. */
    "startup",
    "processes",
    "global-packages",
    "dependencies",
    "containers",
    "registry",
    "deployment",
    "schema",
    "cloud",
    "database",
    "forge",
    /** These three are for version control that is not git. */
    "remote-branch",
    "history",
    "work",
    /** A program with no table is given a verb such as `purge`. */
    "unknown",
    /** Puts a secret's value where others can come by it: into git, a search or another tool. */
    "secret",
  ],
  destroy: [
    "disk",
    "system",
    "cloud",
    "database",
    "forge",
    "remote-branch",
    "work",
    "files",
    /** Writes a marker over the value that it stands for. */
    "secret",
  ],
} as const;

type Verb = keyof typeof ACTS;
export type Act = { [V in Verb]: `${V} ${(typeof ACTS)[V][number]}` }[Verb];

export interface ResourceEffect {
  kind: Verb;
  resource: (typeof ACTS)[Verb][number];
  /** A clause that names the thing: "deletes the bucket logs". */
  what: string;
  /** Where it happens: a database's host, a cluster's context, a package's name. */
  where?: string;
  /** The thing is a stand-in for the real one: a SQLite file in the project, a local database for tests. */
  disposable?: true;
  post?: ForgePost;
}

/** Opening, editing or commenting on a pull request or an issue. */
export interface ForgePost {
  /** `owner/name`, or the folder in which the client looks it up. Empty when it cannot be told. */
  repository: string;
  /** `#7`. Absent for a new one, and when it is not known. */
  thread?: string;
  /** It is the pull request from this branch, or with `true` from the one that is checked out. */
  head?: string | true;
}

export function resourceEffect(act: Act, what: string): ResourceEffect {
  const [kind, resource] = act.split(" ") as [Verb, ResourceEffect["resource"]];
  return { kind, resource, what };
}

export const actOf = ({ kind, resource }: ResourceEffect): Act => `${kind} ${resource}` as Act;

/** Part of the action cannot be read, so it may do anything. */
export interface UnreadableEffect {
  kind: "unreadable";
  what: string;
  /** It is local code, such as the sandbox holds. Not so a shell or a database that is given unknown commands. */
  containable?: true;
}

/** Code runs that the kernel has not read in full: a compiled program, a test suite, a build. */
export interface OpaqueEffect {
  kind: "opaque";
  what: string;
  /** The folder that it runs in, and so may change, when that is not inside the root. */
  folder?: Target;
  /** The folder that it runs in, when that is in another work tree or in a root that the operator added. */
  otherRoot?: string;
}

export type Effect = (
  | FileEffect
  | RunEffect
  | ConnectEffect
  | ServiceEffect
  | GitEffect
  | ResourceEffect
  | OpaqueEffect
  | UnreadableEffect
) & {
  span?: Span;
  /** The index, among the action's effects, of the `run` that causes this one. A redirection has none. */
  by?: number;
};

export const isChange = (effect: Effect): effect is FileEffect & Effect =>
  effect.kind === "write" || effect.kind === "delete";

export const runsUnreadCode = ({ kind }: Effect): boolean =>
  kind === "opaque" || kind === "unreadable" || kind === "execute";

/** Whether files may change that no effect names. */
export const hasUnnamedChanges = (effect: Effect): boolean =>
  runsUnreadCode(effect) || effect.kind === "git" || "resource" in effect;
