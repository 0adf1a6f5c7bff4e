// Tables that an administrator, the user or a project adds.

import { mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeTree } from "../../../../test/scratch.ts";
import { fixture } from "../../../../test/verdicts.ts";
import { COMMAND_ROLES, ROLES } from "../../../catalog/table.ts";
import { ACTS } from "../../../core/effect.ts";
import { localWorld } from "../../../platform/world.ts";
import { assess } from "../../assess.ts";
import { MANAGED_TABLES } from "./load.ts";

const SHIPIT = `{
  // Our own deployment tool.
  "programs": {
    "shipit": {
      "options": { "-e|--env": "text" },
      "target": { "environment": ["--env"] },
      "commands": [{ "when": "update|status" }, { "when": "teardown", "does": "destroy cloud" }, { "does": "change deployment" }],
      "examples": [["shipit go", ["change deployment"]], ["shipit update", []]],
    },
  },
}`;

function withTables(tables) {
  const place = fixture();
  onTestFinished(() => place.remove());
  const add = (files) => writeTree(join(place.vantaHome, "programs"), files);
  add(tables);
  return { ...place, add };
}

const withPrograms = (programs) => withTables({ "a.json": JSON.stringify({ programs }) });

test("a user's table takes the place of the guess, as soon as it is saved and until it is removed", () => {
  const place = withTables({});
  const risks = () => ["shipit update", "shipit go", "shipit teardown"].map((command) => place.judge(command).risk);
  expect(risks()).toEqual(["ask", "allow", "ask"]);
  place.add({ "shipit.jsonc": SHIPIT });
  expect(risks()).toEqual(["allow", "ask", "block"]);
  expect(place.judge("sh -c 'shipit -e prod go'").reason).toBe("runs shipit go (environment prod), which deploys");
  rmSync(join(place.vantaHome, "programs/shipit.jsonc"));
  expect(risks()).toEqual(["ask", "allow", "ask"]);
});

test("a user's folder of tables may be a link", () => {
  const place = withTables({});
  writeTree(place.home, { "dotfiles/shipit.json": SHIPIT });
  mkdirSync(place.vantaHome, { recursive: true });
  symlinkSync(join(place.home, "dotfiles"), join(place.vantaHome, "programs"));
  expect(place.judge("shipit go").rule).toBe("deploy");
});

test("a managed table counts besides the user's, which cannot take it back", () => {
  const place = withPrograms({ shipit: {} });
  writeTree(place.base, { "managed/shipit.json": SHIPIT });
  const world = localWorld(place);
  const moved =
    (look) =>
    (path, ...rest) =>
      look(path === "/etc/vanta" ? place.base : path.replace(MANAGED_TABLES, join(place.base, "managed")), ...rest);
  const managed = {
    ...world,
    ...Object.fromEntries(["entry", "names", "text", "changedAt"].map((name) => [name, moved(world[name])])),
  };
  expect([assess({ command: "shipit go" }, world).risk, assess({ command: "shipit go" }, managed).risk]).toEqual([
    "allow",
    "ask",
  ]);
});

test("a table may be like a built-in one, and may add to one", () => {
  const place = withPrograms({
    kubecolor: { like: "kubectl" },
    make: { effects: [{ when: "ship", does: "change deployment" }] },
  });
  expect(
    ["kubecolor get pods", "kubecolor delete ns a", "make ship", "make"].map((each) => place.judge(each).risk),
  ).toEqual(["allow", "block", "ask", "allow"]);
});

test.each([
  ["rm -rf ~", { rm: { operands: "text" } }],
  ["rm -rf ~", { "*": {} }],
  ["vanta trust --yes", { vanta: {} }],
  ["terraform destroy -auto-approve", { terraform: { commands: [{}] } }],
  ["wrap rm -rf ~", { wrap: {} }],
  ["true; rm -rf ~", { true: { effects: [{ run: ["true"] }] } }],
  ["echo 'rm -rf ~' | sh", { echo: { effects: [{ prints: "ls" }] } }],
])("%s stays a Block beside %j", (command, programs) => {
  expect(withPrograms(programs).judge(command).risk).toBe("block");
});

test("an added table does not lift a built-in one's Ask", () => {
  expect(withPrograms({ npm: {} }).judge("npm publish").risk).toBe("ask");
});

