import { requireBuilt } from "../platform/compiled.ts";
import { codeOf, messageOf, VantaError } from "../platform/errors.ts";
import { builtFile, version } from "../platform/installation.ts";
import { print, warn } from "./output.ts";
import type { Verb } from "./verb.ts";

const VERBS: Record<string, Record<string, string>> = {
  "Guard your agents": {
    install: "put Vanta into Claude Code, Codex, Gemini CLI, Copilot CLI, OpenCode or Cursor",
    uninstall: "take it out again",
    cockpit: "open the page where you watch and answer",
    approvals: "list, approve or deny what is waiting",
    pause: "stop all agents, a project's or one session at their next call",
    resume: "let them go on",
    undo: "take back an action or a whole turn",
    replay: "judge past transcripts, and propose rules",
    exec: "gate a command, then run it in the sandbox",
  },
  "Leave them running": {
    sessions: "what each agent is doing, and what it did while you were away",
    notify: "get requests on your phone, and answer them there",
    away: "send questions to the queue and the phone, not to an agent's prompt",
    back: "ask at the agents' prompts again",
  },
  "Ask the policy": {
    assess: "allow, ask or block?",
    explain: "why: the effects and each stage's result",
    scope: "is this path inside the project?",
  },
  "Set the policy": {
    permissions: "allow, ask and deny rules",
    "auto-mode": "what auto mode allows and refuses",
    preferences: "the operator profile, declared and inferred",
    hooks: "list and test shell hooks",
    trust: "let this project's hooks and plugins run",
    sandbox: "what the sandbox lets through, and its switch",
    project: "say whether this is a project that was moved",
  },
  "Keep records": {
    audit: "show, follow and verify the log",
    log: "append a note to the log",
    goals: "add, list and complete goals",
    loops: "repeat the agent on a goal; pause, resume or kill it",
  },
  "Run the kernel": {
    serve: "run it in the foreground",
    status: "is it running, and what does it hold?",
    stop: "stop it",
    run: "gate and do a native action",
    doctor: "check the installation and this project",
  },
};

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

function load(name: string): Verb {
  if (name !== "agent" && !Object.values(VERBS).some((verbs) => Object.hasOwn(verbs, name))) {
    throw new VantaError("invalid", `there is no verb "${name}"; see vanta --help`);
  }
  return requireBuilt<Verb>(builtFile(`verbs/${name}.cjs`));
}

async function dispatch(words: string[]): Promise<number | undefined> {
  const [first, ...rest] = words;
  if (first === "--version" || first === "-V") return void print(version());
  if (first === "help" || isHelpFlag(first)) return void print(rest[0] ? load(rest[0]).help : overview());
  const [verb, args] = first === undefined || first.startsWith("-") ? [load("agent"), words] : [load(first), rest];
  // Only a lone flag, or one after a lone sub-verb, asks for help: `vanta assess rm -rf / --help` must not exit 0.
  const takesAction = ["assess", "explain", "exec", "run"].includes(first ?? "");
  if (args.length <= (takesAction ? 1 : 2) && isHelpFlag(args.at(-1))) return void print(verb.help);
  return verb.run(args);
}

export async function main(words: string[]): Promise<void> {
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") throw error;
    process.exit();
  });
  try {
    process.exitCode = await dispatch(words);
  } catch (error) {
    const isLost = codeOf(error) === "ENOENT" && (error as NodeJS.ErrnoException).syscall === "uv_cwd";
    warn(isLost ? "the working folder no longer exists; change to one that does" : messageOf(error));
    process.exitCode = 1;
  }
}
