import { chmodSync } from "node:fs";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { scratch, writeTree } from "../../test/scratch.ts";
import { fileRulesOf } from "./macos/profile.ts";
import { remedyFor } from "./status.ts";
import { trySandbox } from "./trial.ts";

afterEach(() => vi.unstubAllEnvs());

test.runIf(process.platform === "linux").each([
  ["echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1", "setting up uid map"],
  ['while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "it let a command write outside its project"],
])("a bubblewrap that does `%s` fails the trial", async (script, why) => {
  const box = scratch();
  onTestFinished(() => box.remove());
  writeTree(box.base, { "bin/bwrap": `#!/bin/sh\n${script}\n` });
  chmodSync(`${box.base}/bin/bwrap`, 0o755);
  vi.stubEnv("PATH", `${box.base}/bin:${box.env.PATH}`);
  expect(await trySandbox()).toMatchObject({ available: false, why: expect.stringContaining(why) });
});

const APPARMOR = { "/proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1" };

test.each([
  ["Permission denied", APPARMOR, "AppArmor"],
  ["Permission denied", { ...APPARMOR, "/.dockerenv": "" }, "this is a container"],
  ["No space left on device", { "/proc/sys/user/max_user_namespaces": "0" }, "max_user_namespaces"],
  ["system calls cannot be supervised: Device or resource busy", APPARMOR, "the other sandbox"],
])("the remedy for %s with %o names %s", (complaint, settings: Record<string, string>, remedy) => {
  expect(remedyFor(complaint, (path) => settings[path])).toContain(remedy);
});

test("on macOS, a project in a temp folder stays writable, and its neighbours do not become so", () => {
  const layout = { hidden: [], shown: [], mountPoints: [], narrowed: [], guarded: ["/tmp/a/app/.claude"] };
  expect(fileRulesOf({ ...layout, writable: ["/tmp", "/tmp/a/app"], readOnly: ["/tmp/a"] })).toMatchObject({
    allowWrite: ["/tmp/a/app"],
    denyWrite: ["/tmp/a/app/.claude"],
  });
});
