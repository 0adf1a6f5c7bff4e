// Stage 4. What cannot be taken back asks.
import { BULK_DELETION } from "./deletion.ts";
import { BRANCH_DELETING_PUSH, LEASED_PUSH, NAMED_DISCARD, PLAIN_PUSH, REWRITE } from "./git.ts";
import { type PolicyRule, whenChanged, whenDeleted, whenIt } from "./rule.ts";

const GIT_RECORDS = /\/\.git(?:$|\/(?:HEAD|index|packed-refs|objects|refs|logs)(?:\/|$))/i;

export const REVERSIBILITY = {
  push: {
    summary: "Pushing to a remote",
    answeredBy: "any-rule",
    routine: true,
    cases: [...PLAIN_PUSH, whenIt("change remote-branch")],
  },
  "push-with-lease": {
    summary: "Rewriting a remote branch, with a lease",
    answeredBy: "rule-naming-the-option",
    weight: "grave",
    routine: true,
    cases: LEASED_PUSH,
  },
  "push-delete": {
    summary: "Deleting a remote branch",
    answeredBy: "rule-naming-the-option",
    weight: "grave",
    cases: BRANCH_DELETING_PUSH,
  },
  publish: {
    summary: "Publishing or releasing",
    answeredBy: "any-rule",
    weight: "grave",
    routine: true,
    cases: [whenIt("change registry")],
  },
  deploy: {
    summary: "Deploying",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [whenIt("change deployment")],
  },
  migrate: {
    summary: "Applying or resetting migrations",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [whenIt("change schema")],
  },
  "cloud-change": {
    summary: "Changing cloud or cluster resources",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [whenIt("change cloud")],
  },
  "database-write": {
    summary: "Writing to a database",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [whenIt("change database"), whenIt("destroy database", ({ disposable }) => disposable)],
  },
  "forge-write": {
    summary: "Posting or merging on a forge, such as GitHub",
    answeredBy: "any-rule",
    routine: true,
    cases: [whenIt("change forge")],
  },
  "bulk-delete": {
    summary: "Deleting a folder or many files that no build makes again",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [
      whenIt("destroy files"),
      ...BULK_DELETION,
      whenDeleted(
        ({ effect, tree }, { scope }) => effect.how === "move" && tree !== undefined && scope.vital(tree),
        ({ does, tree = "" }, { scope }) => `${does}, ${scope.vital(tree)}`,
      ),
    ],
  },
  "history-rewrite": {
    summary: "Rewriting the repository's history",
    answeredBy: "any-rule",
    routine: true,
    cases: [
      ...REWRITE,
      whenIt("change history"),
      whenChanged(
        ({ target, path }, { scope }) =>
          target && GIT_RECORDS.test(path) && !path.endsWith(".lock") && !scope.isTemp(path),
        ({ does }) => `${does}, one of git's own records`,
      ),
    ],
  },
  "discard-work": {
    summary: "Discarding changes, a stash or a branch",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [...NAMED_DISCARD, whenIt("change work")],
  },
  prune: {
    summary: "Pruning containers or volumes",
    answeredBy: "any-rule",
    cases: [whenIt("change containers")],
  },
  "risky-verb": {
    summary: "An unknown program that is told to delete, deploy, install or the like",
    answeredBy: "any-rule",
    cases: [whenIt("change unknown")],
  },
} satisfies Record<string, PolicyRule>;
