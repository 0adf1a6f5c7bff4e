// The command that goes into a host's settings. It names nothing that an upgrade of Vanta or Node would change.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { shellQuote } from "../../platform/quote.ts";
import type { Host } from "../host.ts";
import { type Command, LAYOUTS } from "./layouts.ts";
import { SCRIPT, scriptPath } from "./script.ts";

const BASHES = ["/bin/bash", "/usr/bin/bash", "/opt/homebrew/bin/bash", "/usr/local/bin/bash"];

let foundShell: string[] | undefined;

/** A recent bash talks to the kernel by itself. Under any other shell the script hands over to Node. */
function findShell(): string[] {
  const present = BASHES.filter((bash) => existsSync(bash));
  const isRecent = (bash: string): boolean =>
    spawnSync(bash, ["-pc", "((BASH_VERSINFO >= 4))"], { env: {}, stdio: "ignore" }).status === 0;
  const bash = present.find(isRecent) ?? present[0];
  // With -p, bash takes no functions, options or BASH_ENV from the environment.
  return bash ? [bash, "-p"] : ["/bin/sh"];
}

function hookShell(): string[] {
  foundShell ??= findShell();
  return foundShell;
}

/** One hook of one host. `file` is where its command will stand. */
export interface HookSite {
  vantaHome: string;
  host: Host;
  event: string;
  file: string;
}

function wayOutOf({ host, file }: HookSite): string {
  const names = LAYOUTS[host.name].wrapper ? `${SCRIPT} or vanta-shell` : SCRIPT;
  const removal =
    host.name === "opencode"
      ? `delete ${file}, and a "shell" that names vanta-shell from opencode.json`
      : `delete the entries that name ${names} from ${file}`;
  return `Vanta is unavailable, so this call is refused. Tell the user: vanta install mends this, and if Vanta was removed, ${removal}`;
}

const guardsTool = ({ host, event }: HookSite): boolean => host.events[event] === "tool";

/** What follows the hook in its command: a failure refuses a tool call, and lets any other event pass. */
function onFailure(site: HookSite): string {
  if (!guardsTool(site)) return "|| true";
  const { name, answers } = site.host;
  const wayOut = wayOutOf(site);
  // Most hosts run the call after any exit but 2, and some even then unless there is a reason.
  const json = LAYOUTS[name].showsOnlyJson && `echo ${shellQuote(JSON.stringify(answers.deny(wayOut)))}; `;
  return `|| { [ $? -eq 2 ] && exit 2; ${json || ""}echo ${shellQuote(wayOut)} >&2; exit 2; }`;
}

/** The command as release 0.1.0 wrote it, which passes every call once the script is emptied. */
export function uncheckedCommand(site: HookSite): Command {
  const script = shellQuote(scriptPath(site.vantaHome));
  // In the C locale bash counts bytes, as the kernel does. Given a SHELL, it does not look the user up.
  const hook = `LC_ALL=C SHELL= ${hookShell().join(" ")} ${script} ${site.host.name} ${site.event}`;
  return { command: `${hook} ${onFailure(site)}` };
}

export function hookCommand(site: HookSite): Command {
  const { vantaHome, host, event } = site;
  const script = scriptPath(vantaHome);
  const { takesArgs, statusMessage } = LAYOUTS[host.name];
  if (!takesArgs) {
    const command = `[ -s ${shellQuote(script)} ] && ${uncheckedCommand(site).command}`;
    return statusMessage && guardsTool(site) ? { command, statusMessage } : { command };
  }
  // A trap does what `onFailure` does, and saves a process.
  const trap = guardsTool(site)
    ? `way_out=${shellQuote(wayOutOf(site))}; trap 'case $? in 0 | 2) ;; *) echo "$way_out" >&2; exit 2 ;; esac' EXIT`
    : "trap 'exit 0' EXIT";
  // The script always exits by itself, so only one that has been emptied or cut short reaches the `exit 1`.
  const text = `LC_ALL=C; ${trap}; [ -r "$0" ] && . "$0"; exit 1`;
  // A host that reads this file but knows no `args` would run a bare shell, with the payload as its script.
  const starter = existsSync("/usr/bin/nice") ? "/usr/bin/nice" : "/bin/nice";
  // Given a command and a socket for its input, bash would take itself for a remote shell and read ~/.bashrc.
  const shell = hookShell().flatMap((word) => (word === "-p" ? ["--norc", word] : word));
  return { command: starter, args: ["-n", "0", ...shell, "-c", text, script, host.name, event] };
}
