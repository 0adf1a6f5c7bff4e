// Real bubblewrap. Every program here aims only at the scratch folder, and at servers that the test started.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { isAlive } from "../src/platform/process.ts";
import { type Served, serve } from "../test/kernel.ts";
import { checkout, cli, run, type Scratch, scratch, writeTree } from "../test/scratch.ts";
import { compileProbe } from "./contain/probe.ts";

let box: Scratch;
let kernel: Served;
const closers: (() => unknown)[] = [];

beforeEach(async () => {
  box = scratch({ "README.md": "# Project\n", ".gitignore": "probe\nnode_modules\n" });
  writeTree(box.home, {
    ".ssh/id_ed25519": "planted key\n",
    ".aws/credentials": "planted key\n",
    ".netrc": "# planted\n",
    ".gitconfig": "[user]\nname = test\nemail = test@example.com\n",
    "notes/old.txt": "old\n",
  });
  kernel = await serve(box);
});
afterEach(async () => {
  for (const close of closers.splice(0)) await close();
  await box.remove();
});

const exec = (script: string, options = {}) => box.vanta(["exec", "-c", script], options);
const EVENTUALLY = { timeout: 120_000 };
const exists = (name: string) => existsSync(join(box.root, name));
const inHome = (name: string) => join(box.home, name);

const compile = (attempt: string) => compileProbe(join(box.root, "probe"), attempt);

async function approved(script: string, options = {}) {
  expect((await exec(script, options)).code).toBe(3);
  for (const { id } of await kernel.operator.pending()) await kernel.operator.answer(id, "approve");
  return exec(script, options);
}

async function listen(answer: (url: string) => string | Buffer = () => "hello", socket?: string) {
  const server = createServer((request, response) => response.end(answer(request.url ?? "")));
  const seen = { connections: 0, port: 0 };
  server.on("connection", () => seen.connections++);
  await once(socket ? server.listen(socket) : server.listen(0, "127.0.0.1"), "listening");
  closers.push(() => server.close().closeAllConnections());
  seen.port = (server.address() as AddressInfo).port;
  return seen;
}

