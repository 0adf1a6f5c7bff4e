// The files in which the hosts keep the permission rules that their user has chosen.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import { fieldsOf } from "../../core/phrase.ts";
import type { Host } from "../../hosts/host.ts";
import { childrenOf, settingsIn, textIn } from "../../hosts/settings-files.ts";
import type { World } from "../../platform/world.ts";
import { claudeRule, codexRules, geminiRule, type HostRule } from "./rule-syntax.ts";

export interface RuleFile {
  path: string;
  read(): HostRule[];
}

export const textsIn = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((each) => typeof each === "string") : [];

export const claudePermissions = (path: string): Record<string, unknown> => fieldsOf(settingsIn(path).permissions);

const claudeFile = (path: string, folder: string, project?: string): RuleFile => ({
  path,
  read() {
    const permissions = claudePermissions(path);
    return (["deny", "ask", "allow"] as const).flatMap((action) =>
      textsIn(permissions[action]).map((written) => claudeRule(written, action, folder, project)),
    );
  },
});

const geminiFile = (path: string): RuleFile => ({
  path,
  read() {
    const { allowed, exclude } = fieldsOf(settingsIn(path).tools);
    return [
      ...textsIn(exclude).map((written) => geminiRule(written, "deny")),
      ...textsIn(allowed).map((written) => geminiRule(written, "allow")),
    ];
  },
});

const codexFile = (path: string): RuleFile => ({ path, read: () => codexRules(textIn(path)) });

/** Those in the host's own folder, which no repository brings. */
export function userRuleFiles({ name }: Host, folder: string): RuleFile[] {
  if (name === "claude") return [claudeFile(join(folder, "settings.json"), folder)];
  if (name === "gemini") return [geminiFile(join(folder, "settings.json"))];
  const paths = name === "codex" ? childrenOf(join(folder, "rules")) : [];
  return paths.filter((path) => path.endsWith(".rules")).map(codexFile);
}

/** Where Claude Code saves "don't ask again". Its rules hold in that project only. */
export const localRuleFile = (folder: string, project: string): RuleFile =>
  claudeFile(join(folder, ".claude/settings.local.json"), folder, project);

/** Whether git tracks the file, or cannot say that it does not. A link may lead to any tracked file. */
export function mayComeWithRepository(path: string, { git }: World): boolean {
  const isLink = (each: string): boolean => lstatSync(each, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  if (isLink(path) || isLink(join(path, ".."))) return true;
  const repository = git.repositoryOf(path);
  return repository !== undefined && repository.tracks({ path }).value !== false;
}
