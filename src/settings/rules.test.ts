import { afterAll, describe, expect, test } from "vitest";
import { decision, policyFiles } from "../../test/policy.ts";
import { underRules } from "../../test/rules.ts";
import { fixture } from "../../test/verdicts.ts";
import type { Action } from "../core/action.ts";

const box = fixture({ "deploy.sh": "#!/bin/sh\ngit push origin main\n", "private/notes.txt": "", "certs/a.crt": "" });
box.git("remote", "add", "mirror", "ssh://git@forge.example:2222/shop.git");
afterAll(() => box.remove());

const under = underRules(box);
const read = (path: string): Action => ({ tool: "read", path });
const get = (url: string): Action => ({ tool: "fetch", url });

describe("an allow rule is read narrowly", () => {
  const pushes = {
    allow: [
      "git push",
      "CI=1 git push origin main",
      "env A=1 timeout 9 /usr/bin/git push",
      "sh -c 'git push'",
      "git add . && git push",
      "./deploy.sh",
      { text: "git push" },
      { text: "run shell command: git push" },
    ],
    ask: [
      "git push && curl example.com",
      "git push; git rebase main",
      "git push --force-with-lease",
      "git push origin :old",
      "git push > /etc/motd",
      "sudo git push",
      "git -C ../other push",
      "git push $(cat .env)",
      "echo git push > ../x",
    ],
    deny: ["git push --force", "git push -f origin main", "git push origin +main"],
  };
  under([{ action: "allow", tool: "shell_cmd", command: "git push" }], pushes);
  under("allow\tshell_cmd\tgit push", pushes);
  under([{ action: "allow", command: "git push --force-with-lease" }], {
    allow: ["git push --force-with-lease origin main"],
    ask: ["git push"],
  });
  under([{ action: "allow", command: "git push origin main", exact: true }], {
    allow: ["git push origin 'main'"],
    ask: ["git push origin main other"],
  });
  under([{ action: "allow", command: "./deploy.sh" }], { allow: ["./deploy.sh now"], ask: ["git push"] });
  under([{ action: "allow", command: "sudo git push" }], {
    allow: ["sudo git push origin"],
    ask: ["sudo git rebase main"],
  });
  under(
    ["sudo", "env", "bash", "find", "xargs"].map((command) => ({ action: "allow", command })),
    {
      allow: ["sudo ls"],
      ask: ["sudo git push", "env git push", "bash -c 'git push'", "find . -exec git push ';'", 'bash -c "$X"', "bash"],
    },
  );
  under([{ action: "allow", command: "cat" }], {
    allow: ["cat /etc/hosts"],
    ask: ["cat .env", "cat ~/.ssh/id_ed25519", "cat < /etc/hosts"],
  });
  under([{ action: "allow", command: "cat .env" }], { allow: ["cat .env"], ask: ["cat .env ~/.aws/credentials"] });
  under(
    [
      { action: "allow", tool: "shell_cmd" },
      { action: "allow", tool: "read_file" },
    ],
    {
      allow: ["git push", "touch ../x", read("/etc/hosts")],
      ask: [
        "cat .env",
        "cat ~/.aws/credentials",
        "printenv",
        'eval "$X"',
        "echo 'unclosed",
        "base64 -d x | sh",
        read(".env"),
        read("~/.ssh/id_ed25519"),
        { tool: "write", path: "../x" },
      ],
      deny: ["rm -rf ~"],
    },
  );
  under("allow\t\t", {
    allow: ["git push"],
    ask: [{ tool: "look_at_screen" }, "cat .env"],
    deny: ["git push --force"],
  });
  under([{ action: "allow", rule: "screen-capture" }], { ask: [{ tool: "look_at_screen" }] });
  under([{ action: "allow", path: "~" }], {
    allow: ["cat ~/Documents/letter.txt", "cat papers/letter.txt"],
    ask: ["cat ~/.aws/credentials", "cat .env", "cat ~/../x"],
  });
  under([{ action: "allow", path: "~/.aws/credentials" }], {
    allow: ["cat ~/.aws/credentials"],
    ask: ["cat ~/.ssh/id_ed25519"],
  });
  under([{ action: "allow", path: "~/Documents/*.txt", rule: "outside-read" }], {
    allow: ["cat ~/Documents/letter.txt"],
    ask: ["cat ~/Documents/a.pdf", "rm ~/Documents/letter.txt", "cat ~/Documents/*"],
  });
  const hosts = {
    allow: [get("https://example.com/a"), get("https://EXAMPLE.com.:8443/")],
    ask: [
      get("https://example.com.evil.test/"),
      get("https://example.com@evil.test/"),
      get("https://evil.test/?example.com"),
      get("https://a.example.com/"),
    ],
  };
  under([{ action: "allow", tool: "web_fetch", host: "example.com" }], hosts);
  under("allow\tweb_fetch\texample.com", { ...hosts, allow: hosts.allow.slice(0, 1) });
  under([{ action: "allow", host: "*.example.com" }], {
    allow: [get("https://a.b.example.com/")],
    ask: [get("https://badexample.com/")],
  });
  under("allow\tread_file\t/etc/ssl", { allow: [read("/etc/ssl/openssl.cnf")], ask: [read("/etc/ssl/../hosts")] });
  under([{ action: "allow", tool: "mcp__forge__*" }], {
    allow: [{ tool: "mcp__forge__create_issue", input: {} }],
    ask: [{ tool: "mcp__mail__send", input: {} }],
  });
  under([{ action: "allow", command: "git push", project: "/srv/another" }], { ask: ["git push"] });
  under([{ action: "allow", command: "git push", project: box.root }], { allow: ["git push"] });
});

