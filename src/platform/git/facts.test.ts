import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { scratch, writeTree } from "../../../test/scratch.ts";
import { localWorld } from "../world.ts";
import { withGitInBackground } from "./facts.ts";

function project(files?: Record<string, string>) {
  const place = scratch(files);
  onTestFinished(() => place.remove());
  const world = localWorld(place);
  return { ...place, world, repository: world.git.repositoryOf(place.root) };
}

const aliasIn = ({ root, git }) => git.repositoryOf(root).settings().value?.values.get("alias.x")?.at(-1);

test("an included file is read again when it appears, changes or goes", () => {
  const { git, home, world } = project();
  git("config", "include.path", "~/first");
  const twice = () => [aliasIn(world), aliasIn(world)];
  expect(twice()).toEqual([undefined, undefined]);
  writeTree(home, { first: "[include]\npath = second\n", second: "[alias]\nx = status\n" });
  expect(twice()).toEqual(["status", "status"]);
  writeTree(home, { second: "[alias]\nx = reset --hard\n" });
  expect(twice()).toEqual(["reset --hard", "reset --hard"]);
  rmSync(join(home, "second"));
  expect(twice()).toEqual([undefined, undefined]);
});

test("a file that is included on one branch counts once that is checked out", () => {
  const { git, home, world } = project();
  writeTree(home, { extra: "[alias]\nx = reset --hard\n" });
  git("config", "includeIf.onbranch:side.path", "~/extra");
  expect([aliasIn(world), aliasIn(world)]).toEqual([undefined, undefined]);
  git("switch", "-qc", "side");
  expect(aliasIn(world)).toBe("reset --hard");
});

test("a refusal is a failure with git's own words, and is not kept", () => {
  const { root, write, repository } = project();
  const config = readFileSync(join(root, ".git/config"), "utf8");
  write({ ".git/config": "[broken" });
  expect(repository.tracks({ path: root }).failure).toContain("bad config line");
  write({ ".git/config": config });
  expect(repository.tracks({ path: root }).value).toBe(true);
});

test("a broken repository inside the project is not mistaken for the project's", () => {
  const { root, write, world } = project();
  write({ "lib/.git/HEAD": "nonsense" });
  const path = join(root, "lib");
  expect(world.git.repositoryOf(path).tracks({ path }).failure).toContain("not a git repository");
});

test("asking what has changed runs no program that the repository names", () => {
  const { root, base, git, repository } = project({ "a.txt": "a\n", ".gitattributes": "* filter=x\n" });
  const trace = join(base, "ran");
  for (const name of ["filter.x.clean", "filter.x.process", "core.fsmonitor"]) git("config", name, `touch ${trace}`);
  git("config", "filter.x.required", "true");
  utimesSync(join(root, "a.txt"), 1, 1);
  expect(repository.changedFiles([{ path: root }], "all")).toEqual({ value: [] });
  expect(existsSync(trace)).toBe(false);
});

/** Git waits at a pipe among its settings until somebody writes to it. */
function slowProject() {
  const place = project();
  const pipe = join(place.home, "pipe");
  execFileSync("mkfifo", [pipe]);
  place.git("config", "include.path", pipe);
  return { ...place, pipe };
}

test("while git is slow the thread is free, and a time-out is not kept", { timeout: 20_000 }, async () => {
  const { world, pipe } = slowProject();
  const waiting = withGitInBackground(world, ({ root, git }) => git.repositoryOf(root).settings());
  expect(withGitInBackground(world, ({ root, git }) => git.repositoryOf(root).branch())).toEqual({ value: "main" });
  expect(await waiting).toEqual({ failure: "git did not answer within 3 s" });
  rmSync(pipe);
  await writeFile(pipe, "[alias]\nx = reset --hard\n");
  expect(await withGitInBackground(world, aliasIn)).toBe("reset --hard");
});

test("an answer that is at hand needs no waiting", async () => {
  const { world } = project();
  const tracked = () =>
    withGitInBackground(world, ({ root, git }) => git.repositoryOf(root).tracks({ path: join(root, "dist") }).value);
  expect(await tracked()).toBe(false);
  expect(tracked()).toBe(false);
});

test("what is staged is read again when the index or the branch moves, also with no reflog", () => {
  const { git, write, repository } = project();
  git("config", "core.logAllRefUpdates", "false");
  rmSync(join(repository.root, ".git/logs"), { recursive: true });
  const isStaged = () => repository.stagedPatch().value?.includes("+new");
  expect(isStaged()).toBe(false);
  write({ "a.txt": "new\n" });
  git("add", "a.txt");
  expect(isStaged()).toBe(true);
  git("commit", "-qm", "New");
  expect(isStaged()).toBe(false);
  git("update-ref", "refs/heads/main", "HEAD~1");
  expect(isStaged()).toBe(true);
});
