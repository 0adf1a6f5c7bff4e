// A throwaway home and project in which tests and benchmarks run the built `vanta`, with an empty environment.
import { execFileSync, spawn } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const checkout = join(import.meta.dirname, "..");
export const cli = join(checkout, "dist/vanta.cjs");

export function writeTree(base: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(base, name)), { recursive: true });
    writeFileSync(join(base, name), content);
  }
}

/** Makes another installation of the built program, without its dependencies. */
export function copyBuild(folder: string) {
  for (const part of ["dist", "package.json"]) cpSync(join(checkout, part), join(folder, part), { recursive: true });
}

/** Runs a program to its end. */
export function run(program: string, args: string[], { input = "", ...options }) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve, reject) => {
    const child = spawn(program, args, options);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text) => {
        output[name] += text;
      });
    }
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject).on("close", (code) => resolve({ code, ...output }));
  });
}

/** `files` are committed in the project. Call `remove` when done: it also stops a kernel that was started. */
export function scratch(files: Record<string, string> = { "README.md": "# Project\n" }) {
  // Not under /tmp, which the policy treats as scratch space, and not in the checkout, which is a project itself.
  const base = realpathSync(mkdtempSync("/var/tmp/vanta-test-"));
  const home = join(base, "home");
  const root = join(home, "work/project");
  const vantaHome = join(home, ".vanta");
  const env = { PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`, HOME: home, LANG: "C.UTF-8" };
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], {
      cwd: root,
      env,
      encoding: "utf8",
    });
  mkdirSync(root, { recursive: true });
  writeTree(root, files);
  git("init", "-q", "-b", "main");
  git("add", ".");
  git("commit", "-q", "--allow-empty", "-m", "Start");

  const vanta = (args: string[], options: { input?: string; cwd?: string; env?: Record<string, string> } = {}) =>
    run(process.execPath, [cli, ...args], { cwd: root, ...options, env: { ...env, ...options.env } });
  return {
    base,
    home,
    root,
    vantaHome,
    env,
    git,
    vanta,
    read: (name: string) => readFileSync(join(root, name), "utf8"),
    write: (more: Record<string, string>) => writeTree(root, more),
    async remove() {
      if (existsSync(join(vantaHome, "kernel/address"))) await vanta(["stop"]);
      rmSync(base, { recursive: true, force: true });
    },
  };
}

export type Scratch = ReturnType<typeof scratch>;