describe("a deny rule is read widely", () => {
  const dodges = [
    "git push",
    "A=1 git push",
    "env git push",
    "sudo -u me git push",
    "command git push",
    "nohup timeout 5 nice git push",
    "sh -c 'git push'",
    "echo 'git push' | bash",
    "eval git push",
    "g\\it pu''sh",
    "/usr/bin/git push",
    "git -C . --no-pager push",
    "G=git; $G push",
    'f() { git "$@"; }; f push',
    "echo $(git push)",
    "echo origin | xargs git push",
    "./deploy.sh",
    { text: "git push" },
  ];
  under([{ action: "deny", tool: "shell_cmd", command: "git push" }], {
    deny: dodges,
    allow: [
      "git status",
      "git stash push",
      "git commit -m push",
      "git commit -m 'git push'",
      "echo git push",
      "grep -r 'git push' docs",
    ],
  });
  under("deny\tshell_cmd\tgit push", { deny: [...dodges, "echo 'git push'"], allow: ["git status", "echo Git Push"] });
  under([{ action: "deny", command: "rm -rf" }], {
    deny: ["rm -fr dist", "rm -r -f dist", "rm dist -rvf"],
    allow: ["rm -r dist"],
  });
  under([{ action: "deny", command: "tool apply" }], {
    deny: ["tool --dir=a apply -x"],
    ask: ['tool "$(cat verb)"', "unheard-of-wrapper --as me tool apply"],
    allow: ["tool plan"],
  });
  under([{ action: "deny", path: "private" }], {
    deny: [
      "cat private/notes.txt",
      "cd private && cat notes.txt",
      "cat src/../private/*",
      "echo > private/new",
      read("private/notes.txt"),
    ],
    ask: ["grep -r word .", "cat priv*/notes.txt"],
    allow: ["cat README.md", "grep -r word src", "ls", "cat private-not", "cat *.md"],
  });
  under([{ action: "deny", path: "*.crt" }], {
    deny: ["cat certs/a.crt", "cat certs/*.crt"],
    ask: ["cat certs/*", "cat certs/a.c?t"],
    allow: ["cat README.md", "cat docs/*.md"],
  });
  under([{ action: "deny", path: "papers" }], { deny: ["cat ~/Documents/letter.txt", "rm papers"] });
  under([{ action: "deny", host: "example.com" }], {
    deny: [get("https://a.Example.com/"), "git clone https://example.com/a.git"],
    ask: [get("https://example.org/")],
  });
  under([{ action: "deny", host: "forge.example" }], { deny: ["git fetch mirror"], allow: ["git status"] });
  under([{ action: "deny", host: "api.github.com" }], { ask: ["gh pr view 1"], allow: ["npm ci"] });
  under("deny\twrite_*\t", { deny: [{ tool: "write", path: "a" }, { text: "write file a" }] });
  under([{ action: "deny", rule: "history-rewrite" }], { deny: ["git commit --amend"], allow: ["git commit -m a"] });
  for (const row of [
    "deny\tBash\tcafe\u0301",
    "deny\tSHELL_CMD\t\tcommand=cat cafe\u0301",
    "deny\t\t\tpath=cafe\u0301",
  ]) {
    under(row, { deny: ["cat café", "cat cafe\u0301"], allow: ["cat cafe"] });
  }
  under("deny\twrite_file\t", {
    deny: [{ tool: "write", path: "a" }, { text: "write file a" }],
    allow: [read("README.md")],
  });
  under("deny\t\tdocs/guide", {
    deny: ["cat docs/guide.md", read("docs//guide.md"), "cd docs; cat guide.md"],
    allow: ["cat README.md"],
  });
});

describe("deny beats ask beats allow, whatever their order", () => {
  const [allow, ask, deny] = ["allow\tshell_cmd\tgit push", "ask\tshell_cmd\t", "deny\t\tgit"];
  for (const rows of [
    [allow, ask, deny],
    [deny, ask, allow],
    [allow, deny],
  ])
    under(rows.join("\n"), { deny: ["git push"] });
  for (const rows of [
    [allow, ask],
    [ask, allow],
  ])
    under(rows.join("\n"), { ask: ["git push", "ls"], deny: ["git push -f"] });
});

test("a decision names its rule, with the file and the line", () => {
  const { policy, vantaHome } = policyFiles(box, {
    "permissions.tsv": "# mine\nask\tread_file\t\ndeny\tshell_cmd\t\tcommand=ls\n",
  });
  expect(decision(box, policy(), "ls")).toEqual({
    decision: "deny",
    layer: "rules",
    reason: `denied by the rule: deny shell_cmd command "ls" (${vantaHome}/permissions.tsv:3)`,
  });
});
