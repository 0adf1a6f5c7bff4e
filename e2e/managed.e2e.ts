// The built program reads /etc/vanta. It is shown one in a private mount namespace, so the real /etc stays as it is.
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { cli, run, scratch, writeTree } from "../test/scratch.ts";
import { codex } from "./hosts/clients.ts";
import { machine, VANTA } from "./hosts/machine.ts";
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
