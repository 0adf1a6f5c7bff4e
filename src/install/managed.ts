// Puts Vanta into the hosts' managed settings, for every user of the machine, and takes it out.
import { mkdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { GEMINI_SWITCH_FOUND, geminiSwitchIn, MANAGED_SCRIPT, MANAGED_WRAPPER } from "../hosts/setup/managed.ts";
import { applyEdit, changesAnything, type HostEdit } from "../hosts/setup/plan.ts";
import { SCRIPT } from "../hosts/setup/script.ts";
import { findProgram, SYSTEM_PATH } from "../kernel/containment/programs.ts";
import { VantaError } from "../platform/errors.ts";
import { writeAtomic } from "../platform/files.ts";
import { builtFile } from "../platform/installation.ts";
import { openToUsers, wayTo } from "../platform/managed.ts";
import { shellQuote } from "../platform/quote.ts";

/** A repository can set HOME, so the home folder is the one in the system's user database. */
const FIND_HOME = `if [ "\${BASH_VERSINFO:-0}" -ge 3 ]; then unset HOME; vanta_home=~; else eval "vanta_home=~$(/usr/bin/id -un)"; fi
vanta_own=$vanta_home/.vanta/hook`;

/** What every user's hook will run. */
const programs = (): string[] => [process.execPath, builtFile("enrol.cjs")];

/** A hook that a user cannot run would refuse their every call. */
export function refuseIfUnreachable(): void {
  const closed = programs()
    .flatMap(wayTo)
    .find((path) => {
      const stats = statSync(path);
      return (stats.mode & (stats.isDirectory() ? 0o001 : 0o004)) === 0;
    });
  if (!closed) return;
  const remedy = "install Node and Vanta for the whole machine, as in /usr/local, and run that copy";
  throw new VantaError("invalid", `nothing was changed: other users cannot read ${closed}; ${remedy}`);
}

/** A part of Node or Vanta through which someone other than root could change what the hook runs. */
export const pathOpenToUsers = (): string | undefined => programs().map(openToUsers).find(Boolean);

function writeScript(template: string, file: string): void {
  const values: Record<string, string> = {
    FIND_HOME,
    BASH: findProgram("bash", SYSTEM_PATH) ?? "/bin/bash",
    SELF: MANAGED_SCRIPT,
    HOOK: shellQuote(builtFile(SCRIPT)),
    ENROL: programs().map(shellQuote).join(" "),
  };
  const text = readFileSync(builtFile(template), "utf8").replace(
    /@([A-Z_]+)@/g,
    (_, name: string) => values[name] ?? "",
  );
  writeAtomic(file, text, 0o755);
}

function applyManaged(edits: HostEdit[]): void {
  for (const edit of edits.filter(changesAnything)) applyEdit(edit, 0o644);
}

export function installManaged(edits: HostEdit[]): void {
  // Root's own mask may keep the users from reading what holds for them.
  process.umask(0o022);
  mkdirSync(dirname(MANAGED_SCRIPT), { recursive: true });
  // The scripts come first: a running host may take up the new settings at once.
  writeScript("managed-hook.sh", MANAGED_SCRIPT);
  writeScript("managed-shell.sh", MANAGED_WRAPPER);
  const gemini = edits.find(({ host }) => host.name === "gemini");
  const found = gemini && geminiSwitchIn(gemini.file);
  if (found && found !== "on") writeAtomic(GEMINI_SWITCH_FOUND, found, 0o644);
  applyManaged(edits);
}

/** The scripts stay, so that sessions which are still running are not refused every call. */
export function uninstallManaged(edits: HostEdit[]): void {
  applyManaged(edits);
  if (edits.some(({ host }) => host.name === "gemini")) rmSync(GEMINI_SWITCH_FOUND, { force: true });
}
