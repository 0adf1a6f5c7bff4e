// V8 compiles a function when it is first called, so each cache is taken after a few ordinary verdicts.
import fs from "node:fs";
import { resolve } from "node:path";
import { mock } from "node:test";
import type * as Resident from "../../src/bin/resident.ts";
import type { Verb } from "../../src/cli/verb.ts";
import { codeCacheOf, runCompiled } from "../../src/platform/compiled.ts";

const ORDINARY = [
  'cd src && grep -rn "a b" . 2>/dev/null | head -5; git status --short',
  'for f in *.md; do sed -n 1p "$f" > "/tmp/${f%.md}"; done; echo "$(cat <<E\n$HOME\nE\n)"',
  "npm test || ls -la ~ && gadget run --all",
];

async function cache<Exports>(name: string, judge: (exports: Exports, command: string) => unknown): Promise<void> {
  const file = resolve("dist", name);
  const { exports, script } = runCompiled<Exports>(file);
  for (const command of ORDINARY) await judge(exports, command);
  fs.writeFileSync(codeCacheOf(file), script.createCachedData());
}

await cache<Verb>("verbs/assess.cjs", async (verb, command) => {
  const silenced = mock.method(fs, "writeSync", (_: number, bytes: Buffer) => bytes.length);
  await verb.run(["--json", command]);
  silenced.mock.restore();
});

const nowhere = resolve("dist/nowhere");
await cache<typeof Resident>("resident.cjs", ({ assess, localWorld }, command) =>
  assess({ command }, localWorld({ root: resolve("."), home: nowhere, vantaHome: nowhere })),
);

// These are as large, and used less. For them the cache holds only what loading compiles.
for (const verb of ["explain", "scope", "permissions", "policy"]) await cache(`verbs/${verb}.cjs`, () => {});
