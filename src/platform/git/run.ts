// Runs git for an answer, at once or without holding up the thread, and keeps the answers that can be kept.
import { codeOf } from "../errors.ts";
import { stampOf } from "../files.ts";

/** What git said, or why it did not say: a clause such as "git did not answer within 3 s". */
export type Fact<T> = { value: T; failure?: undefined } | { value?: undefined; failure: string };

export const mapFact = <T, U>(fact: Fact<T>, convert: (value: T) => U): Fact<U> =>
  fact.failure === undefined ? { value: convert(fact.value) } : fact;

export interface GitQuery {
  /** Git looks for a repository in this folder, and not above it. */
  folder: string;
  home: string;
  args: string[];
  input?: string;
  /** The exit status by which this subcommand says "none". */
  statusForNone?: number;
  /** The answer is kept until one of these files changes. Without them it is never kept. */
  dependsOn?: string[];
  /** More such files, which only the answer can name. */
  alsoDependsOn?(output: string): string[];
}

export type AskGit = (query: GitQuery) => Fact<string>;

/** Where git is looked for. The kernel keeps nothing of the environment of whoever started it. */
export const SYSTEM_PATH = "/usr/local/bin:/opt/homebrew/bin:/usr/bin:/bin:/run/current-system/sw/bin";

export const GIT_TIMEOUT_MS = 3000;
export const TIMED_OUT = { failure: `git did not answer within ${GIT_TIMEOUT_MS / 1000} s` };
const MAX_OUTPUT_BYTES = 32 << 20;
const MAX_KEPT_CHARACTERS = 8 << 20;

// A stranger's repository can name programs for git to run: a file monitor, a signature checker, a lazy fetch's transport.
const RUN_NOTHING = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false"];

const optionsFor = ({ folder, home }: GitQuery, timeout: number) => ({
  cwd: folder,
  env: {
    PATH: SYSTEM_PATH,
    HOME: home,
    GIT_ALLOW_PROTOCOL: "",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_CEILING_DIRECTORIES: folder.slice(0, folder.lastIndexOf("/")) || "/",
  },
  encoding: "utf8" as const,
  timeout,
  killSignal: "SIGKILL" as const,
  maxBuffer: MAX_OUTPUT_BYTES,
});

function failureOf(code: unknown, stderr = ""): Fact<string> {
  if (code === "ETIMEDOUT") return TIMED_OUT;
  if (code === "ENOENT") return { failure: "git is not installed in a system folder" };
  if (code === "ENOBUFS" || code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER")
    return { failure: "git's answer is too long" };
  const complaint = /^(?:fatal|error): (.{1,200})/m.exec(stderr)?.[1];
  return { failure: complaint ? `git says "${complaint}"` : `git failed (${code})` };
}

// Loaded on first use, since most verdicts need no git.
const childProcess = () => process.getBuiltinModule("node:child_process");

function runNow(query: GitQuery): Fact<string> {
  try {
    const options = { ...optionsFor(query, GIT_TIMEOUT_MS), input: query.input };
    const { status, signal, error, stdout, stderr } = childProcess().spawnSync(
      "git",
      [...RUN_NOTHING, ...query.args],
      options,
    );
    if (status === query.statusForNone) return { value: "" };
    return status === 0 && !error ? { value: stdout } : failureOf(status || (codeOf(error) ?? signal), stderr);
  } catch (error) {
    // Node throws at an argument that holds a NUL.
    return failureOf(codeOf(error));
  }
}

const runLater = (query: GitQuery, timeout: number): Promise<Fact<string>> =>
  new Promise<Fact<string>>((resolve) => {
    const args = [...RUN_NOTHING, ...query.args];
    const child = childProcess().execFile("git", args, optionsFor(query, timeout), (error, stdout, stderr) =>
      resolve(
        error && !(query.statusForNone && error.code === query.statusForNone)
          ? failureOf(error.code ?? (error.killed ? "ETIMEDOUT" : error.signal), stderr)
          : { value: stdout },
      ),
    );
    // Git may end before it reads its input, and then its exit status tells why.
    child.stdin?.on("error", () => {}).end(query.input);
  }).catch((error) => failureOf(codeOf(error)));

interface KeptAnswer {
  files: string[];
  /** Undefined when the answer named files that had not been stamped before git read them. */
  stamp: string | undefined;
  output: string;
}

const kept = new Map<string, KeptAnswer>();
let keptCharacters = 0;

export const keyOf = ({ folder, home, args, input }: GitQuery): string => [folder, home, input, ...args].join("\0");

function stampAll(files: string[]): string | undefined {
  try {
    return files.map(stampOf).join();
  } catch {
    return undefined;
  }
}

export function keptAnswer(query: GitQuery): Fact<string> | undefined {
  const earlier = query.dependsOn && kept.get(keyOf(query));
  return earlier?.stamp !== undefined && earlier.stamp === stampAll(earlier.files)
    ? { value: earlier.output }
    : undefined;
}

/** Called before git runs, so that a file which changes meanwhile voids the answer. A failure is never kept. */
function prepareToKeep(query: GitQuery): (answer: Fact<string>) => Fact<string> {
  const { dependsOn, alsoDependsOn } = query;
  if (!dependsOn) return (answer) => answer;
  const key = keyOf(query);
  const stamped = kept.get(key)?.files ?? dependsOn;
  const stamp = stampAll(stamped);
  return (answer) => {
    const output = answer.value;
    if (output === undefined || output.length > MAX_KEPT_CHARACTERS) return answer;
    keptCharacters += key.length + output.length;
    if (keptCharacters > MAX_KEPT_CHARACTERS) {
      kept.clear();
      keptCharacters = 0;
    }
    const files = [...new Set([...dependsOn, ...(alsoDependsOn?.(output) ?? [])])];
    kept.set(key, { files, stamp: files.join("\0") === stamped.join("\0") ? stamp : undefined, output });
    return answer;
  };
}

export const askGitNow: AskGit = (query) => keptAnswer(query) ?? prepareToKeep(query)(runNow(query));

export const askGitLater = (query: GitQuery, timeout = GIT_TIMEOUT_MS): Promise<Fact<string>> => {
  const keep = prepareToKeep(query);
  return runLater(query, timeout).then(keep);
};
