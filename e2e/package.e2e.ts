// The committed code, as its users get it: from a fresh clone, a tarball and a git URL.
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { checkout, run, scratch, writeTree } from "../test/scratch.ts";

const box = scratch();
const clone = join(box.base, "clone");
/** npm keeps this machine's environment, which tells it how to reach its registry. */
async function npm(cwd: string, ...args: string[]) {
  const { code, stdout, stderr } = await run("npm", args, { cwd });
  expect(code, stderr).toBe(0);
  return stdout;
}

// Each test installs every dependency, or builds, or both.
vi.setConfig({ testTimeout: 900_000 });

beforeAll(() => {
  execFileSync("git", ["clone", "-q", checkout, clone]);
});
afterAll(() => box.remove());

async function expectToWork(prefix: string) {
  const vanta = (...args: string[]) => run(join(prefix, "bin/vanta"), args, { cwd: box.root, env: box.env });
  expect(await vanta("assess", "git push origin main")).toMatchObject({ code: 3, stderr: "" });
  expect((await vanta("assess", `python3 -c "import shutil; shutil.rmtree('/')"`)).code).toBe(2);
  const { url } = JSON.parse((await vanta("status")).stdout);
  expect(await (await fetch(url)).text()).toContain("<script");
  expect(await vanta("exec", "--", "cat", "README.md")).toMatchObject({ code: 0, stdout: "# Project\n" });
  await vanta("stop");
}

test("npm start alone installs, builds and runs", async () => {
  expect(JSON.parse(await npm(clone, "start", "--silent", "--", "assess", "--json", "ls")).risk).toBe("allow");
});

test("the tarball gives a command and a typed library", async () => {
  await npm(clone, "pack", "--pack-destination", box.base);
  const tarball = join(box.base, readdirSync(box.base).find((name) => name.endsWith(".tgz")) ?? "");
  execFileSync(join(checkout, "node_modules/.bin/publint"), ["--strict", tarball]);
  const prefix = join(box.base, "from tarball é");
  await npm(box.base, "install", "--global", "--prefix", prefix, tarball);
  await expectToWork(prefix);

  const app = join(box.base, "app");
  writeTree(app, {
    "package.json": '{"type": "module"}',
    "main.ts": `import { assess, connect, type Risk } from "vanta";
      const risk: Risk = assess({ command: "git push --force" }).risk;
      // @ts-expect-error: the types are real, not "any"
      const wrong: number = risk;
      const client = await connect();
      console.log(risk, (await client.gate({ tool: "read", path: "main.ts" })).decision);
      client.close();`,
  });
  await npm(app, "install", tarball);
  const types = ["--types", "node", "--typeRoots", join(checkout, "node_modules/@types")];
  const tsc = await run(
    join(checkout, "node_modules/.bin/tsc"),
    ["--strict", "--module", "nodenext", ...types, "main.ts"],
    { cwd: app },
  );
  expect(tsc).toMatchObject({ code: 0, stdout: "" });
  expect((await run(process.execPath, ["main.js"], { cwd: app, env: box.env })).stdout).toBe("block allow\n");
});

test("it installs from a git URL", async () => {
  const prefix = join(box.base, "from-git");
  await npm(box.base, "install", "--global", "--install-links", "--prefix", prefix, `git+file://${clone}`);
  await expectToWork(prefix);
});
