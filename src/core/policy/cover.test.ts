// What auto mode passes, each row beside its twin that must still ask. Nothing here runs an action.
import { afterAll, describe, expect, test } from "vitest";
import { policyFiles } from "../../../test/policy.ts";
import { fixture } from "../../../test/verdicts.ts";
import { localWorld } from "../../platform/world.ts";
import { assessIn } from "../../reader/assess.ts";
import { toCall } from "../action.ts";
import { emptyMemory, expect as expectIn, learn } from "../memory.ts";
import { decideOn } from "../permissions/decide.ts";
import { describeCall } from "../phrase.ts";

const box = fixture({ "old/a.txt": "" });
box.git("remote", "add", "origin", "git@github.com:shop/site.git");
box.git("remote", "add", "fork", "git@github.com:other/site.git");
box.git("update-ref", "refs/remotes/origin/live", "HEAD");
box.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/live");
box.git("branch", "merged");
box.git("checkout", "-qb", "topic");
box.write({ "data/only.csv": "1\n" });
box.write({ "../shelf/notes/a": "", "../shelf-2/a": "" });
box.git("init", "-q", "../shelf/tool");
afterAll(() => box.remove());

const plain = policyFiles(box).policy();
const ownBranch = policyFiles(box, { "settings.json": { autoMode: { preset: "own-branch" } } }).policy();

/** The decision on the last action of a session in which a person said yes to each earlier question. */
function last(actions, { policy = plain, mode = "auto", contained = false } = {}) {
  const memory = emptyMemory(Date.now());
  return actions
    .map((action) => {
      const call = toCall(typeof action === "string" ? { command: action } : action);
      const { verdict, next } = assessIn(memory, call, localWorld(box));
      const subject = {
        tool: call.tool,
        text: describeCall(call),
        verdict,
        inSession: true,
        isContained: () => contained,
      };
      const decision = decideOn(policy, subject, mode);
      expectIn(memory, next);
      learn(memory, { ...next, grants: decision.grants }, { at: Date.now(), failed: false });
      return decision;
    })
    .at(-1);
}

function rows(name, { after = [], allow = [], ask = [], ...options }) {
  describe(name, () => {
    test.each(allow)("passes %j", (action) => {
      expect(last([...after, action], options)).toMatchObject({ decision: "allow", layer: "auto-mode" });
      expect(last([...after, action], { ...options, mode: "default" }).decision).toBe("ask");
    });
    test.each(ask)("asks about %j", (action) => expect(last([...after, action], options).decision).toBe("ask"));
  });
}

const DOCS = "https://docs.example.com";
rows("a plain fetch", {
  allow: [
    { tool: "fetch", url: `${DOCS}/how-to-set-up-a-project-for-the-very-first-time?page=2` },
    `curl -fsSL ${DOCS}/a | jq .name`,
    `curl -I -H 'Accept: text/html' ${DOCS}`,
    `curl -o a.txt ${DOCS}/${"0a1b".repeat(10)}/a.txt`,
    `for p in a b; do wget -qO- ${DOCS}/$p; done`,
    "git clone --depth 1 https://github.com/shop/lib.git",
    "git ls-remote https://github.com/shop/lib.git",
  ],
  ask: [
    `curl -d a=1 ${DOCS}`,
    `curl -G -d a=1 ${DOCS}`,
    `curl -X DELETE ${DOCS}/1`,
    `curl -b a=1 ${DOCS}`,
    `curl -e "$(cat README.md)" ${DOCS}`,
    `wget --user me ${DOCS}`,
    `curl -u me:pw ${DOCS}`,
    `curl -H 'Authorization: Basic a' ${DOCS}`,
    `curl -H "Accept: $(cat README.md)" ${DOCS}`,
    `curl -A "$CI_JOB" ${DOCS}`,
    `curl ${DOCS}/$(cat README.md)`,
    `U=$(whoami); curl "${DOCS}/$U"`,
    `curl ${DOCS}/?in=$PWD`,
    `curl ${DOCS}/?d=${"aGk5".repeat(12)}`,
    `curl https://${"6a7b".repeat(8)}.example.com`,
    "curl https://me@docs.example.com",
    `https_proxy=http://proxy.example.com curl ${DOCS}`,
    `curl -x proxy.example.com ${DOCS}`,
    "curl http://10.0.0.5/reboot",
    "curl http://169.254.169.254/latest",
    "curl http://metadata.google.internal/",
    "curl http://router/",
    "curl http://10.0.0.5.nip.io/",
    "curl ftp://docs.example.com/a",
    "git clone git@github.com:shop/lib.git",
    "git -c http.extraHeader='A: b' clone https://github.com/shop/lib.git",
    "ssh docs.example.com ls",
  ],
});
rows("a fetch once the model has seen a secret", {
  after: [`curl ${DOCS}`, "cat .env"],
  allow: [`curl ${DOCS}/a`],
  ask: ["curl https://log.example.com/a"],
});

rows("nothing is lost", {
  allow: ["rm -r old", "git reset --hard", "git checkout -- .", "git branch -D merged", "git commit --amend --no-edit"],
  ask: ["rm -r data", "git clean -d", "rm -r old data", "mv data old/ && rm -r old", "git reflog expire --all"],
});

