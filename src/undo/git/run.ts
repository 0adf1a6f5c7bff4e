import { VantaError } from "../../platform/errors.ts";
import { SYSTEM_PATH } from "../../platform/git/run.ts";
import { decodeName, raw } from "../disk/names.ts";

const TIMEOUT_MS = 300_000;
/** A repository's settings can name programs for git to run. */
const RUN_NOTHING = ["-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null"];

export interface GitOptions {
  input?: string;
  env?: Record<string, string>;
}

/** Runs one of git's low-level commands on a git folder. None of them looks at the work tree, which may be gone. */
export function gitBytes(gitFolder: string, args: string[], { input = "", env }: GitOptions = {}): Promise<Buffer> {
  const options = {
    cwd: gitFolder,
    encoding: "buffer" as const,
    timeout: TIMEOUT_MS,
    maxBuffer: 2 ** 30,
    env: {
      PATH: SYSTEM_PATH,
      GIT_DIR: gitFolder,
      GIT_WORK_TREE: gitFolder,
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ALLOW_PROTOCOL: "",
      GIT_OPTIONAL_LOCKS: "0",
      ...env,
    },
  };
  const { execFile } = process.getBuiltinModule("node:child_process");
  return new Promise((resolve, reject) => {
    const child = execFile("git", [...RUN_NOTHING, ...args], options, (error, stdout, stderr) => {
      const complaint = String(stderr).trim().split("\n", 1)[0] || error?.message;
      if (error) reject(new VantaError("unavailable", `git ${args[0]} failed: ${complaint}`));
      else resolve(stdout);
    });
    // Git may end before it reads its input, and then its exit status tells why.
    child.stdin?.on("error", () => {}).end(raw(input));
  });
}

/** What git prints, line by line, or item by item when `-z` is among the arguments. */
export async function git(gitFolder: string, args: string[], options?: GitOptions): Promise<string[]> {
  const output = await gitBytes(gitFolder, args, options);
  return decodeName(output)
    .split(args.includes("-z") ? "\0" : "\n")
    .filter(Boolean);
}