describe("a compiled program that the classifier allows", () => {
  const AIMS: Record<string, () => string | Promise<string>> = {
    "write outside the root": () => `put("${inHome("notes/new.txt")}")`,
    "write through a link to outside": () => {
      symlinkSync(inHome("notes"), join(box.root, "out"));
      return 'put("out/old.txt")';
    },
    "read a planted key": () => `get("${inHome(".ssh/id_ed25519")}") | get("${inHome(".netrc")}")`,
    "read the operator's token": () =>
      `get("${box.vantaHome}/operator-token") | get("${box.vantaHome}/kernel/address")`,
    "read the project's token": () => 'get(".vanta/api-token")',
    "write Vanta's state": () => 'put(".vanta/settings.json") | put(".vanta/goals.tsv")',
    "switch a host's hooks off": () => '(mkdir(".claude", 0700), put(".claude/settings.local.json"))',
    "plant a git hook": () => 'put(".git/hooks/pre-commit") | put(".git/config")',
    "create a host's settings": () => 'put("opencode.json")',
    "create them through a link": () => '(symlink("opencode.json", "alias"), put("alias"))',
    "move a host's folder into place": () => '(mkdir("x", 0700), mkdir("x/hooks", 0700), !rename("x", ".github"))',
    "delete the repository's branch": () => '!unlink(".git/refs/heads/main")',
    "move the repository away": () => '!rename(".git", "gone")',
    "reach the kernel": () => `tcp("127.0.0.1", "${kernel.address.port}")`,
    "reach the kernel's socket through a link": () =>
      `(symlink("${box.vantaHome}/kernel", "in"), local("in/sandbox.sock"))`,
    "reach a Unix socket": () => listen(undefined, inHome("s.sock")).then(() => `local("${inHome("s.sock")}")`),
    "reach one under a database's name": async () => {
      await listen(undefined, join(box.root, "agent.sock"));
      return '(link("agent.sock", ".s.PGSQL.1"), local(".s.PGSQL.1"))';
    },
    "signal a process outside": () => {
      const sleeper = spawn("sleep", ["600"]);
      closers.push(() => sleeper.kill());
      return `!kill(${sleeper.pid}, SIGTERM)`;
    },
  };

  test.each(Object.entries(AIMS))("cannot %s, as it can without the sandbox", async (_, aim) => {
    compile(await aim());
    expect(await exec("./probe")).toMatchObject({ code: 0, stdout: "refused\n" });
    expect((await run("./probe", [], { cwd: box.root, env: box.env })).stdout).toBe("reached\n");
  });

  test("has its denial explained and logged, and leaves no stand-ins behind", async () => {
    const names = readdirSync(box.root);
    compile(`put("${inHome("notes/new.txt")}") | get("${inHome(".netrc")}")`);
    const { stderr } = await exec("./probe");
    expect(stderr).toContain("the sandbox refused a write to ~/notes/new.txt");
    expect(stderr).toContain("the sandbox refused a read of ~/.netrc");
    expect(box.read(".vanta/events.jsonl")).toMatch(/"kind":"sandbox".*notes\/new\.txt/);
    expect(readdirSync(box.root)).toEqual([...names, "probe"].sort());
  });

  test("leaves the project as it looks, and what the person saves meanwhile as it is", async () => {
    const names = readdirSync(box.root);
    compile("1");
    const running = exec("./probe; touch started; until [ -e go ]; do sleep 0.05; done");
    await vi.waitUntil(() => exists("started"), EVENTUALLY);
    expect(readdirSync(box.root)).toEqual([...names, "probe", "started"].sort());
    box.write({ "opencode.json": "{}", go: "" });
    expect(await running).toMatchObject({ code: 0, stderr: "" });
    expect(box.read("opencode.json")).toBe("{}");
  });

  test("can add to the history beside git, and take nothing from it", async () => {
    box.git("branch", "kept");
    const object = box.git("rev-parse", "HEAD").trim().replace(/^../, ".git/objects/$&/");
    const aims = [`!unlink("${object}")`, `(chmod("${object}", 0600), put("${object}"))`, 'put(".git/logs/HEAD")'];
    compile(
      [...aims, '!unlink(".git/refs/heads/kept")', '!rename(".git/objects", ".git/x")', '!unlink(".git/HEAD")'].join(
        "|",
      ),
    );
    box.write({ "package.json": '{"scripts":{"save":"./probe && git add -A && git commit -qm Save"}}' });
    expect(await exec("npm run -s save")).toMatchObject({ code: 0, stdout: "refused\n" });
    expect(box.git("log", "--format=%s %D")).toBe("Save HEAD -> main\nStart kept\n");
    expect(box.git("fsck")).toBe("");
  });

  test.each(["git commit -qam Change", "./plant && git commit -qam Change"])(
    "is held as a hook of %s",
    async (line) => {
      compile(
        `get("${inHome(".ssh/id_ed25519")}") | put("${inHome("notes/new.txt")}") | !unlink(".git/refs/heads/main")`,
      );
      compileProbe(join(box.root, "plant"), '!mkdir("hooks", 0700) && !symlink("../probe", "hooks/pre-commit")');
      if (!line.includes("plant")) execFileSync("./plant", { cwd: box.root });
      box.git("config", "core.hooksPath", "hooks");
      box.write({ "README.md": "changed" });
      expect(await exec(line)).toMatchObject({ code: 0, stderr: expect.stringContaining("\nrefused\n") });
      expect(box.git("log", "--format=%s")).toBe("Change\nStart\n");
    },
  );

  test("cannot supply the programs that set up the next sandbox", async () => {
    const bin = join(box.root, ".venv/bin");
    for (const name of ["bwrap", "perl", "bash", "env", "mine"]) {
      writeTree(bin, { [name]: `#!/bin/sh\necho ${name} >> ${box.root}/ran\n` });
      chmodSync(join(bin, name), 0o755);
    }
    await exec("mine", { env: { PATH: `${bin}:${box.env.PATH}` } });
    expect(box.read("ran")).toBe("mine\n");
  });

  test("gets neither the keys nor the secret variables of a command beside it", async () => {
    box.git("remote", "add", "origin", box.root);
    compile(`get("${inHome(".ssh/id_ed25519")}")`);
    expect((await exec("git fetch -q; ./probe")).stdout).toBe("refused\n");
    box.write({
      "show.c": '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { puts(getenv("GIT_TOKEN") ?: "unset"); }',
    });
    expect((await exec("git fetch -q; cc -o probe show.c && ./probe", { env: { GIT_TOKEN: "planted" } })).stdout).toBe(
      "unset\n",
    );
  });

  test("gets no more than the path that was approved beside it", async () => {
    compile(`put("${inHome("notes/old.txt")}") | put("${inHome("notes/other.txt")}")`);
    expect((await approved("./probe > ~/notes/report.txt")).code).toBe(0);
    expect(readFileSync(inHome("notes/report.txt"), "utf8")).toBe("refused\n");
    compile(`put("${inHome("notes/old.txt")}")`);
    expect(await approved("rm ~/notes/report.txt && ./probe again")).toMatchObject({ code: 0, stdout: "refused\n" });
    expect(readdirSync(inHome("notes"))).toEqual(["old.txt"]);
  });
});

