// "Yes, and don't ask again" at a host's own prompt. No host reports that answer: it only adds a rule to a file.
// The rule is the person's if it appeared between the prompt and the call's first moments, and is about that call.
import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { ToolCall } from "../../core/action.ts";
import { unquoted } from "../../core/permissions/command.ts";
import { isSameRule } from "../../core/permissions/describe.ts";
import type { Rule } from "../../core/permissions/shapes.ts";
import { describeCall, fieldsOf } from "../../core/phrase.ts";
import { hostFolder } from "../../hosts/setup/records.ts";
import type { HostName } from "../../hosts/status.ts";
import { messageOf } from "../../platform/errors.ts";
import { withGitInBackground } from "../../platform/git/facts.ts";
import { RecentMap } from "../../platform/recent.ts";
import { digestOf, type HookCall, toolCallsOf } from "../hosts/call.ts";
import { unwrapped } from "../hosts/containing.ts";
import { addRules } from "../policy-edits.ts";
import type { Session } from "../session.ts";
import { localRuleFile, mayComeWithRepository, type RuleFile, userRuleFiles } from "./rule-files.ts";
import type { HostRule } from "./rule-syntax.ts";

const SAVE_AT_PROMPT: HostName[] = ["claude", "codex"];
const MAX_OPEN_PROMPTS = 16;
/** Claude Code starts the call and writes the rule side by side, so a quick call may be over first. */
const WRITE_MS = { usual: 200, longest: 750 };
/** A call that names these may itself write a rule. */
const NAMES_RULE_FILES = /\.claude\b|settings(?:\.local)?\.json|\.codex\b|\.rules\b/;

/** For each call that a prompt is open for: the rules that the host's files held when it was opened. */
const openPrompts = new WeakMap<Session, RecentMap<string, Set<string>>>();

function filesOf({ kernel, host, checkout: { root, project } }: HookCall): { file: RuleFile; isLocal: boolean }[] {
  const folders = host.name === "claude" ? [...new Set([root, project.root])] : [];
  return [
    ...userRuleFiles(host, hostFolder(kernel, host)).map((file) => ({ file, isLocal: false })),
    ...folders.map((folder) => ({ file: localRuleFile(folder, project.root), isLocal: true })),
  ];
}

const nameOf = ({ path }: RuleFile, { action, written }: HostRule): string => `${path} ${action} ${written}`;

const actionsOf = (call: HookCall): ToolCall[] => toolCallsOf(call).map(unwrapped);

/** A prompt is about to be shown for the call. */
export function watchForSavedRules(call: HookCall): void {
  if (!SAVE_AT_PROMPT.includes(call.host.name)) return;
  const prompts = openPrompts.get(call.session) ?? new RecentMap<string, Set<string>>(MAX_OPEN_PROMPTS);
  openPrompts.set(call.session, prompts);
  const names = filesOf(call).flatMap(({ file }) => file.read().map((rule) => nameOf(file, rule)));
  prompts.set(digestOf(actionsOf(call)), new Set(names));
}

function isAbout({ tool, command, host, path }: Rule, action: ToolCall): boolean {
  if (tool !== action.tool || path !== undefined) return false;
  if (command !== undefined) return unquoted(describeCall(action)).includes(unquoted(command));
  const url = String(fieldsOf(action.input).url);
  return tool === "web_fetch" ? URL.canParse(url) && new URL(url).hostname === host : true;
}

async function rulesSavedFor(call: HookCall, actions: ToolCall[], before: Set<string>): Promise<HostRule[]> {
  const { kernel, checkout, report } = call;
  const startedAt = Date.now() - (report.durationMs ?? 0);
  if (report.durationMs !== undefined && report.durationMs < WRITE_MS.usual)
    await sleep(WRITE_MS.usual - report.durationMs);
  const all: HostRule[] = [];
  for (const { file, isLocal } of filesOf(call)) {
    const saved = file
      .read()
      .filter((rule) => rule.action === "allow" && !before.has(nameOf(file, rule)))
      .filter(({ rules }) => rules.some((rule) => actions.some((action) => isAbout(rule, action))));
    // No program can set this time back.
    if (saved.length === 0 || statSync(file.path).ctimeMs > startedAt + WRITE_MS.longest) continue;
    const world = kernel.assessor.worldOf(checkout);
    if (isLocal && (await withGitInBackground(world, (patient) => mayComeWithRepository(file.path, patient)))) continue;
    all.push(...saved);
  }
  return all;
}

/** The call has run. Saves the rules that the person chose at its prompt, and gives what to tell the person. */
export async function heedSavedRules(call: HookCall): Promise<string | undefined> {
  const { kernel, checkout, host, session } = call;
  const prompts = openPrompts.get(session);
  if (!prompts?.size) return undefined;
  const actions = actionsOf(call);
  const key = digestOf(actions);
  const before = prompts.get(key);
  prompts.delete(key);
  if (!before || actions.some((action) => NAMES_RULE_FILES.test(describeCall(action)))) return undefined;
  const { permissions } = kernel;
  try {
    const isKnown = (rule: Rule): boolean =>
      permissions.files.rules.read().value.some((row) => isSameRule(row.rule, rule));
    const saved = (await rulesSavedFor(call, actions, before)).filter(({ rules }) => !rules.every(isKnown));
    if (saved.length === 0) return undefined;
    permissions.change(
      checkout,
      `${host.title}'s prompt`,
      addRules(
        permissions.files,
        saved.flatMap(({ rules }) => rules),
      ),
    );
    return `it now heeds your rule ${saved.map(({ written }) => written).join(", ")} too; vanta permissions list shows it`;
  } catch (error) {
    return `a rule that you saved at the prompt could not be taken over: ${messageOf(error)}`;
  }
}
