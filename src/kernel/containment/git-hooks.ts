// A hook is unread code that git runs. Git itself needs keys, agents and the whole repository, so it runs outside, and
// is pointed at hooks of ours that run the repository's own in the sandbox.
import { lstatSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import type { Effect } from "../../core/effect.ts";
import { makePrivateFolder } from "../../platform/files.ts";
import { gitFoldersOf } from "../../platform/project.ts";
import type { World } from "../../platform/world.ts";
import { kernelDir } from "../address.ts";
import type { Judgement } from "./grants.ts";
import type { Variables } from "./network.ts";
import type { Step } from "./steps.ts";
import { writeScript } from "./wrapper.ts";

/** Those of a server do not pass here: git drops its settings on the way to a remote. */
const HOOKS = [
  ...["applypatch-msg", "pre-applypatch", "post-applypatch", "pre-commit", "pre-merge-commit", "prepare-commit-msg"],
  ...["commit-msg", "post-commit", "pre-rebase", "post-checkout", "post-merge", "pre-push", "post-rewrite"],
  ...["pre-auto-gc", "reference-transaction", "post-index-change", "sendemail-validate"],
];
const MAX_SETTINGS = 2 ** 20;

function hasHooks(workTree: string, { home, names, text }: World): boolean {
  const git = gitFoldersOf(workTree);
  if (!git) return false;
  if (names(join(git.common, "hooks")).some((name) => HOOKS.includes(name))) return true;
  const settings = [
    `${git.common}/config`,
    `${git.own}/config.worktree`,
    `${home}/.gitconfig`,
    `${home}/.config/git/config`,
  ];
  return settings.some((file) => /hookspath/i.test(text(file, MAX_SETTINGS) ?? ""));
}

/** Staging files is left out: it comes before every commit, and next to no repository has a hook for it. */
export const startsHooks = (effect: Effect, world: World): boolean =>
  effect.kind === "git" && effect.git !== "index" && hasHooks(effect.repository ?? world.root, world);

/** Only Linux contains hooks. */
export const mayRunHooks = ({ effects }: Step, world: World): boolean =>
  process.platform === "linux" && effects.some((effect) => startsHooks(effect, world));

/** Git's setting, added to those that are in the environment already. */
export const withGitSettings = (env: Variables, ...settings: string[]): Variables => ({
  GIT_CONFIG_PARAMETERS: [env.GIT_CONFIG_PARAMETERS, ...settings.map((each) => `'${each.replaceAll("'", "'\\''")}'`)]
    .filter(Boolean)
    .join(" "),
});

/** Puts our hooks in place. Returns the variables with which git runs them, each under `ticket`. */
export function redirectHooks(vantaHome: string, ticket: string, env: Variables, path: string): Variables {
  const folder = makePrivateFolder(join(kernelDir(vantaHome), "git-hooks"));
  writeScript("git-hook.sh", join(folder, "any"), vantaHome, path);
  for (const link of HOOKS.map((name) => join(folder, name))) {
    if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync("any", link);
  }
  return { ...withGitSettings(env, `core.hooksPath=${folder}`), VANTA_HOOK_TICKET: ticket };
}

/** A hook runs at the top of its work tree, and often calls git. */
export function verdictOfHook(workTree: string): Judgement {
  const code: Effect = { kind: "opaque", what: "a hook of git", folder: { kind: "path", path: workTree } };
  return { effects: [{ kind: "git", git: "index", repository: workTree }, code], findings: [] };
}