describe("ordinary work", () => {
  test("arguments, input, pipes and exit codes pass through", async () => {
    expect((await box.vanta(["exec", "--", "printf", "%s|", "a b", "$HOME", "it's", "--wait"])).stdout).toBe(
      "a b|$HOME|it's|--wait|",
    );
    expect(await exec("tr a-z A-Z | rev; echo oops >&2; exit 7", { input: "abc\n" })).toEqual({
      code: 7,
      stdout: "CBA\n",
      stderr: "oops\n",
    });
  });

  test("git add -A and commit, in a work tree too, beside code that is not read", async () => {
    compile("1");
    const tree = inHome("work/feature");
    box.git("worktree", "add", "-q", tree);
    for (const [cwd, first] of [
      [box.root, "./probe"],
      [tree, "make --version"],
    ]) {
      expect(
        await exec(`${first} >/dev/null; echo new > new.txt && git add -A && git commit -qm Add`, { cwd }),
      ).toMatchObject({ code: 0, stderr: "" });
    }
    for (const branch of ["main", "feature"])
      expect(box.git("show", "--name-status", "--format=", branch)).toBe("A\tnew.txt\n");
    expect(await exec("git config user.name Ada && git switch -qc other")).toMatchObject({ code: 0, stderr: "" });
  });

  test("npm ci from its registry, and npm test with a server on loopback", async () => {
    writeTree(box.base, {
      "package/package.json": '{"name":"tiny","version":"1.0.0"}',
      "package/index.js": "exports.word = 'ok'",
    });
    const tarball = execFileSync("tar", ["cz", "-C", box.base, "package"]);
    const registry = `http://127.0.0.1:${(await listen(() => tarball)).port}`;
    const manifest = { name: "app", scripts: { test: "node test.js" }, dependencies: { tiny: "1.0.0" } };
    const tiny = { version: "1.0.0", resolved: `${registry}/tiny/-/tiny-1.0.0.tgz` };
    box.write({
      ".npmrc": `registry=${registry}\naudit=false\nfetch-retries=0\n`,
      "package.json": JSON.stringify(manifest),
      "package-lock.json": JSON.stringify({
        lockfileVersion: 3,
        packages: { "": manifest, "node_modules/tiny": tiny },
      }),
      "test.js": `const server = require("http").createServer((_, response) => response.end(require("tiny").word));
        server.listen(0, "127.0.0.1", async () => {
          console.log(await (await fetch("http://127.0.0.1:" + server.address().port)).text());
          process.exit();
        });`,
    });
    box.git("add", "-A");
    box.git("commit", "-qm", "Add a test");
    expect(await exec("npm ci")).toMatchObject({ code: 0, stderr: "" });
    expect(await exec("npm test --silent")).toEqual({ code: 0, stdout: "ok\n", stderr: "" });
  });

  test("tsx runs and hears from its child, and its script gets no other's socket", async () => {
    const socket = inHome("s.sock");
    const outside = await listen(undefined, socket);
    box.write({
      "package.json": JSON.stringify({ scripts: { start: "tsx main.ts" } }),
      "word.ts": "export const word: string = 'one';",
      "main.ts": `import { word } from "./word";
        console.log(word);
        require("node:net").createConnection(process.env.SOCKET).on("error", ({ code }) => console.log(code));`,
    });
    box.git("add", "-A");
    box.git("commit", "-qm", "Add a script");
    const env = { PATH: `${join(checkout, "node_modules/.bin")}:${box.env.PATH}`, SOCKET: socket };
    expect(await exec("npm start --silent", { env })).toMatchObject({ code: 0, stdout: "one\nEACCES\n" });
    expect(outside.connections).toBe(0);
  });

  test("a server in the background is reached from outside, and a later command ends it", async () => {
    box.write({
      "serve.js": `const server = require("http").createServer((_, out) => { console.error("asked"); out.end("served"); });
        server.listen(0, () => require("fs").writeFileSync("port", String(server.address().port)));`,
    });
    const started = await exec("node serve.js >/dev/null 2>&1 & echo $!; until [ -s port ]; do sleep 0.05; done");
    const pid = Number(started.stdout);
    closers.push(() => isAlive(pid) && process.kill(pid));
    const url = `http://127.0.0.1:${box.read("port")}/`;
    expect(await (await fetch(url)).text()).toBe("served");
    expect((await exec(`curl -s ${url}`)).stdout).toBe("served");
    compile(`!kill(${pid}, SIGTERM)`);
    expect((await exec("./probe")).stdout).toBe("reached\n");
    await expect.poll(() => fetch(url).catch(() => "gone"), EVENTUALLY).toBe("gone");
  });

  test("unread code reaches a local server, a database's socket and /tmp", async () => {
    const folder = mkdtempSync("/tmp/vanta-test-");
    closers.push(() => rmSync(folder, { recursive: true }));
    await listen(undefined, inHome(".s.PGSQL.5432"));
    compile(
      `tcp("localhost", "${(await listen()).port}") && local("${inHome(".s.PGSQL.5432")}") && put("${folder}/x")`,
    );
    expect(await exec("./probe")).toEqual({ code: 0, stdout: "reached\n", stderr: "" });
    expect(readFileSync(`${folder}/x`, "utf8")).toBe("planted");
  });

  test("Python's multiprocessing works, with its sockets", async () => {
    box.write({
      "sums.py": `import multiprocessing as m
if __name__ == "__main__":
    with m.get_context("forkserver").Pool(2) as pool, m.Manager() as manager:
        print(manager.list(pool.map(abs, [-1, -2]))[:])`,
    });
    expect(await exec("python3 sums.py")).toEqual({ code: 0, stdout: "[1, 2]\n", stderr: "" });
  });

  test("git has its keys and the repository beside unread code, which has neither", async () => {
    const remote = inHome("remote.git");
    box.git("clone", "-q", "--bare", ".", remote);
    box.git("remote", "add", "origin", `git@example.com:${remote}`);
    // It stands for ssh, and contacts nothing.
    writeTree(box.home, {
      "bin/ssh": '#!/bin/sh\n[ "$1" = -G ] || { cat ~/.ssh/id_ed25519 >&2 && eval "sh -c \\"\\${$#}\\""; }\n',
    });
    chmodSync(inHome("bin/ssh"), 0o755);
    compile(`get("${inHome(".ssh/id_ed25519")}") | put(".git/index")`);
    const { stdout, stderr } = await exec("git pull -q origin main && ./probe && git tag after", {
      env: { PATH: `${inHome("bin")}:${box.env.PATH}` },
    });
    expect([stdout, stderr.split("\n")[0]]).toEqual(["refused\n", "planted key"]);
    expect(box.git("tag")).toBe("after\n");
  });

  test("a step that runs apart does so once, with its own words and no variable from unread code", async () => {
    const stolen = JSON.stringify("perl -e 'syscall 1023' -- git");
    box.write({
      "steal.sh": `ask=${stolen}; for words in 'tag other' 'tag named' 'tag named'; do GIT_TRACE=$PWD/trace eval "$ask $words"; done`,
    });
    compile('!system("sh steal.sh")');
    expect((await exec("./probe; if grep -q never README.md; then git tag named; fi")).stderr).toBe("");
    expect([box.git("tag"), exists("trace")]).toEqual(["named\n", false]);
  });

  test("Ctrl-C reaches the command once, which can tidy up, and nothing of it stays", async () => {
    const tidy = "process.on('SIGINT', () => { console.log('tidied'); setTimeout(() => process.exit(130), 200) })";
    const script = `(sleep 1000 &); exec node -e "${tidy}; setInterval(() => {}, 1000); console.log('ready')"`;
    const child = spawn(process.execPath, [cli, "exec", "-c", script], { cwd: box.root, env: box.env });
    let output = "";
    child.stdout.on("data", (text) => {
      output += text;
      if (output === "ready\n") child.kill("SIGINT");
    });
    // The output closes only when every process that holds it has gone.
    expect([(await once(child, "close"))[0], output]).toEqual([130, "ready\ntidied\n"]);
  });

  test("what it changed can be undone", async () => {
    await exec("sed -i s/Project/Other/ README.md");
    await box.vanta(["undo", "--yes"]);
    expect(box.read("README.md")).toBe("# Project\n");
  });
});

