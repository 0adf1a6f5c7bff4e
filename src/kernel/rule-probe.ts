// Finds allow rules that can never act, by judging the very action that each spells.
import type { ToolCall } from "../core/action.ts";
import { neverActs } from "../core/permissions/faults.ts";
import { holdsIn } from "../core/permissions/operator-policy.ts";
import type { AutoRule, Rule } from "../core/permissions/shapes.ts";
import { describeFault, type Policy } from "../settings/policy.ts";
import type { Assessor } from "./assessor.ts";
import type { Checkout } from "./project.ts";

function callOf({ tool = "shell_cmd", command, pattern, path }: Rule | AutoRule): ToolCall | undefined {
  const text = (command ?? pattern)?.replace(/[ :]\*\s*$/, "");
  if (tool === "shell_cmd")
    return text === undefined || text.includes("*") ? undefined : { tool, input: { command: text } };
  if (tool === "look_at_screen") return { tool, input: {} };
  return /^(?:write|edit|delete)_file$/.test(tool) && path ? { tool, input: { path } } : undefined;
}

export async function whyUseless(
  assessor: Assessor,
  checkout: Checkout,
  rule: Rule | AutoRule,
): Promise<string | undefined> {
  const call = rule.action === "allow" ? callOf(rule) : undefined;
  if (!call) return undefined;
  const { verdict } = await assessor.assessIn(undefined, checkout, call, JSON.stringify(call).length);
  return neverActs(rule, verdict);
}

const found = new WeakMap<Policy, Promise<string[]>>();

/** A note for each such rule that was written into a file. */
export function uselessRules(assessor: Assessor, checkout: Checkout, policy: Policy): Promise<string[]> {
  const find = async (): Promise<string[]> => {
    const notes: string[] = [];
    for (const rule of [...policy.rules, ...policy.autoRules].filter((each) => holdsIn(each, policy.scope))) {
      const fault = await whyUseless(assessor, checkout, rule);
      if (fault) notes.push(describeFault(rule, fault));
      // There may be thousands, and agents' calls must not wait for them.
      await new Promise(setImmediate);
    }
    return notes;
  };
  const notes = found.get(policy) ?? find();
  found.set(policy, notes);
  return notes;
}
