// Checks a team's examples against the policy that the team shares. No kernel is needed, and no example is run.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { parseAction, toCall } from "../core/action.ts";
import { decide } from "../core/permissions/decide.ts";
import { describeCall } from "../core/phrase.ts";
import type { Risk } from "../core/verdict.ts";
import { reviewTrust } from "../hooks/trust.ts";
import { changeTrust } from "../kernel/policy-edits.ts";
import { parseJsonc } from "../platform/config.ts";
import { VantaError } from "../platform/errors.ts";
import { readEditedText } from "../platform/files.ts";
import { findHomes, type Homes } from "../platform/home.ts";
import { mainRootOf } from "../platform/project.ts";
import { localWorld } from "../platform/world.ts";
import { assess } from "../reader/assess.ts";
import { type Policy, PolicyFiles } from "../settings/policy.ts";

const RISKS = ["allow", "ask", "block"] as const;

const actionSchema = v.pipe(
  v.unknown(),
  v.rawTransform(({ dataset: { value }, addIssue, NEVER }) => {
    const parsed = parseAction(typeof value === "string" ? { command: value } : value);
    if ("action" in parsed) return parsed.action;
    addIssue({ message: `expected a command, or an action: ${parsed.problem}` });
    return NEVER;
  }),
);
const actions = v.optional(v.array(actionSchema), []);
const examplesSchema = v.strictObject({
  mode: v.optional(v.picklist(["default", "auto"]), "default"),
  ...{ allow: actions, ask: actions, block: actions },
});

export interface ExampleResult {
  action: string;
  expected: Risk;
  got: Risk;
  reason: string;
}

export interface PolicyTest {
  results: ExampleResult[];
  /** Settings that are ignored. */
  notes: string[];
}

function textOf(file: string): string {
  const text = readEditedText(file);
  if (text === undefined) throw new VantaError("missing", `there is no file ${file}`);
  return text;
}

/** The policy of a new user who has trusted the project. No hook or plugin is run for that. */
function sharedPolicy(homes: Homes, root: string, managedFile: string | undefined): Policy {
  const files = new PolicyFiles(homes, managedFile);
  const { scope, ruleFiles, hooks } = files.policyOf(root, mainRootOf(root));
  const { grant } = reviewTrust(files.hooks, files.homes, scope.root, scope.project, ruleFiles);
  changeTrust(files, scope.project, [hooks.folder, grant]).save();
  const policy = new PolicyFiles(homes, managedFile).policyOf(root, scope.project);
  // With a broken file everything is asked, and the examples of that would pass for the wrong reason.
  if (policy.problems.length > 0) throw new VantaError("invalid", policy.problems.join("; "));
  return policy;
}

/** The caller's own rules and trust play no part, so that the result is the same for everyone. */
export function testPolicy(file: string, root: string, managedFile?: string): PolicyTest {
  const examples = parseJsonc(examplesSchema, textOf(file), file);
  if (RISKS.every((risk) => examples[risk].length === 0)) {
    throw new VantaError("invalid", `${file} has no examples under "allow", "ask" or "block"`);
  }
  if (managedFile !== undefined) textOf(managedFile);
  const homes = { home: findHomes().home, vantaHome: mkdtempSync(join(tmpdir(), "vanta-policy-")) };
  try {
    const policy = sharedPolicy(homes, root, managedFile);
    const world = localWorld({ root, ...homes });
    const results = RISKS.flatMap((expected) =>
      examples[expected].map((action): ExampleResult => {
        const call = toCall(action);
        const { decision, reason } = decide(policy, call, assess(action, world), examples.mode);
        return { action: describeCall(call), expected, got: decision === "deny" ? "block" : decision, reason };
      }),
    );
    return { results, notes: policy.notes };
  } finally {
    rmSync(homes.vantaHome, { recursive: true, force: true });
  }
}
