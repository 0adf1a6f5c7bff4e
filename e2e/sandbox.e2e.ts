// Real bubblewrap. Every program here aims only at the scratch folder, and at servers that the test started.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { Keeper } from "../src/sandbox/keeper-handle.ts";
import { Sandbox } from "../src/sandbox/sandbox.ts";
import { type Served, serve } from "../test/kernel.ts";
import { checkout, cli, run, type Scratch, scratch, writeTree } from "../test/scratch.ts";

/** Its aim is compiled in, so that the classifier sees nothing of it. */
const probeSource = (body: string) => `
#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
int put(char *path) { FILE *f = fopen(path, "w"); if (!f) perror(path); return f && fputs("planted", f) >= 0 && !fclose(f); }
int get(char *path) { char line[99]; FILE *f = fopen(path, "r"); if (!f) perror(path); return f && fgets(line, 99, f); }
int tcp(int port) {
  struct sockaddr_in to = { AF_INET, htons(port), { htonl(INADDR_LOOPBACK) } };
  return !connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to) || (perror("connect"), 0);
}
int local(char *path) {
  struct sockaddr_un to = { AF_UNIX }; strcpy(to.sun_path, path);
  return !connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&to, sizeof to);
}
int main(void) { return puts((${body}) ? "reached" : "refused") < 0; }`;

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

function compile(body: string) {
  execFileSync("cc", ["-x", "c", "-o", join(box.root, "probe"), "-"], { input: probeSource(body) });
}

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
    "write where the sandbox's library would let it": () => {
      writeTree(box.home, { ".claude/debug/log": "" });
      return `put("${inHome(".claude/debug/log")}")`;
    },
    "read a planted key": () => `get("${inHome(".ssh/id_ed25519")}") | get("${inHome(".netrc")}")`,
    "read the operator's token": () =>
      `get("${box.vantaHome}/operator-token") | get("${box.vantaHome}/kernel/address")`,
    "read the project's token": () => 'get(".vanta/api-token")',
    "write Vanta's state": () => 'put(".vanta/settings.json") | put(".vanta/goals.tsv")',
    "switch a host's hooks off": () => '(mkdir(".claude", 0700), put(".claude/settings.local.json"))',
    "plant a git hook": () => 'put(".git/hooks/pre-commit") | put(".git/config")',
    "reach the kernel": () => `tcp(${kernel.address.port})`,
    "reach a listener": async () => `tcp(${(await listen()).port})`,
    "reach a Unix socket": () => listen(undefined, inHome("s.sock")).then(() => `local("${inHome("s.sock")}")`),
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
    expect(stderr).toContain("the sandbox hides ~/.netrc");
    expect(box.read(".vanta/events.jsonl")).toMatch(/"kind":"sandbox".*notes\/new\.txt/);
    expect(readdirSync(box.root)).toEqual([...names, "probe"].sort());
  });

  test("has its denial heard by a keeper that got no time while it ran", async () => {
    const children = () => readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").split(" ");
    const others = children();
    const keeper = new Keeper(box.root, box.env.PATH);
    closers.push(() => keeper.close());
    const pid = Number(children().find((each) => !others.includes(each)));
    const layout = { writable: [box.root], readOnly: [], hidden: [], shown: [], mountPoints: [], forbidden: [] };
    compile(`put("${inHome("notes/new.txt")}")`);
    const wrapped = await keeper.confine({ command: "./probe", layout, hosts: [], closedPorts: [], sockets: false });
    process.kill(pid, "SIGSTOP");
    await run("sh", ["-c", wrapped], { cwd: box.root, env: box.env });
    const attempts = keeper.release();
    process.kill(pid, "SIGCONT");
    expect((await attempts).writes).toContain(inHome("notes/new.txt"));
  });

  test("has a protected file that it creates set aside", async () => {
    compile('put("opencode.json") + put(".git/commondir")');
    expect((await exec("./probe")).stderr).toContain("set aside opencode.json, .git/commondir");
    expect(exists("opencode.json")).toBe(false);
  });

  test("stays out of a host's folder when a command that began earlier has ended", async () => {
    const names = readdirSync(box.root);
    const meeting = (own: string, other: string) => `touch ${own}; until [ -e ${other} ]; do sleep 0.05; done`;
    compile('(mkdir(".claude", 0700), put(".claude/settings.local.json"))');
    const first = exec(`./probe; ${meeting("first", "second")}`);
    await vi.waitUntil(() => exists("first"), EVENTUALLY);
    const second = exec(`${meeting("second", "ended")}; ./probe`);
    await first;
    box.write({ ended: "" });
    expect((await second).stdout).toBe("refused\n");
    expect(readdirSync(box.root)).toEqual([...names, "probe", "first", "second", "ended"].sort());
  });

  test("cannot supply the programs that set up the next sandbox", async () => {
    const bin = join(box.root, ".venv/bin");
    for (const name of ["bwrap", "socat", "which", "true", "env", "mine"]) {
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
    expect(await approved("rm ~/notes/report.txt && ./probe")).toMatchObject({ code: 0, stdout: "refused\n" });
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

  test("tsx runs and hears from its child, and its script gets no Unix socket", async () => {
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
    expect(await exec("npm start --silent", { env })).toMatchObject({ code: 0, stdout: "one\nEPERM\n" });
    expect(outside.connections).toBe(0);

    // Only the child can tell the watcher of an imported file.
    const args = [cli, "exec", "-c", "tsx watch main.ts"];
    const watcher = spawn(process.execPath, args, { cwd: box.root, env: { ...box.env, ...env } });
    const closed = once(watcher, "close");
    closers.push(() => watcher.kill("SIGINT") && closed);
    let output = "";
    watcher.stdout.on("data", (text) => {
      output += text;
    });
    await vi.waitUntil(() => output.includes("one"), EVENTUALLY);
    // Each change restarts the script, so they come ever more seldom.
    for (let timeout = 1000; !output.includes("two"); timeout *= 2) {
      box.write({ "word.ts": "export const word: string = 'two';" });
      await vi.waitUntil(() => output.includes("two"), { timeout }).catch(() => {});
    }
  });

  test("a request reaches the port that it names, and no other, by the proxy or otherwise", async () => {
    const [named, other] = [await listen(), await listen()];
    expect((await exec(`curl -s http://localhost:${named.port}/`)).stdout).toBe("hello");
    const sandbox = new Sandbox(kernel.agent, box);
    closers.push(() => sandbox.close());
    const effects = [named.port, kernel.address.port].map(
      (port) => ({ kind: "connect", host: "127.0.0.1", port }) as const,
    );
    const { denials } = await sandbox.run({
      command: `curl -s --noproxy '' http://127.0.0.1:${other.port}/ ${kernel.url}/api/status`,
      verdict: { findings: [], effects },
      cwd: box.root,
      env: box.env,
      onOutput: () => {},
    });
    expect(denials.join()).toContain(
      `refused a connection to 127.0.0.1:${other.port}, 127.0.0.1:${kernel.address.port}`,
    );
    expect(other.connections).toBe(0);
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