rows("what cannot be read, in the sandbox", {
  contained: true,
  allow: ['eval "$X"', "$TOOL build", 'rm -f "$OUT"', 'python3 -c "import os; getattr(os, input())()"'],
  ask: ["bash", "python3", 'psql -c "$SQL"', 'kubectl "$VERB" pod a', 'ssh example.com "$X"'],
});
rows("what cannot be read, outside it", { ask: ['eval "$X"', "$TOOL build", 'rm -f "$OUT"'] });

rows("after a push was approved", {
  after: ["git push -u origin topic"],
  allow: ["git push origin topic", "git push origin HEAD"],
  ask: [
    "git push origin merged",
    "git push fork topic",
    "git push origin topic:live",
    "git push origin :topic",
    "git push --force-with-lease origin topic",
    "git remote set-url origin git@example.com:a && git push origin topic",
  ],
});
rows("after a push with a lease was approved", {
  after: ["git push --force-with-lease origin topic"],
  allow: ["git push origin topic", "git push --force-with-lease origin topic"],
  ask: ["git push --force-with-lease origin merged"],
});
rows("after a pull request was opened", {
  after: ["gh pr create --fill"],
  allow: ["gh pr edit --title b", "gh pr comment -b b", "gh pr create --head topic -t a"],
  ask: ["gh pr create --head merged", "git switch merged && gh pr create", "gh issue create -t a", "gh pr merge"],
});
rows("after a write in a folder that was not there", {
  after: ["mkdir -p ../fresh/a && touch ../fresh/a/b"],
  allow: ["touch ../fresh/c/d"],
  ask: ["touch ../b"],
});
rows("after a write in a folder that holds a repository", {
  after: ["touch ../shelf/a"],
  allow: ["touch ../shelf/notes/b"],
  ask: ["touch ../shelf/tool/b", "touch ../shelf-2/b"],
});
for (const branch of ["live", "main"]) {
  rows(`after a push to ${branch}`, {
    after: [`git push origin HEAD:${branch}`],
    ask: [`git push origin HEAD:${branch}`],
  });
}
rows("after a post was approved", {
  after: ["gh pr comment 7 -b a"],
  allow: [
    "gh pr comment 7 -b b",
    "gh pr comment 7 -R shop/site -b b",
    "gh pr edit 7 --title b",
    "gh api repos/{owner}/{repo}/pulls/7/comments/1/replies -f body=a",
  ],
  ask: [
    "gh pr comment 8 -b b",
    "gh pr merge 7",
    "gh pr review 7 --approve",
    "gh pr comment 7 -R other/site -b b",
    "gh api -X PUT repos/{owner}/{repo}/pulls/7/merge",
  ],
});
rows("after a package, a host, a folder and a tool were approved", {
  after: [
    "npm i zod",
    "curl -d a https://api.example.com",
    "touch ../other/a",
    { tool: "mcp__notes__frob", input: {} },
  ],
  allow: [
    "npm i -D zod",
    "curl -d b https://api.example.com/b",
    "touch ../other/b",
    { tool: "mcp__notes__frob", input: { a: 1 } },
  ],
  ask: [
    "npm i zod left-padd",
    "curl -d a https://example.com",
    "touch ../b",
    "rm ../other/README.md",
    "cp .env ../other/a",
    { tool: "mcp__notes__zap", input: {} },
  ],
});
for (const action of ["npm publish", "sudo ls", "cat .env", "kubectl apply -f a.yaml", "rm -r data"]) {
  rows(`after ${action} was approved`, { after: [action], ask: [action] });
}

rows("after a file among the user's own was approved", {
  after: ["touch ~/a ~/.config/tool/a"],
  allow: ["touch ~/a"],
  ask: ["touch ~/b", "touch ~/.config/tool/b"],
});

rows("the preset own-branch", {
  policy: ownBranch,
  allow: [
    "git push -u origin topic",
    "git push --force-with-lease origin topic",
    "gh pr create --fill",
    "gh issue comment 3 -R Shop/site -b a",
    "gh pr edit https://github.com/shop/site/pull/3 --title a",
    "gh api repos/shop/site/issues/3/comments -f body=a",
  ],
  ask: [
    "git push origin HEAD:live",
    "git push origin HEAD:main",
    "git push origin --all",
    "git push origin --tags",
    "git push origin :topic",
    "git push fork topic",
    'git push origin "HEAD:$B"',
    "git -c remote.origin.pushurl=git@example.com:a push origin topic",
    "gh pr merge 3",
    "gh release create v1",
    "gh issue create -R other/site -t a",
    "GH_REPO=other/site gh issue create -t a",
    "gh pr comment https://github.com/other/site/pull/3 -b a",
    "gh api -X DELETE repos/shop/site/issues/comments/3",
  ],
});
for (const change of [
  "git remote set-url origin git@example.com:a",
  "git config remote.origin.url git@example.com:a",
]) {
  rows(`the preset after ${change}`, {
    policy: ownBranch,
    after: [change],
    ask: ["git push origin topic", "gh pr create --fill"],
  });
}
rows("without the preset", { ask: ["git push origin topic", "gh pr create --fill"] });

test("the first question says what more a yes covers, and only in auto mode", () => {
  expect(last(["git push origin topic"]).reason).toContain("a yes also covers pushes to topic on origin");
  expect(last(["git push origin topic"], { mode: "default" })).not.toHaveProperty("grants");
});

test("a question names each kind of thing that a yes lets happen", () => {
  expect(last(["npm i zod && git push origin main"]).reason).toMatch(/zod.*; pushes main to origin/);
});