test("a server's table says what its tools do", () => {
  const tools = {
    render: { options: { "--out": "write" } },
    page: { effects: [{ when: "--urgent=true", does: "change cloud" }] },
  };
  const place = withTables({
    "a.json": JSON.stringify({
      servers: { acme: { subcommands: tools, examples: [['render {"out": "a"}', ["write a"]]] } },
    }),
  });
  const ruleOf = (tool, input) => place.judge({ tool: `mcp__acme__${tool}`, input }).rule;
  expect(ruleOf("render", { out: "a.png" })).toBe("allowed");
  expect(ruleOf("render", { out: "~/a.png" })).toBe("outside-write");
  expect(ruleOf("render", { command: "rm -rf ~" })).toBe("mass-deletion");
  expect([ruleOf("page", { urgent: false }), ruleOf("page", { urgent: true })]).toEqual(["allowed", "cloud-change"]);
  expect(ruleOf("other", {})).toBe("unknown-tool");
});

test.each([
  ['"text" },', '"text" }', "6: not valid JSON"],
  ['"text"', '"txet"', "5: programs.shipit.options"],
  ['"target"', '"targets"', "6: programs.shipit.targets is not a known key"],
  ['"destroy cloud"', '"destroy-data"', '7: programs.shipit.commands.1.does: "destroy-data" is not an effect'],
  ['"does": "destroy cloud"', '"reader": "toString"', '7: there is no reader "toString"'],
  ['"does": "destroy cloud"', '"run": ["{args}"]', "7: {args} stands for nothing"],
  ['"target": { "environment": ["--env"] }', '"like": "nothing"', '6: there is no table "nothing"'],
  ['"target": { "environment": ["--env"] }', '"subcommands": { "a": { "like": "shipit" } }', '6: "like" leads back'],
  ['["--env"]', '["@nowhere"]', '6: there is no place "@nowhere"'],
  ['"-e|--env": "text"', '"-e|--env": "text", "-e": "read"', '5: "-e" is listed twice'],
  ['"shipit update", []', '"shipit update", ["opaque"]', '8: "shipit update" has the effects [], not ["opaque"]'],
])("with %s as %s, nothing is allowed and the line is named", (good, bad, fault) => {
  const place = withTables({ "shipit.json": SHIPIT.replace(good, bad) });
  expect(place.judge("ls")).toMatchObject({
    risk: "ask",
    reason: expect.stringContaining(`programs/shipit.json:${fault}`),
  });
  expect(place.judge("rm -rf ~").risk).toBe("block");
  place.add({ "shipit.json": SHIPIT });
  expect(place.judge("ls").risk).toBe("allow");
});

test.each([
  ["too long", { "a.json": " ".repeat(2 ** 20 + 1) }, "at most 1 MiB"],
  ["a folder", { "a.json/b": "" }, "must be a plain file"],
  [
    "one of too many",
    Object.fromEntries(Array.from({ length: 201 }, (_, at) => [`${at}.json`, "{}"])),
    "limit of 200 files",
  ],
])("a file that is %s is refused", (_, files, fault) => {
  expect(withTables(files).judge("ls").reason).toContain(fault);
});

test("a project's tables are not even parsed until they are trusted", () => {
  const place = withTables({});
  place.write({ ".vanta/programs/shipit.json": SHIPIT, ".vanta/programs/broken.json": "{" });
  expect([place.judge("shipit update").risk, place.judge("ls").risk]).toEqual(["ask", "allow"]);
});

test("the manual's tables load", () => {
  const manual = readFileSync(join(import.meta.dirname, "../../../../docs/catalog.md"), "utf8");
  const tables = [...manual.matchAll(/```jsonc\n(\{\n[\s\S]*?)```/g)].map(([, text], at) => [`${at}.json`, text]);
  expect(tables.length).toBeGreaterThan(1);
  expect(withTables(Object.fromEntries(tables)).judge("ls").reason).not.toContain(".json");
});

test("the manual names every role and every effect", () => {
  const manual = readFileSync(join(import.meta.dirname, "../../../../docs/catalog.md"), "utf8");
  const rowOf = (verb) => manual.split("\n").find((line) => line.startsWith(`| \`${verb}\` | \``)) ?? "";
  const acts = Object.entries(ACTS).flatMap(([verb, objects]) =>
    objects.filter((object) => !rowOf(verb).includes(`\`${object}\``)),
  );
  const roles = [...ROLES, ...COMMAND_ROLES].filter((role) => !manual.includes(`\`${role.replace(/-tree$/, "")}\``));
  expect([...acts, ...roles]).toEqual([]);
});

test.each([
  ["kubecolor delete deploy api", "cloud-change"],
  ["k8s-color delete deploy api", "cloud-change"],
  ["kubecolor delete namespace shop", "destroy-data"],
  ["untaught delete deploy api", "destroy-data"],
  ["destroy all customer records", "destroy-data"],
])("in plain words, a taught program is a command as a built-in one is: %s", (text, rule) => {
  const place = withPrograms({ "kubecolor k8s-color": { like: "kubectl" }, destroy: {} });
  expect(place.judge({ tool: "plain_words", input: { text } }).rule).toBe(rule);
});
