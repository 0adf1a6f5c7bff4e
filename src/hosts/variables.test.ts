import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claude, installedCommand, runHook } from "../../test/hosts.ts";
import { scratch, writeTree } from "../../test/scratch.ts";

const box = scratch();
const config = join(box.home, "elsewhere");
beforeAll(async () => {
  writeTree(box.home, {
    ".kube/config": "current-context: dev\n",
    "elsewhere/kube": "current-context: prod\n",
    "elsewhere/git/config": "[include]\npath = aliases\n",
    "elsewhere/git/aliases": "[alias]\nup = push --force\n",
  });
  await box.vanta(["install", "claude", "--yes", "--no-sandbox"]);
});
afterAll(() => box.remove());

test.runIf(process.platform === "linux").each([
  ["kubectl delete pod a", {}, "context dev"],
  ["kubectl delete pod a", { KUBECONFIG: `${config}/kube` }, "context prod"],
  ["KUBECONFIG=~/.kube/config kubectl delete pod a", { KUBECONFIG: `${config}/kube` }, "context dev"],
  ["aws s3 rm s3://a/b", { AWS_PROFILE: "live" }, "profile live"],
  ["prisma migrate deploy", { DATABASE_URL: "postgres://a:p@ss/w?d@db.example.com/shop" }, "shop on db.example.com"],
  ["git up", { XDG_CONFIG_HOME: config }, "force-pushes"],
  ["git up", { GIT_CONFIG_GLOBAL: `${config}/git/config` }, "force-pushes"],
])("%s, by an agent that was started with %j, says %s", async (command, env, expected) => {
  const payload = claude.payload("PreToolUse", { session: crypto.randomUUID(), cwd: box.root }, claude.shell(command));
  const { stdout } = await runHook(installedCommand(box, "claude"), { ...payload, permission_mode: "default" }, env);
  expect(stdout).toContain(expected);
});
