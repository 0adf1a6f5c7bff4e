// How a host's command gets into Vanta's sandbox, if it can.
import { join } from "node:path";
import { fieldsOf } from "../core/phrase.ts";
import { commandLinesFrom } from "../platform/ancestors.ts";
import { readTurn } from "./codex-turn.ts";
import {
  type CommandRule,
  codexRules,
  copilotFlagRules,
  copilotRules,
  geminiFlagRules,
  geminiRules,
  mayMatch,
} from "./command-rules.ts";
import type { Host } from "./host.ts";
import { HOSTS } from "./index.ts";
import { claudeSandbox, type HostView, restraintsOf } from "./restraints.ts";
import { settingsIn } from "./settings-files.ts";
import { hostFolder } from "./setup/records.ts";
import { SCRIPT } from "./setup/script.ts";
import { wrapperOverriddenIn } from "./setup/wrapper-setting.ts";
import type { HostName } from "./status.ts";

/**
 * `setting`: the host runs every command through the wrapper. `rewrite`: the hook's answer must name the wrapper.
 * `overridden`: the project's settings keep the wrapper out, which only the operator may, so unread code is an Ask.
 */
export type Wrapping = "setting" | "rewrite" | "overridden" | undefined;

export interface CommandView extends HostView {
  command: string;
  /** The host's own folder. */
  own: string;
  hasOtherPrefix: boolean;
  planning: boolean;
  /** Whether the operator lets Vanta answer the host's prompts. */
  answersPrompts: boolean;
}

/** Where a rule of the host's may be about the command, the host must see the command as it is. */
function rewriting(command: string, users: CommandRule[], projects: CommandRule[], prompts: boolean): Wrapping {
  if (users.some((rule) => (prompts || !rule.allows) && mayMatch(rule, command))) return undefined;
  return projects.some((rule) => !rule.allows && mayMatch(rule, command)) ? "overridden" : "rewrite";
}

/** Of the host and of what started it, without the hook's own. */
function commandLineOf({ pid }: HostView): string | undefined {
  const lines = pid === undefined ? undefined : commandLinesFrom(pid);
  return lines?.filter((line) => !line.includes(SCRIPT)).join(" ");
}

/** Whether Claude Code or Codex will run the command in its own sandbox, inside which ours cannot start. */
export function hasOwnSandbox({ name }: Host, view: HostView, command: string): boolean {
  if (name === "codex") {
    const turn = readTurn(view.report);
    return turn !== undefined && turn.sandbox !== "danger-full-access" && !turn.escalates;
  }
  if (name !== "claude") return false;
  const { enabled, excluded } = claudeSandbox(view);
  const isExcluded = excluded.some((pattern) => command.trimStart().startsWith(pattern.replace(/ ?:?\*.*/s, "")));
  return enabled && !view.report.escalates && !isExcluded;
}

const WRAPPINGS: Partial<Record<HostName, (view: CommandView) => Wrapping>> = {
  claude(view) {
    const { report, command, hasOtherPrefix } = view;
    if (report.tool === "Agent" || hasOwnSandbox(HOSTS.claude, view, command)) return undefined;
    return hasOtherPrefix ? "overridden" : "setting";
  },
  opencode({ root, report: { cwd = root } }) {
    return wrapperOverriddenIn(HOSTS.opencode, [root, cwd]) ? "overridden" : "setting";
  },
  // Ours cannot start inside its own sandbox.
  codex({ report, command, own, root }) {
    const turn = readTurn(report);
    if (!turn || (turn.sandbox !== "danger-full-access" && !turn.escalates)) return undefined;
    return rewriting(command, codexRules(own), codexRules(join(root, ".codex")), turn.escalates);
  },
  gemini(view) {
    const line = commandLineOf(view);
    const settings = [view.own, join(view.root, ".gemini")].map((folder) => settingsIn(join(folder, "settings.json")));
    if (line === undefined || / (?:-s|--sandbox)(?: |$)/.test(line)) return undefined;
    if (fieldsOf(settings[0]?.tools).sandbox || fieldsOf(settings[0]?.security).toolSandboxing) return undefined;
    const users = [...geminiRules(view.own), ...geminiRules("/etc/gemini-cli"), ...geminiFlagRules(line)];
    const prompts = !/ (?:-y|--yolo|--approval-mode[ =]yolo)(?: |$)/.test(line);
    return rewriting(view.command, users, geminiRules(join(view.root, ".gemini")), prompts);
  },
  copilot(view) {
    const line = commandLineOf(view);
    // Its plan mode works by reading the command.
    if (line === undefined || view.planning || view.report.tool !== "bash") return undefined;
    const hasSandbox =
      fieldsOf(settingsIn(join(view.own, "settings.json")).sandbox).enabled || / --sandbox\b/.test(line);
    if (hasSandbox && !view.report.escalates) return undefined;
    // It would ask about the wrapper's path each time, as that is outside the project.
    const isAnswered = view.answersPrompts && !restraintsOf(HOSTS.copilot, view).ownRules;
    if (!isAnswered && !/ --(?:allow-all(?:-paths)?|yolo)(?: |$)/.test(line)) return undefined;
    const users = [...copilotRules(view.own), ...copilotFlagRules(line)];
    const prompts = !isAnswered && !/ --(?:allow-all(?:-tools)?|yolo)(?: |$)/.test(line);
    return rewriting(view.command, users, copilotRules(join(view.root, ".github/copilot")), prompts);
  },
};

export const wrappingOf = (host: Host, view: Omit<CommandView, "own">): Wrapping =>
  WRAPPINGS[host.name]?.({ ...view, own: hostFolder(view, host) });

/** Codex refuses `rm -f`, or asks about it, by a rule that is built in. It would not find one inside the wrapper's quotes. */
export const mayHaveBuiltInRule = ({ name }: Host, command: string): boolean =>
  name === "codex" && /\brm\s/.test(command);
