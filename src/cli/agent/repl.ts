import type { Session, SessionOptions } from "../../agent/session.ts";
import type { Mode } from "../../core/permissions/decision.ts";
import { isWithin } from "../../core/scope/paths.ts";
import { findHomes } from "../../platform/home.ts";
import { version } from "../../platform/installation.ts";
import { visibleLine } from "../../platform/visible.ts";
import type { Settings } from "../../settings/in-force.ts";
import { paint } from "../output.ts";
import { Chat } from "./chat.ts";
import { commandsOf } from "./slash.ts";
import type { Terminal } from "./terminal.ts";

async function banner(session: Session, { model, mode, resume }: SessionOptions): Promise<string> {
  const { agent } = session.clients;
  const { home } = findHomes();
  const { loaded } = session.plugins;
  const facts = [
    `${mode ?? (await agent.get<Settings & { mode: Mode }>("/api/settings")).mode} mode`,
    session.sandbox.available ? "sandbox on" : "no sandbox",
    ...(loaded.length > 0 ? [`plugins: ${loaded.join(", ")}`] : []),
    ...(resume ? ["continuing the last session"] : []),
    "/help",
  ];
  const root = isWithin(agent.root, home) ? `~${agent.root.slice(home.length)}` : agent.root;
  return [
    `${paint("bold", "Vanta")} ${paint("dim", version())}  ${paint("cyan", visibleLine(model().model))}  ${visibleLine(root)}`,
    paint("dim", facts.join(" · ")),
  ].join("\n");
}

/** A line that ends in a backslash goes on in the next. */
async function readMessage(
  { keyboard }: Terminal,
  completions: string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const lines: string[] = [];
  for (;;) {
    const prompt = paint("cyan", lines.length === 0 ? "› " : "… ");
    const line = await keyboard.readLine(prompt, { completions, signal }).catch(() => undefined);
    if (line === undefined) return undefined;
    lines.push(line.replace(/\\$/, ""));
    if (!line.endsWith("\\")) return lines.join("\n").trim();
  }
}

export async function converse(
  session: Session,
  options: SessionOptions,
  terminal: Terminal,
  ending: AbortSignal,
): Promise<number> {
  const chat = new Chat(session, terminal);
  const completions = [...commandsOf(session).keys()].map((name) => `/${name} `);
  terminal.line(await banner(session, options));
  terminal.gap();
  while (!chat.isOver && !ending.aborted) {
    const message = await readMessage(terminal, completions, ending);
    if (message === undefined) break;
    if (message === "") continue;
    const turn = new AbortController();
    terminal.keyboard.onInterrupt = () => turn.abort();
    terminal.gap();
    await chat.send(message, AbortSignal.any([ending, turn.signal]));
    terminal.gap();
  }
  terminal.keyboard.release();
  return 0;
}
