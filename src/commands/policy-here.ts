// The policy that the gate would apply in a folder, also in one that has been moved since a kernel last saw it.
import { existsSync } from "node:fs";
import { rootsWithPolicy } from "../kernel/project-policy.ts";
import type { Homes } from "../platform/home.ts";
import { mainRootOf } from "../platform/project.ts";
import { formerRootOf, lookalikeOf, readRecord } from "../platform/project-identity.ts";
import { stateDirOf } from "../platform/project-state.ts";
import { type Policy, PolicyFiles } from "../settings/policy.ts";

/** Writes nothing, so it cannot follow a move as the kernel does. */
export function policyHere(homes: Homes, root: string): Policy {
  const { home, vantaHome } = homes;
  const files = new PolicyFiles(homes);
  const project = mainRootOf(root);
  const formerRoot = formerRootOf(vantaHome, project);
  if (formerRoot !== undefined) {
    const policy = files.policyOf(root, formerRoot);
    const renamed = `this project was moved here from ${formerRoot}; its trust and its rules on paths count here once vanta project, or an agent, has run`;
    return { ...policy, notice: [policy.notice, renamed].filter(Boolean).join("; ") };
  }
  const policy = files.policyOf(root, project);
  const maybeMovedFrom = existsSync(stateDirOf(vantaHome, project))
    ? readRecord(vantaHome, project).maybeMovedFrom
    : lookalikeOf(vantaHome, project, rootsWithPolicy({ home, permissions: { files } }));
  if (maybeMovedFrom === undefined) return policy;
  const halted = `this may be the project that was in ${maybeMovedFrom}; say which with vanta project same, or vanta project new`;
  return { ...policy, halted };
}
