// The command that goes into a host's settings. It names nothing that an upgrade of Vanta or Node would change.
import { existsSync } from "node:fs";
import { shellQuote } from "../../platform/quote.ts";
import type { Host } from "../host.ts";
import { type HookShell, hookShells } from "../transport/shells.ts";
import { type Command, LAYOUTS } from "./layouts.ts";
import { SCRIPT, scriptPath } from "./script.ts";

/** One hook of one host. `file` is where its command will stand. */
export interface HookSite {
  vantaHome: string;
  host: Host;
  event: string;
  file: string;
  /** By default the best that the machine has. */
  shell?: HookShell;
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

function lineFor(site: HookSite, shell: HookShell): string {
  const script = shellQuote(scriptPath(site.vantaHome));
  // In the C locale a shell counts bytes, as the kernel does. Given a SHELL, bash does not look the user up.
  return `LC_ALL=C SHELL= ${shell.join(" ")} ${script} ${site.host.name} ${site.event} ${onFailure(site)}`;
}

/** The command as release 0.1.0 wrote it, which passes every call once the script is emptied. */
export const uncheckedCommand = (site: HookSite): Command => ({ command: lineFor(site, hookShells().withoutZsh) });

export function hookCommand(site: HookSite): Command {
  const { vantaHome, host, event, shell = hookShells().best } = site;
  const script = scriptPath(vantaHome);
  const { takesArgs, statusMessage } = LAYOUTS[host.name];
  if (!takesArgs) {
    const command = `[ -s ${shellQuote(script)} ] && ${lineFor(site, shell)}`;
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
  const words = shell.flatMap((word) => (word === "-p" ? ["--norc", word] : word));
  return { command: starter, args: ["-n", "0", ...words, "-c", text, script, host.name, event] };
}
