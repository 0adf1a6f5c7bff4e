// The program that a host runs its commands through, and where the parts of the sandbox are.
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { makePrivateFolder, readText, writeAtomic } from "../../platform/files.ts";
import { builtFile } from "../../platform/installation.ts";
import { shellQuote } from "../../platform/quote.ts";
import { kernelDir } from "../address.ts";
import { findProgram, SYSTEM_PATH, trustedPath } from "./programs.ts";

const WRAPPER = "vanta-shell";

/** Only Linux tells the wrapper which file holds a command's output. */
export const canScreenFailures: boolean = process.platform === "linux";

export const wrapperPath = (vantaHome: string): string => join(vantaHome, "hook", WRAPPER);
export const ticketFolder = (vantaHome: string): string => join(kernelDir(vantaHome), "tickets");
export const supervisorSocket = (vantaHome: string): string => join(kernelDir(vantaHome), "sandbox.sock");

/** The command line that runs a program under a ticket, less the ticket and the program. */
export const supervisorCommand = (socket: string, perl: string, bubblewrap: string): [string, ...string[]] => [
  perl,
  "-tC0",
  builtFile("supervisor/supervise.pl"),
  socket,
  bubblewrap,
];

/** The same on macOS. A repository can set a host's variables, and Node would run what NODE_OPTIONS names. */
export const seatbeltCommand = (vantaHome: string, home = homedir()): string[] => [
  ...["/bin/sh", "-c", 'VANTA_NODE_OPTIONS=$NODE_OPTIONS NODE_OPTIONS= exec "$@"', "sh"],
  ...[process.execPath, builtFile("sandbox-run.cjs"), home, vantaHome],
];

/** Fills in one of the scripts that start the supervisor. `morePath` is searched after the system's folders. */
export function writeScript(template: string, file: string, vantaHome: string, morePath: string): void {
  const [perl = "perl", bubblewrap = "bwrap", bash = "bash"] = ["perl", "bwrap", "bash"].map((name) =>
    findProgram(name, `${SYSTEM_PATH}:${morePath}`),
  );
  const values: Record<string, string[]> = {
    TICKETS: [ticketFolder(vantaHome)],
    SUPERVISOR:
      process.platform === "linux"
        ? supervisorCommand(supervisorSocket(vantaHome), perl, bubblewrap)
        : seatbeltCommand(vantaHome),
    REPORT_FAILURE: canScreenFailures
      ? [perl, "-tC0", builtFile("supervisor/failed.pl"), supervisorSocket(vantaHome)]
      : [":"],
    BASH: [bash],
  };
  const text = readFileSync(builtFile(template), "utf8").replace(/@([A-Z_]+)@/g, (_, name: string) =>
    (values[name] ?? []).map(shellQuote).join(" "),
  );
  if (readText(file) !== text) writeAtomic(file, text, 0o700);
}

export function writeWrapper(vantaHome: string): void {
  makePrivateFolder(join(vantaHome, "hook"));
  writeScript("vanta-shell.sh", wrapperPath(vantaHome), vantaHome, trustedPath(process.env));
}

/** The wrapper names Vanta's code, which an upgrade can move. */
export function refreshWrapper(vantaHome: string): void {
  if (existsSync(wrapperPath(vantaHome))) writeWrapper(vantaHome);
}

/** For a host that has no setting for a wrapper, and lets its hook rewrite the command. By default the user's shell runs it. */
export const wrappedCommand = (vantaHome: string, ticket: string, command: string, shell?: "bash"): string =>
  `${shellQuote(wrapperPath(vantaHome))} --${shell ?? "ticket"} ${ticket} '${command.replaceAll("'", "'\\''")}'`;

const NEVER_REACHED = "; exit\n";
const WRAPPED = new RegExp(
  `^.*?/${WRAPPER}'? --(?:ticket|bash) [\\w-]+ '((?:[^']|'\\\\'')*)'(?:$|${NEVER_REACHED})`,
  "s",
);

/** Follows a wrapped command with its own text, which the shell never reaches, for a host that must check that text too. */
export const withOriginal = (wrapped: string, command: string): string => wrapped + NEVER_REACHED + command;

/** Only for what a host reports of a command that has run. The gate must judge the text as it stands. */
export function unwrappedCommand(text: string): string {
  const quoted = WRAPPED.exec(text)?.[1];
  return quoted?.replaceAll("'\\''", "'") ?? text;
}
