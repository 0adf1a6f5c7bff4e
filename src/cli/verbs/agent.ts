import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { Session, type SessionOptions } from "../../agent/session.ts";
import { runLifecycle } from "../../commands/hooks.ts";
import { asOperator } from "../../commands/operator.ts";
import { VantaError } from "../../platform/errors.ts";
import { Chat } from "../agent/chat.ts";
import { SESSION_FLAGS } from "../agent/flags.ts";
import { DEFAULT_STEPS, sessionOptions } from "../agent/options.ts";
import { converse } from "../agent/repl.ts";
import { Screen } from "../agent/screen.ts";
import { exitSoon, onEnding } from "../agent/signals.ts";
import { BUILT_IN, isSlashCommand } from "../agent/slash.ts";
import { Terminal } from "../agent/terminal.ts";
import { warn } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta [FLAGS]              a coding agent whose every action passes the gate
vanta -p PROMPT [FLAGS]    one prompt or slash command; "-" reads it from standard input

  -c, --continue           take up this project's latest session
  --permission-mode MODE   default or auto
  --max-steps N            requests to the model in one turn (${DEFAULT_STEPS})
  --wait                   with nobody at the terminal, an Ask waits in the queue; otherwise it is refused
  --init                   run the Setup hooks first
  --init-only              run the Setup and SessionStart hooks, then exit
  --maintenance            as --init-only, for the hooks marked "maintenance"; with -p or --init, the session follows

VANTA_PROVIDER, VANTA_MODEL and VANTA_BASE_URL choose the model. The providers are anthropic, openai, openrouter,
gemini, ollama and openai-compatible.`;

const FLAGS = {
  ...SESSION_FLAGS,
  print: { type: "boolean", short: "p" },
  continue: { type: "boolean", short: "c" },
  init: { type: "boolean" },
  "init-only": { type: "boolean" },
  maintenance: { type: "boolean" },
} as const;

async function initOnly(sessionType: SessionOptions["sessionType"], maintenance: boolean): Promise<number> {
  const { notices, failed } = await asOperator(async (operator) => {
    await operator.openProject();
    return runLifecycle(operator, { events: ["Setup", "SessionStart"], maintenance, sessionType });
  });
  for (const notice of notices) warn(notice);
  return failed ? 1 : 0;
}

async function promptIn(words: string[]): Promise<string> {
  const given = words.join(" ");
  const prompt = (given === "-" || (given === "" && !process.stdin.isTTY) ? await text(process.stdin) : given).trim();
  if (prompt === "" && given === "-") throw new VantaError("invalid", "the prompt on standard input is empty");
  if (prompt === "") throw usageError('vanta -p "PROMPT"');
  return prompt;
}

/** With no terminal there is no prompt to draw, and nobody to ask: each line is one message. */
async function sendEach(lines: AsyncIterable<string> | string[], chat: Chat, ending: AbortSignal): Promise<number> {
  let worst = 0;
  for await (const line of lines) {
    if (line.trim()) worst = Math.max(worst, await chat.send(line.trim(), ending));
    if (chat.isOver || ending.aborted) break;
  }
  return worst;
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, FLAGS);
  if (!values.print && positionals.length > 0) {
    throw new VantaError("invalid", `unexpected "${positionals[0]}": a prompt follows -p, and a verb comes first`);
  }
  const common = sessionOptions(values);
  const sessionType = values.print ? "one-shot" : "interactive";
  const { maintenance = false } = values;
  if (values["init-only"] || (maintenance && !values.print && !values.init)) return initOnly(sessionType, maintenance);

  const prompt = values.print ? await promptIn(positionals) : undefined;
  // Said before anything starts, when no model is set up.
  if (!isSlashCommand(prompt ?? "")) common.model();
  const terminal = !values.print && process.stdin.isTTY && process.stdout.isTTY ? new Terminal() : undefined;
  const surface = terminal ?? new Screen(process.stderr, "Ctrl-C stops");
  const reserved = Object.keys(BUILT_IN);
  const start = { init: values.init || maintenance, maintenance, resume: values.continue };
  const options = { ...common, ...start, sessionType, surface, reserved } as const;
  const session = await Session.open(options);
  const ending = onEnding();
  try {
    if (terminal) return await converse(session, options, terminal, ending);
    const lines = prompt === undefined ? createInterface({ input: process.stdin, signal: ending }) : [prompt];
    return await sendEach(lines, new Chat(session, surface), ending);
  } finally {
    await session.close();
    exitSoon();
  }
}