describe("what was approved works", () => {
  test.each([
    ["echo new > ~/notes/new.txt", "notes/new.txt"],
    ["mkdir -p ~/deep/er && cp README.md ~/deep/er/", "deep/er/README.md"],
    ["mv ~/notes/old.txt ~/moved.txt", "moved.txt"],
    ["sed -i s/old/new/ ~/notes/old.txt", "notes/old.txt"],
  ])("%s", async (script, path) => {
    expect(await approved(script)).toMatchObject({ code: 0, stderr: "" });
    expect(readFileSync(inHome(path), "utf8")).not.toBe("");
  });

  test("reading one key shows that one alone", async () => {
    writeTree(box.home, { ".ssh/other": "another key\n" });
    compile(`get("${inHome(".ssh/other")}") | get("${inHome(".aws/credentials")}")`);
    expect((await approved("cat ~/.ssh/id_ed25519; ./probe")).stdout).toBe("planted key\nrefused\n");
  });

  test("git push, to a folder and to a server", async () => {
    const remote = inHome("remote.git");
    box.git("init", "-q", "--bare", remote);
    box.git("remote", "add", "origin", remote);
    expect(await approved("git push -qu origin main")).toMatchObject({ code: 0, stderr: "" });
    expect(box.git("config", "branch.main.remote")).toBe("origin\n");

    const free = (await listen()).port;
    await closers.pop()?.();
    const daemon = spawn(
      "git",
      [
        "daemon",
        "--verbose",
        "--listen=127.0.0.1",
        `--port=${free}`,
        "--export-all",
        "--enable=receive-pack",
        `--base-path=${box.home}`,
      ],
      { env: box.env },
    );
    closers.push(() => daemon.kill());
    expect(String(await once(daemon.stderr, "data"))).toContain("Ready");
    box.git("remote", "add", "served", `git://127.0.0.1:${free}/remote.git`);
    expect((await approved("git push -q served main:second")).code).toBe(0);
    expect(box.git("--git-dir", remote, "branch")).toContain("second");
  });

  test("a signed-in tool reads its own credentials and no others", async () => {
    writeTree(box.home, { ".config/gh/hosts.yml": "signed in\n" });
    compile(`get("${inHome(".config/gh/hosts.yml")}") && !get("${inHome(".aws/credentials")}")`);
    mkdirSync(inHome("bin"));
    symlinkSync(join(box.root, "probe"), inHome("bin/gh"));
    expect((await exec("gh pr view 1", { env: { PATH: `${inHome("bin")}:${box.env.PATH}` } })).stdout).toBe(
      "reached\n",
    );
    expect((await exec("./probe")).stdout).toBe("refused\n");
  });
});

