// Tables of actions and what some rules make of them.
import { describe, expect, test } from "vitest";
import type { Action } from "../src/core/action.ts";
import type { Rule } from "../src/core/permissions/shapes.ts";
import { decision, policyFiles } from "./policy.ts";
import type { Scratch } from "./scratch.ts";

type Rows = Partial<Record<"allow" | "ask" | "deny", (Action | string)[]>>;

/** Gives the function that tests actions under some rules. A text is the content of `permissions.tsv`. */
export const underRules = (box: Scratch) => (rules: Rule[] | string, rows: Rows) => {
  describe(JSON.stringify(rules), () => {
    const policy = policyFiles(
      box,
      typeof rules === "string" ? { "permissions.tsv": rules } : { "settings.json": { rules } },
    ).policy();
    const cases = Object.entries(rows).flatMap(([expected, actions]) =>
      actions.map((action) => [action, expected] as const),
    );
    test.each(cases)("%j is %s", (action, expected) => {
      expect(policy.problems).toEqual([]);
      expect(decision(box, policy, action).decision).toBe(expected);
    });
  });
};
