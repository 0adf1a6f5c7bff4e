// `npm install` runs husky, which sets `core.hooksPath`. Git's settings stay closed to the install's unread code, so its
// `git config` writes to a copy, and that one setting is taken over afterwards.
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gitFoldersOf } from "../../platform/project.ts";
import type { World } from "../../platform/world.ts";
import { SYSTEM_PATH } from "./programs.ts";

const MAX_SETTINGS = 2 ** 20;
const hooksPathIn = (settings = ""): string | undefined =>
  /^\s*hooksPath = ((?:[\w-]+\/)*\.husky(?:\/_)?)$/im.exec(settings)?.[1];

export interface SettingsCopy {
  /** For `GIT_CONFIG`, which only `git config` heeds. */
  path: string;
  takeOver(): Promise<void>;
  remove(): void;
}

export function copyGitSettings({ root, text }: World): SettingsCopy | undefined {
  const repository = gitFoldersOf(root)?.common;
  if (!repository) return undefined;
  const real = join(repository, "config");
  const folder = mkdtempSync("/tmp/vanta-git-");
  const path = join(folder, "config");
  writeFileSync(path, readFileSync(real));
  return {
    path,
    remove: () => rmSync(folder, { recursive: true, force: true }),
    async takeOver() {
      const wanted = hooksPathIn(text(path, MAX_SETTINGS));
      if (wanted === undefined || wanted === hooksPathIn(text(real, MAX_SETTINGS))) return;
      const options = { cwd: "/", env: { PATH: SYSTEM_PATH } };
      await promisify(execFile)("git", ["config", "--file", real, "core.hooksPath", wanted], options);
    },
  };
}
