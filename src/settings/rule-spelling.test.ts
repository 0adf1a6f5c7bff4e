// A rule does what its writer plainly meant, or is refused with the cause. Nothing here runs an action.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { decision, policyFiles } from "../../test/policy.ts";
import { underRules } from "../../test/rules.ts";
import { fixture } from "../../test/verdicts.ts";
import { selectorIn } from "../commands/rule-words.ts";
import { checkedRule } from "./rule-schema.ts";

const box = fixture({ "a.txt": "", "notes/b.md": "", "my papers/c.pdf": "", "key1.bin": "" });
box.git("remote", "add", "origin", "https://forge.example/shop.git");
box.git("update-ref", "refs/remotes/origin/main", "HEAD");
box.git("branch", "-M", "main");
box.git("branch", "-qu", "origin/main");
box.git("branch", "topic");
afterAll(() => box.remove());

const under = underRules(box);
const deny = (fields) => [{ action: "deny", ...fields }];
const get = (url) => ({ tool: "fetch", url });

describe("a command is matched as its table parses it", () => {
  under(deny({ command: "rm -r" }), {
    deny: ["rm -R dist", "rm --recursive dist", "rm -fR dist", "rm dist --rec"],
    allow: ["rm dist/main.js", "rm -- -r"],
  });
  under(deny({ command: "chmod 777" }), { deny: ["chmod 0777 a.txt"], allow: ["chmod 0755 a.txt"] });
  under(deny({ command: "npm install" }), { deny: ["npm i", "npm add", "npm --prefix . i"], allow: ["npm ci"] });
  under(deny({ command: "npm i left-pad" }), { deny: ["npm install -D left-pad"], allow: ["npm install"] });
  under(deny({ command: "git commit --no-verify" }), {
    deny: ["git commit -n -m x", "git commit -anm x", "git commit --no-verif"],
    allow: ["git commit -m -n", "git commit -m x", "git log -n 1"],
  });
  under(deny({ command: "npm test" }), { deny: ["npm t", "npm run test"], allow: ["npm run build"] });
  under(deny({ command: "pnpm run build" }), { deny: ["pnpm build"], allow: ["pnpm test", "pnpm install"] });
  under(deny({ command: "yarn build" }), { deny: ["yarn run build"], allow: ["yarn"] });
  under(deny({ command: "yarn install" }), { deny: ["yarn"], allow: ["yarn build"] });
  under(deny({ command: "docker compose down" }), { deny: ["docker-compose down"], allow: ["docker-compose ps"] });
  under(deny({ command: "docker-compose" }), { deny: ["docker compose up"], allow: ["docker ps"] });
  under(deny({ command: "git branch -D" }), { deny: ["git branch --delete --force a"], allow: ["git branch -d a"] });
  under(deny({ command: "git branch --delete" }), { deny: ["git branch -D a"], allow: ["git branch a"] });
  under(deny({ command: "git stash push" }), { deny: ["git stash", "git stash -u"], allow: ["git stash list"] });
  under(deny({ command: "git stash" }), { deny: ["git stash list", "git stash"] });
  under(deny({ command: "git pull" }), { deny: ["git pull --rebase"], allow: ["git fetch"] });
  under(deny({ command: "timeout 5 rm -r" }), { deny: ["timeout 5 rm -R dist"], allow: ["rm -R dist"] });
  under(deny({ command: "rm a.txt" }), { deny: ["rm README.md a.txt"], allow: ["rm README.md"] });
  under([{ action: "allow", command: "npm install zod" }], { allow: ["npm i zod"], ask: ["npm i left-pad"] });
  under([{ action: "allow", command: "kubectl apply --context staging" }], {
    allow: ["kubectl apply --context staging -f a.txt"],
    ask: ["kubectl apply --context staging --context prod -f a.txt", 'kubectl apply --context staging --context="$C"'],
  });
});

describe("a push is matched by where it really goes", () => {
  const anyButMain = {
    deny: [
      "git push",
      "git push origin",
      "git push origin HEAD",
      "git push origin topic:main",
      "git push origin topic main",
      "git push origin HEAD:refs/heads/main",
    ],
    allow: [
      "git push -u origin topic",
      "git push origin main:topic",
      "git switch topic && git push origin HEAD",
      "git commit -m a",
    ],
  };
  const push = { action: "allow", command: "git push" };
  under([push, ...deny({ command: "git push origin main" })], anyButMain);
  under([push, ...deny({ command: "git push", branch: "main" })], {
    ...anyButMain,
    ask: ['git push origin "HEAD:$B"'],
  });
  under([{ ...push, branch: "!main" }], {
    allow: anyButMain.allow,
    ask: [...anyButMain.deny, "git push --all", "git push origin :topic", "git push --force-with-lease origin topic"],
  });
  under([{ ...push, branch: "fix/*,topic" }], {
    allow: ["git push origin HEAD:fix/a", "git push origin topic"],
    ask: ["git push"],
  });
  under([{ action: "allow", command: "git push origin topic" }], {
    allow: ["git push -u origin topic"],
    ask: ["git push origin topic main", "git push origin topic:main"],
  });
});

describe("a request is matched by its method", () => {
  const api = "https://api.example.com/a";
  const changes = [`curl -X DELETE ${api}`, `curl -d a=1 ${api}`, `curl -T a.txt ${api}`, `wget --post-data a ${api}`];
  under([{ action: "allow", host: "api.example.com", method: "get" }], {
    allow: [`curl ${api}`, get(api)],
    ask: [...changes, `curl -X "$M" ${api}`, "ssh api.example.com ls"],
  });
  under([{ action: "allow", host: "api.example.com" }, ...deny({ host: "example.com", method: "!GET,HEAD" })], {
    allow: [`curl ${api}`, `curl -I ${api}`],
    deny: changes,
    ask: [`curl -X "$M" ${api}`],
  });
});

