// The cases of the policy's rules that are about git.
import type { PushEffect } from "../git.ts";
import { type Case, when } from "./rule.ts";

const whenPush = (manner: PushEffect["manner"], reason: (what: string) => string): Case[] => [
  when(
    "git",
    (effect) => effect.manner === manner,
    ({ what }) => reason(what),
  ),
];

export const FORCED_PUSH = whenPush(
  "force",
  (what) => `force-pushes ${what}, over whatever is there; use --force-with-lease`,
);
export const PLAIN_PUSH = whenPush("plain", (what) => `pushes ${what}`);
export const LEASED_PUSH = whenPush("lease", (what) => `rewrites ${what.replace(" to ", " on ")}`);
export const BRANCH_DELETING_PUSH = whenPush(
  "delete",
  (what) => `deletes ${what.replace(" to ", " on ").replace(/(?<=^| ):/g, "")}`,
);
export const WHOLESALE_DISCARD: Case[] = [];
export const NAMED_DISCARD: Case[] = [];
export const REWRITE: Case[] = [];
export const SKIPPED_HOOKS: Case[] = [];
export const OTHER_WORK_TREE: Case[] = [];
