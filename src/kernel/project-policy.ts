// The operator's rules and trust name a project by its root, so they are rewritten when its folder is renamed.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { absolutePath } from "../core/permissions/place.ts";
import { isWithin } from "../core/scope/paths.ts";
import { editJsonc } from "../platform/config.ts";
import { realPath } from "../platform/world.ts";
import type { PolicyFiles } from "../settings/policy.ts";
import { appendRules, removeLine } from "../settings/rules-file.ts";

export interface PolicyParts {
  home: string;
  permissions: { files: PolicyFiles };
}

interface ProjectRule {
  action: string;
  project?: string;
  path?: string;
}

const rootIn = ({ project }: ProjectRule, home: string): string | undefined =>
  project && realPath(absolutePath(project, { home, root: "/" }));

/** The roots that have rules or trust of their own. */
export function rootsWithPolicy({ home, permissions: { files } }: PolicyParts): string[] {
  const settings = files.settings.read().value;
  const saved = files.rules.read().value.map(({ rule }) => rule);
  const rules: ProjectRule[] = [...saved, ...(settings.rules ?? []), ...(settings.autoMode?.rules ?? [])];
  const trusted = Object.values(files.hooks.grants.read().value).map(({ project }) => project);
  return [...new Set([...rules.flatMap((rule) => rootIn(rule, home) ?? []), ...trusted])];
}

/**
 * Gives the rules and the trust of one root to another. It can be run again after a failure. A new folder that has
 * taken the old name keeps what restricts it, and the guard hook that it is expected to have.
 */
export function movePolicy({ home, permissions: { files } }: PolicyParts, from: string, to: string): void {
  const unread = [files.rules, files.settings, files.hooks.grants].find((file) => file.read().problem);
  if (unread) throw new Error(unread.read().problem);
  const isOccupied = existsSync(from);
  const rebased = (path: string): string => (isWithin(path, from) ? join(to, path.slice(from.length)) : path);
  const moves = (rule: ProjectRule): boolean => rootIn(rule, home) === from;
  const leaves = (rule: ProjectRule): boolean => moves(rule) && (!isOccupied || rule.action === "allow");
  const moved = <Rule extends ProjectRule>(rules: Rule[]): Rule[] =>
    rules.filter(moves).map((rule) => ({ ...rule, project: to, ...(rule.path && { path: rebased(rule.path) }) }));

  const rows = files.rules.read().value;
  const saved = moved(rows.map(({ rule }) => rule));
  if (saved.length > 0) {
    const leaving = rows.filter(({ rule }) => leaves(rule)).map(({ line }) => line);
    files.rules.prepare((text) => appendRules(leaving.reduceRight(removeLine, text), saved))();
  }

  const settings = files.settings.read().value;
  const lists: [keys: string[], rules?: ProjectRule[]][] = [
    [["rules"], settings.rules],
    [["autoMode", "rules"], settings.autoMode?.rules],
  ];
  for (const [keys, rules = []] of lists) {
    const changed = [...rules.filter((rule) => !leaves(rule)), ...moved(rules)];
    if (rules.some(moves)) files.settings.prepare((text) => editJsonc(text, keys, changed))();
  }

  const grants = Object.entries(files.hooks.grants.read().value);
  const given = grants.filter(([, grant]) => grant.project === from);
  if (given.length === 0) return;
  const all = Object.fromEntries([
    ...grants.filter(([, grant]) => grant.project !== from || (isOccupied && grant.guards)),
    ...given.map(([tree, grant]) => [rebased(tree), { ...grant, project: to }]),
  ]);
  files.hooks.grants.prepare(() => `${JSON.stringify(all, null, 2)}\n`)();
}
