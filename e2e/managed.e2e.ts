// The built program reads /etc/vanta. It is shown one in a private mount namespace, so the real /etc stays as it is.
import { chmodSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { checkout, cli, copyBuild, run, scratch, writeTree } from "../test/scratch.ts";
import { codex } from "./hosts/clients.ts";
import { island } from "./hosts/island.ts";
import { byResults } from "./model-server.ts";

const box = scratch();
afterAll(() => box.remove());

test("the managed policy holds over the user's rules, flags and variables, and is named as the source", async () => {
  writeTree(box.base, {
    "managed/settings.json": '{"rules": [{"action": "deny", "command": "git push"}], "autoMode": {"enabled": false}}',
    "other-home/permissions.tsv": "allow\tshell_cmd\tgit push",
  });
  const script = `
    vanta() { "$NODE" "$CLI" "$@"; }
    vanta explain --json --permission-mode auto "git push"
    vanta assess --json --permission-mode auto "cat /etc/hosts"
    vanta doctor --json
    vanta stop >&2`;
  const namespace = ["--unshare-user", "--uid", "0", "--unshare-net", "--dev-bind", "/", "/", "--tmpfs", "/etc"];
  const { stdout } = await run(
    "bwrap",
    [...namespace, "--ro-bind", join(box.base, "managed"), "/etc/vanta", "sh", "-c", script],
    {
      cwd: box.root,
      env: {
        ...box.env,
        NODE: process.execPath,
        CLI: cli,
        VANTA_HOME: join(box.base, "other-home"),
        VANTA_AUTO_MODE: "1",
      },
    },
  );
  const [push, read, doctor] = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(push).toMatchObject({
    decision: "deny",
    layer: "rules",
    decision_reason: expect.stringContaining("/etc/vanta/settings.json"),
  });
  expect(read.decision).toBe("ask");
  expect(doctor.checks).toContainEqual({
    name: "rule",
    state: "ok",
    detail: 'deny * command "git push" (managed: /etc/vanta/settings.json)',
  });
});

/** Node and Vanta where every user can read them, as a managed install demands. */
const VANTA = ["/etc/opt/node", "/etc/opt/vanta/dist/vanta.cjs"];

async function machine() {
  const box = await island();
  onTestFinished(() => box.remove());
  const etc = join(box.base, "etc");
  const passwd = `root:x:0:0::${box.home}:/bin/bash\nuser:x:1000:1000::${box.home}:/bin/bash\n`;
  writeTree(etc, { passwd, hosts: "127.0.0.1 localhost\n", "opt/node": "" });
  copyBuild(join(etc, "opt/vanta"));
  symlinkSync(join(checkout, "node_modules"), join(etc, "opt/vanta/node_modules"));
  const mount = 'chmod -R go=rX "$1" && mount --bind "$1" /etc && mount --bind "$2" /etc/opt/node';
  expect(await box.asRoot(["sh", "-c", mount, "sh", etc, process.execPath])).toMatchObject({ code: 0 });
  return { ...box, etc, sudo: (args: string[]) => box.asRoot([...VANTA, ...args]) };
}

test("a loop drives Codex under the managed hook", async () => {
  const box = await machine();
  const bin = join(box.base, "bin");
  writeTree(box.home, codex.files(box.modelUrl));
  writeTree(bin, { codex: `#!/bin/sh\nexec ${codex.program.join(" ")} "$@"\n` });
  chmodSync(join(bin, "codex"), 0o755);
  const env = { ...codex.env(box.modelUrl), PATH: `${bin}:${box.env.PATH}` };
  await box.sudo(["install", "--managed", "codex", "--yes"]);
  // Stands in for an earlier session, which would have made the hook live.
  writeTree(box.vantaHome, { "hook/codex.heard": "" });

  box.play(byResults([codex.write(join(box.root, "made.txt"), "made")]));
  await box.exec([
    ...VANTA,
    "loops",
    "add",
    "make it",
    "--id",
    "make",
    "--check",
    "test -f made.txt",
    "--agent",
    "codex",
  ]);
  const { code, stderr } = await box.exec([...VANTA, "loops", "run", "make"], env);
  expect(code, stderr).toBe(0);
});

test("uninstall deletes the settings that the install made, and puts Gemini CLI's switch back as it was", async () => {
  const box = await machine();
  const installAndUninstall = async (...hosts: string[]) => {
    expect(await box.sudo(["install", "--managed", "--yes", ...hosts])).toMatchObject({ code: 0 });
    return (await box.sudo(["uninstall", "--managed", "--yes"])).stdout;
  };
  expect(await installAndUninstall()).toContain("/etc/vanta/hook");
  const folders = ["claude-code", "codex", "gemini-cli", "github-copilot/policy.d", "cursor"];
  expect(folders.flatMap((folder) => readdirSync(join(box.etc, folder)))).toEqual([]);

  for (const enabled of [false, true]) {
    const own = `${JSON.stringify({ hooksConfig: { enabled } }, null, 2)}\n`;
    writeTree(box.etc, { "gemini-cli/settings.json": own });
    await installAndUninstall("gemini");
    expect(readFileSync(join(box.etc, "gemini-cli/settings.json"), "utf8")).toBe(own);
  }
});