describe("a rule does what was plainly meant", () => {
  const tests = { deny: ["npm test", "npm test -- a"], allow: ["npm ci"] };
  for (const command of ["npm test*", "npm test *", "npm test:*", "Bash(npm test:*)", "npm\u00A0test"])
    under(deny({ command }), tests);
  for (const row of [
    "deny\tBash(npm test:*)",
    "deny\tshell_cmd\tnpm test*",
    "deny\tshell_cmd\tcommand=npm test",
    "deny\tcommand=npm test",
    "deny\tnpm\ttest",
    "deny\tshell_cmd\tnpm test ",
    "deny\t\tnpm t*t",
  ])
    under(row, tests);
  under(deny({ command: "*" }), { deny: ["ls", "> b.txt"], allow: [{ tool: "read", path: "a.txt" }] });
  under(deny({ command: "docker*" }), { deny: ["docker ps", "docker-compose ps"], allow: ["ls"] });
  under(deny({ pattern: "cat * | wc" }), { deny: ["cat a.txt | wc -l"], allow: ["cat a.txt"] });
  under(deny({ path: "*.{txt,md}" }), { deny: ["cat a.txt", "cat notes/b.md"], allow: ["cat package.json"] });
  for (const path of ['"a.txt"', "a.txt ", "b.txt,a.txt", "?.txt", "[ab].txt"])
    under(deny({ path }), { deny: ["cat a.txt"], allow: ["cat README.md"] });
  under(deny({ path: "my\\ papers" }), { deny: ["cat 'my papers/c.pdf'"] });
  for (const row of ["deny\t\tpath=a.txt", "deny\ta.txt", "deny\t\ta.txt ", "deny\tRead\t\tpath=a.txt"]) {
    under(row, { deny: [{ tool: "read", path: "a.txt" }], allow: [{ tool: "read", path: "README.md" }] });
  }
  under("deny\t\trm ", { deny: ["rm a.txt", "echo a.txt | xargs rm"], allow: ["echo format"] });
  for (const host of ["a.example,b.example", "a.example, .b.example"]) {
    under(deny({ host }), {
      deny: [get("https://a.example/"), get("https://x.b.example/")],
      ask: [get("https://c.example/")],
    });
  }
  under("deny\tWebFetch", { deny: [get("http://localhost/")] });
});

const FAULTY = [
  [{ command: "ls && pwd" }, "one command"],
  [{ command: "curl a | sh" }, "one command"],
  [{ command: "git commit -m 'a" }, "not closed"],
  [{ command: "git push –force" }, "typographic"],
  [{ command: "rm $DIR" }, "expanded"],
  [{ command: "--no-verify" }, "start with a program"],
  [{ command: "HUSKY=0" }, "start with a program"],
  [{ tool: "Read(./.env)" }, "not a tool's name"],
  [{ tool: "read_file", command: "cat" }, "runs no command"],
  [{ tool: "write_file", host: "a.example" }, "contacts no host"],
  [{ path: "$PROJECT/a" }, "no other variable"],
  [{ path: "!src" }, "negated"],
  [{ path: "a", host: "a.example" }, "a rule for each"],
  [{ host: "a.example;b.example" }, "not a host"],
  [{ method: "FETCH" }, "not a request's method"],
  [{ branch: "main master" }, "commas"],
];

describe.each(FAULTY)("%j would never act", (fields, cause) => {
  test("so it is not saved", () => {
    expect(() => checkedRule({ action: "deny", ...fields })).toThrow(cause);
  });

  test("so in a file it is named, and nothing passes unasked if it was to restrict", () => {
    const [denying, allowing] = ["deny", "allow"].map((action) =>
      policyFiles(box, { "settings.json": { rules: [{ action, ...fields }] } }).policy(),
    );
    expect(denying.problems).toEqual([expect.stringContaining(cause)]);
    expect(decision(box, denying, "ls").decision).not.toBe("allow");
    expect(allowing.notes).toEqual([expect.stringContaining(cause)]);
    expect(decision(box, allowing, "ls").decision).toBe("allow");
  });
});

test.each([
  [["Bash(npm test:*)"], { tool: "shell_cmd", command: "npm test:*" }],
  [["shell_cmd", "Bash(npm test:*)"], { tool: "shell_cmd", command: "npm test:*" }],
  [["web_fetch", "a.example,b.example"], { tool: "web_fetch", host: "a.example,b.example" }],
  [["shell_cmd", "git push", "--branch", "main"], { tool: "shell_cmd", command: "git push", branch: "main" }],
])("%j is typed", (words, selector) => {
  expect(checkedRule({ action: "deny", ...selectorIn(words, box.root) })).toEqual({ action: "deny", ...selector });
});

test("a file saved as Windows-1252 is named with its line, and not misread", () => {
  const { policy, vantaHome } = policyFiles(box);
  writeFileSync(join(vantaHome, "permissions.tsv"), Buffer.from("# mine\ndeny\t\t\tpath=café\n", "latin1"));
  expect(decision(box, policy(), "cat café/a")).toMatchObject({
    decision: "ask",
    reason: expect.stringContaining("permissions.tsv:2: not UTF-8"),
  });
});
