// A project's allow rules hold only while their file is, byte for byte, what the operator trusted. The whole file
// counts, because an allow rule was judged beside the ask and deny rules that narrow it.
import { relative } from "node:path";
import { describeRule } from "../core/permissions/describe.ts";
import type { Rule, Sourced } from "../core/permissions/shapes.ts";
import type { Reading } from "../platform/config.ts";
import { sha256 } from "../platform/hash.ts";
import type { Grant } from "./in-force.ts";
import type { RuleFile } from "./shapes.ts";

export interface ProjectRules {
  files: RuleFile[];
  trusted: Sourced<Rule>[];
  notes: string[];
}

export function projectRules(
  allowRules: Sourced<Rule>[],
  readings: Reading<unknown>[],
  grants: Record<string, Grant>,
  { root, project }: { root: string; project: string },
): ProjectRules {
  const trustedHashes = Object.values(grants)
    .filter((grant) => grant.project === project)
    .flatMap((grant) => Object.values(grant.rules ?? {}));
  const found: ProjectRules = { files: [], trusted: [], notes: [] };
  for (const { path, text = "" } of readings) {
    const rules = allowRules.filter(({ origin }) => origin === path);
    if (rules.length === 0) continue;
    const hash = sha256(text);
    const isTrusted = trustedHashes.includes(hash);
    const changed = !isTrusted && trustedHashes.length > 0;
    found.files.push({ path: relative(root, path), sha256: hash, changed, isTrusted, rules: rules.map(describeRule) });
    const why = changed ? "it has changed since it was trusted" : "it is not trusted";
    if (isTrusted) found.trusted.push(...rules);
    else found.notes.push(`${path}: its allow rules do not hold, as ${why}; see vanta trust`);
  }
  return found;
}
