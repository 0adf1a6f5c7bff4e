// The table language. docs/catalog.md explains it, and schema.ts checks a file against it.
import type { Act } from "../core/effect.ts";

/** What a program does with one argument. */
export const ROLES = [
  /** Nothing: a number, a name, a message. */
  "text",
  "list",
  "list-tree",
  "read",
  "read-tree",
  "write",
  "write-tree",
  /** Reads the file and writes it back. */
  "edit",
  /** Makes a file or folder, and leaves an existing one as it is. */
  "create",
  /** Changes a file's owner or mode, and not its content. */
  "attributes",
  "attributes-tree",
  "delete",
  "delete-tree",
  /** As `delete-tree`, for a program that matches wildcards itself. */
  "delete-glob",
  /** Moves a file or folder to a place that is not named. */
  "move-away",
  /** Works in this folder, as with `-C`. */
  "folder",
  /** A file to sign in with, which is read but not sent. */
  "key",
  /** A password or token to sign in with, which does not count as sent. */
  "credential",
  /** A secret that it is given to store, alone or as `NAME=VALUE`. */
  "secret",
  /** A URL or host that it contacts. */
  "url",
  /** Text that it hands to a shell, here or on another host. */
  "shell",
  "remote-shell",
  /** Statements that it sends to a database server. */
  "sql",
  /** A file that it runs with a shell. */
  "script",
  /** May be a path or an address, and counts if it looks like one. */
  "guess",
  "guess-read",
  /** As `guess`, for a file or folder whose code it runs, as a test runner does. */
  "load",
] as const;

/** These take an operand and all after it: as a command's words, joined into a line for a shell, or by their number. */
export const COMMAND_ROLES = ["command", "line", "command-or-line"] as const;

export type Role = (typeof ROLES)[number];
export type OperandRole = Role | (typeof COMMAND_ROLES)[number];
/** A `flag` takes no value. An `attached` option takes one only in the same word, as in `-i.bak` or `--color=auto`. */
export type OptionRole = Role | "flag" | "attached";

/** One pattern, or several of which any may fit. */
export type Patterns = string | string[];

/** A command, all its effects but `run` and `service`, and the files that the project holds for it. */
export type Example = [command: string, effects: string[], files?: Record<string, string>];

interface Behaviour {
  /** By position; the last role repeats. The default is `text`. */
  operands?: OperandRole | OperandRole[];
  /** It runs code that is not read, as a build or a test does. Values of unlisted options are then guessed at. */
  opaque?: true;
  /** The name of the code that says what data cannot. */
  reader?: string;
  note?: string;
}

/** What a command does when it fits `when` and does not fit `unless`. */
export interface Clause extends Behaviour {
  when?: Patterns;
  unless?: Patterns;
  /** It holds only when no clause above it has. */
  otherwise?: true;
  does?: Act | "unreadable";
  /** The reason's wording. `{command}` and `{operands}` are filled in, here and in the three below. */
  says?: string;
  /** The secret that it prints. */
  reveals?: string | true;
  /** Who receives all that flows into it. */
  sends?: string;
  /** What it prints is not the project's, and should not be run. */
  decodes?: true;
  /** The roles that options' values have in this case. */
  values?: Record<string, Role>;
  /** A command that it runs. */
  run?: string[];
  /** Its whole output. `{word}` is a word that is only known at run time. */
  prints?: string;
  /** It fetches the packages that files of these names declare. */
  installs?: string[];
  /** Its last operand becomes this part of the target, for the commands after it. */
  selects?: string;
}

/** What a program reaches of its own accord, which the sandbox opens for it. */
export interface Service {
  name: string;
  hosts?: string[];
  /** Files and folders below the home folder. */
  credentials?: string[];
  /** Where the user's settings name more hosts. */
  addresses?: { files: string[]; keys: string[]; variables?: string[] };
}

export interface Table extends Behaviour {
  /** Shared tables or programs that this one starts from. */
  like?: string | string[];
  /**
   * In every key, `|` joins the spellings of one thing, and a space separates things that are treated alike:
   * `"-o|--output --log"`. Rules see the first spelling. An unlisted option is a flag. Subcommands inherit options.
   */
  options?: Record<string, OptionRole>;
  /** Variables whose words count as options. */
  optionsFrom?: string[];
  /**
   * Commands that mean the same, for rules: `"ps": ["container ls"]`, or options: `"-d -f": ["-D"]`. `*` is any one word,
   * and by itself one that is no subcommand. `$` is the end.
   */
  aliases?: Record<string, string[]>;
  /** For rules, the program `docker-compose` is `docker compose`. */
  subcommandOf?: true;
  /** For rules, an operand with this in it is two words: `pod/web` is `pod web`. */
  separator?: string;
  /** The start of a subcommand is enough, if no other starts so: `npm pub`. */
  abbreviates?: true;
  /** The options are not inherited after all: `git -C` is a folder, and `git commit -C` is not. */
  ownOptions?: true;
  /** `getopt` by default. `words`: `-abc` is one option. `leading`: options end at the first operand. `none`: no options. */
  syntax?: "getopt" | "words" | "leading" | "none";
  /** Chosen by the first operand. `*` takes the rest, which otherwise are judged as unknown. */
  subcommands?: Tables;
  /** Every clause that holds applies, also under a subcommand. */
  effects?: Clause[];
  /** For a tool with many commands: the first clause that holds applies. */
  commands?: Clause[];
  /** Each operand is a command of its own, as Gradle's are. */
  tasks?: true;
  service?: Service;
  /** The parts of where it acts, such as a cluster's context, each with the places that say so. The first given wins. */
  target?: Record<string, string[]>;
  examples?: Example[];
}

/** What the reader needs of a table. */
export interface Description extends Omit<Table, "examples" | "subcommands"> {
  subcommands?: Record<string, Description>;
}

export type Tables = Record<string, Table>;

/** One file of the catalog. An MCP server is a program whose subcommands are its tools and whose options are their arguments. */
export interface CatalogFile {
  shared?: Tables;
  programs?: Tables;
  servers?: Tables;
}

/** The tables of one file that somebody added. */
export interface TableSource {
  /** The table, and the first spelling of the name that it was found by. */
  find(section: "programs" | "servers", name: string): { name: string; program: Description } | undefined;
}

/** What counts besides the built-in tables. */
export interface AddedTables {
  sources: readonly TableSource[];
  /** Tables that are set aside for one reading. They still tell a program's name from an English word. */
  setAside?: readonly TableSource[];
  /** A file is broken, or has changed since it was trusted, so what a program does is not known. */
  problem?: string;
  /** Tables that are not used, for the operator. */
  notice?: string;
}
