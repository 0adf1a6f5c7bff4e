// Git's facts as a world offers them, and a way to use them that never makes the thread wait.
import { dirname } from "node:path";
import { type GitFolders, gitFoldersOf } from "../project.ts";
import { type Machine, Repository } from "./repository.ts";
import {
  type AskGit,
  askGitLater,
  askGitNow,
  type Fact,
  GIT_TIMEOUT_MS,
  type GitQuery,
  keptAnswer,
  keyOf,
  TIMED_OUT,
} from "./run.ts";
import { type GitSettings, settingsIn, settingsOfFile } from "./settings.ts";

export interface GitFacts {
  /** The innermost repository that holds a path, which may be a submodule, or one that merely lies in the project. */
  repositoryOf(path: string): Repository | undefined;
  /** The settings that count outside of any repository. */
  userSettings(): Fact<GitSettings>;
  settingsOfFile(path: string): Fact<GitSettings>;
}

const noSettings = (): Fact<GitSettings> => ({ value: { values: new Map(), files: [] } });

/** For reading a command apart from any repository and any settings. Git is never started. */
export const NO_GIT: GitFacts = {
  repositoryOf: () => undefined,
  userSettings: noSettings,
  settingsOfFile: noSettings,
};

function foldersAt(folder: string): GitFolders | undefined {
  try {
    return gitFoldersOf(folder);
  } catch {
    // The path is a file's, or one that the user may not enter.
    return undefined;
  }
}

export function gitFacts(machine: Machine, ask: AskGit = askGitNow): GitFacts {
  function repositoryOf(path: string): Repository | undefined {
    for (let folder = path; ; folder = dirname(folder)) {
      const folders = foldersAt(folder);
      if (folders) return new Repository(folder, folders, machine, ask);
      if (folder === dirname(folder)) return undefined;
    }
  }
  return {
    repositoryOf,
    userSettings: () => settingsIn(ask, machine.home, "/"),
    settingsOfFile: (path) => settingsOfFile(ask, machine.home, path),
  };
}

const MAX_QUERIES = 64;
const MAX_AT_ONCE = 4;
const TOO_MANY = { failure: `it takes more than ${MAX_QUERIES} questions to git` };

/**
 * Calls `read` with a world whose git never makes the thread wait. A question whose answer is not at hand fails for
 * now; git is then asked in the background, and `read` is called again. So `read` must change nothing.
 * When every answer was at hand, the result comes at once and not as a promise.
 */
export function withGitInBackground<World extends Machine & { git: GitFacts }, Result>(
  world: World,
  read: (world: World) => Result,
): Result | Promise<Result> {
  const answers = new Map<string, Fact<string>>();
  const open = new Map<string, GitQuery>();
  const ask: AskGit = (query) => {
    const key = keyOf(query);
    const answer = answers.get(key) ?? keptAnswer(query);
    if (answer) return answer;
    if (answers.size + open.size >= MAX_QUERIES) return TOO_MANY;
    open.set(key, query);
    return TIMED_OUT;
  };
  const patient = { ...world, git: gitFacts(world, ask) };
  const first = read(patient);
  if (open.size === 0) return first;

  const deadline = performance.now() + GIT_TIMEOUT_MS;
  async function answerOpenQueries(): Promise<void> {
    for (const [key, query] of open) {
      open.delete(key);
      const left = Math.ceil(deadline - performance.now());
      answers.set(key, left > 0 ? await askGitLater(query, left) : TIMED_OUT);
    }
  }
  async function readAgain(): Promise<Result> {
    await Promise.all(Array.from({ length: MAX_AT_ONCE }, answerOpenQueries));
    const result = read(patient);
    return open.size === 0 || performance.now() >= deadline ? result : readAgain();
  }
  return readAgain();
}
