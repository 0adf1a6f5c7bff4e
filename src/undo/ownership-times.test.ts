// The millisecond in which one thing ends and the next begins.
import { expect, test } from "vitest";
import { ownershipOf } from "./ownership.ts";

const action = (id, at, timing) => ({ id, at, kind: "action", agent: "a", session: "s", timing });
const change = (at, rivals = undefined) => ({ path: "/p/a", before: null, after: null, claim: "named", at, rivals });

test.each([
  [1005.7, "own"],
  [1006.1, "other"],
])("a change at %d, by an action that was reported at 1005, is %s", (at, is) => {
  const step = action(1, 1000, { reported: true, sure: [1000, 1005] });
  expect(ownershipOf(change(at), step, () => undefined)).toEqual({ is });
});

test.each([
  [1000, "own"],
  [1004, "other"],
])("beside an action that ran until %d, a change dated 1000 by one that began then is %s", (endedAt, is) => {
  const rival = action(1, 990, { sure: [990, endedAt] });
  const step = action(2, 1000, { possible: [1000, 31_000], presumed: [1000, 1000] });
  expect(ownershipOf(change(1000, [{ step: 1, claim: "named" }]), step, () => rival)).toEqual({ is });
});
