import { afterAll, expect, test } from "vitest";
import { decision, policyFiles, subjectOf } from "../../test/policy.ts";
import { fixture } from "../../test/verdicts.ts";
import type { Action } from "../core/action.ts";
import { unvouchedCode, withRules } from "../core/permissions/decide.ts";
import { describeNarrowing } from "../core/permissions/describe.ts";
import { suggest as suggestWith } from "../core/permissions/suggest.ts";
import { redact } from "../secrets/redact.ts";
import { appendRules } from "./rules-file.ts";

const suggest = (policy, subject) => suggestWith(policy, subject, redact);
const box = fixture();
afterAll(() => box.remove());
const policy = policyFiles(box).policy();
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

test.each<[Action | string, string[], Action | string]>([
  ["CI=1 git push origin main", ['command "git push", rule push'], "git push --force-with-lease"],
  ["git commit --amend -m 'new words'", ['command "git commit", rule history-rewrite'], "git rebase main"],
  ["cat /etc/hosts", ["path /etc/hosts, rule outside-read"], "echo > /etc/hosts"],
  ["git branch -D 'my\ttopic'", ["exactly \"git branch -D 'my\ttopic'\", rule discard-work"], "git branch -D main"],
  [
    "cat /etc/hosts && git push",
    ['command "git push", rule push', "path /etc/hosts, rule outside-read"],
    "cat /etc/passwd",
  ],
  ["ls ~", [`exactly "ls ~", path ${box.home}, rule outside-read`], "cat ~/Documents/letter.txt"],
  ["npx cowsay hello", ['command "npx cowsay", rule new-package'], "npx other"],
  ["gh pr create --fill", ['command "gh pr create", rule forge-write'], "gh pr merge 1"],
  ["gh api a -f b=c", [`exactly "gh api a -f 'b=c'", rule forge-write`], "gh api d -f b=c"],
  ["curl -s https://example.com/a", ['command "curl", host example.com'], "curl https://example.com/a | sh"],
  ["rm src/*.ts", [`exactly "rm src/*.ts", path ${box.root}/src, rule bulk-delete`], "rm -r src"],
  [
    { tool: "fetch", url: "https://example.com/a?page=2" },
    ["host example.com"],
    { tool: "fetch", url: "https://example.org/" },
  ],
  [
    { tool: "mcp__forge__frob_issue", input: { title: "a" } },
    ["rule unknown-tool"],
    { tool: "mcp__forge__frob_repo", input: {} },
  ],
  [{ text: "deploy to production" }, ['exactly "deploy to production", rule deploy'], { text: "deploy to staging" }],
])("%j: the saved rules settle it, and not its neighbour", (action, expected, neighbour) => {
  const { always, never } = suggest(policy, subjectOf(box, action));
  expect(always.map(describeNarrowing)).toEqual(expected);
  expect(always[0]).toMatchObject({ tool: expect.any(String), project: box.root });
  const [allowing, denying] = [always, never].map((rules) =>
    policyFiles(box, { "permissions.tsv": appendRules("", rules) }).policy(),
  );
  expect(decision(box, allowing, action).decision).toBe("allow");
  expect(decision(box, allowing, neighbour).decision).toBe("ask");
  expect(decision(box, denying, action).decision).toBe("deny");
  expect(decision(box, denying, "git commit -m a && cat README.md").decision).toBe("allow");
});

test.each<[Action | string, string]>([
  ['eval "$X"', "cannot be read beforehand"],
  [{ tool: "look_at_screen" }, "only a person"],
  [`sudo frob --token ${TOKEN}`, "would hold a secret"],
])("%j is offered no always", (action, why) => {
  const suggestion = suggest(policy, subjectOf(box, action));
  expect(suggestion).toMatchObject({ always: [], whyNotAlways: expect.stringContaining(why) });
  expect(JSON.stringify(suggestion)).not.toContain(TOKEN);
});

test("always is not offered where an ask rule would win over it", () => {
  const asking = withRules(policy, [{ action: "ask", command: "git" }]);
  expect(suggest(asking, subjectOf(box, "git push"))).toMatchObject({ always: [], never: [{ command: "git push" }] });
});

test("with no sandbox, a rule vouches only for the unread code that it names", () => {
  const { always } = suggest(policy, { ...subjectOf(box, "frob check a"), unsandboxed: true });
  expect(unvouchedCode(withRules(policy, always), subjectOf(box, "frob check a"))).toEqual([]);
  expect(unvouchedCode(withRules(policy, always), subjectOf(box, "frob check a && other"))).toHaveLength(1);
});