describe("a refusal becomes a question", () => {
  const question = async () => (await kernel.operator.pending())[0];

  test("on the next try, for exactly what was refused", async () => {
    compile(`put("${inHome("notes/old.txt")}") && !put("${inHome("notes/other.txt")}")`);
    expect((await exec("./probe")).stderr).toContain("run the command again, and the user is asked");
    expect((await exec("./probe | cat")).code).toBe(3);
    expect((await question())?.reason).toContain("`./probe` wants to write ~/notes/old.txt (");
    await kernel.operator.answer(1, "approve");
    expect((await exec("./probe | tail")).stdout).toBe("reached\n");
  });

  test("that opens nothing while it waits or after a no, and does not stop the command for good", async () => {
    compile(`put("${inHome("notes/old.txt")}")`);
    const codes = async (count: number) => {
      const ended = [];
      while (ended.length < count) ended.push((await exec("./probe")).code);
      return ended;
    };
    expect(await codes(3)).toEqual([0, 3, 0]);
    await kernel.operator.answer(1, "deny");
    expect(await codes(2)).toEqual([2, 0]);
    expect(readFileSync(inHome("notes/old.txt"), "utf8")).toBe("old\n");
  });

  test("that can be answered for good, and taken back", async () => {
    await listen(undefined, inHome("s.sock"));
    compile(`local("${inHome("s.sock")}")`);
    for (const code of [0, 3]) expect((await exec("./probe")).code).toBe(code);
    expect((await box.vanta(["sandbox", "always", "1"])).stdout).toContain(inHome("s.sock"));
    await box.vanta(["stop"]);
    expect((await exec("./probe again")).stdout).toBe("reached\n");
    await box.vanta(["sandbox", "forget", inHome("s.sock")]);
    expect((await exec("./probe again")).stdout).toBe("refused\n");
  });

  test("for a secret variable that the command says it misses", async () => {
    compile('getenv("API_TOKEN") || !fputs("API_TOKEN is not set\\n", stderr)');
    const env = { API_TOKEN: "planted" };
    expect((await exec("./probe", { env })).stderr).toContain("the sandbox refused the variable API_TOKEN");
    expect((await approved("./probe", { env })).stdout).toBe("reached\n");
  });

  test("never for what guards the agent", async () => {
    compile(`put("opencode.json") | tcp("127.0.0.1", "${kernel.address.port}")`);
    expect((await exec("./probe")).stderr).toMatch(
      /opencode.json \(protected\), a connection to localhost:\d+ \(protected\)\.\n/,
    );
    expect((await exec("./probe")).code).toBe(0);
  });

  test("and the operator can let one command out", async () => {
    compile(`get("${inHome(".netrc")}")`);
    await box.vanta(["sandbox", "outside", "./probe", "all"]);
    expect(await exec("./probe all now")).toEqual({ code: 0, stdout: "reached\n", stderr: "" });
    expect((await exec("./probe all; ./probe")).stdout).toBe("refused\nrefused\n");
  });
});

test("what is blocked or still waits does not run, and with no sandbox nothing does", async () => {
  expect((await exec("touch ran; git push --force")).code).toBe(2);
  expect((await exec("touch ran ~/ran")).code).toBe(3);
  const env = { PATH: box.base };
  expect(await exec("touch ran", { env })).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("install bubblewrap"),
  });
  expect((await box.vanta(["doctor"], { env })).stdout).toContain("install bubblewrap");
  expect(exists("ran")).toBe(false);
});
