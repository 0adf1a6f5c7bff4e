// How the user has restrained each host, as far as an answer to its prompt could undo that.
import { join } from "node:path";
import { fieldsOf } from "../core/phrase.ts";
import { commandLinesFrom } from "../platform/ancestors.ts";
import type { Homes } from "../platform/home.ts";
import { readTurn } from "./codex-turn.ts";
import type { Host, Report } from "./host.ts";
import { HOSTS } from "./index.ts";
import { CLAUDE_MANAGED, settingsIn } from "./settings-files.ts";
import { hostFolder } from "./setup/records.ts";
import type { HostName } from "./status.ts";

/** From where a host's settings and state can be looked at. */
export interface HostView extends Homes {
  report: Report;
  root: string;
  /** The hook's process. */
  pid?: number;
}

/** What cannot be found out counts as restrained. */
export interface Restraints {
  /** An answer of Vanta's would override a mode or a deny rule whose reach Vanta cannot tell. */
  ownRules?: boolean;
  readOnly?: boolean;
  /** It has a sandbox, so a yes to its prompt may let the command out of that. */
  sandboxed?: boolean;
  /** The command may be run by a program that the payload does not show. */
  hiddenProgram?: boolean;
}

/** Claude Code's own sandbox, and the commands that run outside it. */
export function claudeSandbox({ root, ...homes }: HostView): { enabled: boolean; excluded: string[] } {
  const layers = [
    join(hostFolder(homes, HOSTS.claude), "settings.json"),
    join(root, ".claude/settings.json"),
    join(root, ".claude/settings.local.json"),
    join(CLAUDE_MANAGED, "managed-settings.json"),
  ].map((file) => fieldsOf(settingsIn(file).sandbox));
  return {
    enabled: layers.findLast(({ enabled }) => enabled !== undefined)?.enabled === true,
    excluded: layers.flatMap(({ excludedCommands }) => [excludedCommands ?? []].flat().map(String)),
  };
}

/** A hook's yes beats the user's own `--deny-tool`, of which no payload tells. */
function copilotDenies({ root, pid, ...homes }: HostView): boolean {
  const commandLines = pid === undefined ? undefined : commandLinesFrom(pid);
  if (!commandLines || commandLines.some((line) => / --deny-(?:tool|url)\b/.test(line))) return true;
  const own = hostFolder(homes, HOSTS.copilot);
  const files = [
    ...["settings.json", "config.json"].map((name) => join(own, name)),
    ...["settings.json", "settings.local.json"].map((name) => join(root, ".github/copilot", name)),
  ];
  return files
    .map(settingsIn)
    .flatMap(({ deniedUrls, denied_urls, permissions }) => [deniedUrls, denied_urls, fieldsOf(permissions).deny])
    .some((list) => Array.isArray(list) && list.length > 0);
}

const RESTRAINTS: Partial<Record<HostName, (view: HostView) => Restraints>> = {
  claude: (view) => ({
    // In these modes it shows no prompt of the usual kind: it only plans, refuses by itself, or has a model judge.
    ownRules: !["default", "acceptEdits", "bypassPermissions"].includes(view.report.mode ?? "default"),
    // With its sandbox on, it asks only about a command that would run outside, as those in `excludedCommands` do.
    sandboxed: view.report.escalates || claudeSandbox(view).enabled,
  }),
  codex({ report }) {
    const turn = readTurn(report);
    const mayWrite = turn?.sandbox === "workspace-write" || turn?.sandbox === "danger-full-access";
    return {
      readOnly: !mayWrite || turn?.planning || report.mode === "plan",
      sandboxed: turn?.sandbox !== "danger-full-access",
      hiddenProgram: report.tool === "Bash" && turn?.namesShell !== false,
    };
  },
  // It keeps to its plan mode by itself.
  copilot: (view) => ({ ownRules: copilotDenies(view), sandboxed: view.report.escalates }),
  // The plugin gives the agent's name as the mode.
  opencode: ({ report }) => ({ readOnly: report.mode === "plan" || report.mode === "explore" }),
};

export const restraintsOf = (host: Host, view: HostView): Restraints => RESTRAINTS[host.name]?.(view) ?? {};
