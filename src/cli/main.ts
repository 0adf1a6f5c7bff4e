import { codeOf, messageOf } from "../platform/errors.ts";
import { version } from "../platform/installation.ts";
import { endWhenOutputCloses, print, warn } from "./output.ts";
import { loadVerb, VERBS } from "./verb-list.ts";

const overview = (): string =>
  [
    "Vanta reads each action of an AI agent before it runs, and answers allow, ask or block.",
    "",
    "Usage: vanta VERB [ARGS]    see vanta VERB --help",
    "       vanta [-p PROMPT]    Vanta's own agent; see vanta agent --help",
    "       vanta --version",
    ...Object.entries(VERBS).flatMap(([heading, verbs]) => [
      `\n${heading}`,
      ...Object.entries(verbs).map(([name, summary]) => `  ${name.padEnd(13)}${summary}`),
    ]),
  ].join("\n");

const isHelpFlag = (word: string | undefined): boolean => word === "--help" || word === "-h";

async function dispatch(words: string[]): Promise<number | undefined> {
  const [first, ...rest] = words;
  if (first === "--version" || first === "-V") return void print(version());
  if (first === "help" || isHelpFlag(first)) return void print(rest[0] ? loadVerb(rest[0]).help : overview());
  const [verb, args] =
    first === undefined || first.startsWith("-") ? [loadVerb("agent"), words] : [loadVerb(first), rest];
  // Only a lone flag, or one after a lone sub-verb, asks for help: `vanta assess rm -rf / --help` must not exit 0.
  const takesAction = ["assess", "explain", "exec", "run"].includes(first ?? "");
  if (args.length <= (takesAction ? 1 : 2) && isHelpFlag(args.at(-1))) return void print(verb.help);
  return verb.run(args);
}

export async function main(words: string[]): Promise<void> {
  // One verdict is printed without the stream, which this would load.
  if (words[0] !== "assess" || words.includes("--batch") || words.some(isHelpFlag)) endWhenOutputCloses();
  try {
    process.exitCode = await dispatch(words);
  } catch (error) {
    const isLost = codeOf(error) === "ENOENT" && (error as NodeJS.ErrnoException).syscall === "uv_cwd";
    warn(isLost ? "the working folder no longer exists; change to one that does" : messageOf(error));
    process.exitCode = 1;
  }
}
