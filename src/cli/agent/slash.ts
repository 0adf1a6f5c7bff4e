import { execFile } from "node:child_process";
import type { Session } from "../../agent/session.ts";
import { captureScreen, SCREEN_RECORDING_SETTINGS } from "../../agent/sight/capture.ts";
import type { LookMode } from "../../agent/sight/recorders.ts";
import { untilAborted } from "../../agent/waiting.ts";
import { describeGoals } from "../../commands/goals.ts";
import { permissionsCommand, type Review } from "../../commands/permissions.ts";
import { preferencesCommand } from "../../commands/preferences.ts";
import { parseUndo, UNDO_USAGE, type UndoDialogue, undoWith } from "../../commands/undo.ts";
import { VantaError } from "../../platform/errors.ts";
import { visible, visibleLine } from "../../platform/visible.ts";
import { paint } from "../output.ts";
import { usageError } from "../verb.ts";

/** What a slash command can reach. */
export interface Desk extends UndoDialogue {
  session: Session;
  signal: AbortSignal;
  /** Sends something along with the next message. */
  attach(extra: { png?: Buffer; remark?: string }): void;
  /** Drops all that waits for the next message. */
  detach(): void;
  leave(): void;
}

interface Slash {
  arg?: string;
  desc?: string;
  /** The result is safe to print. */
  run(desk: Desk, rest: string): Promise<string | undefined> | string | undefined;
}

const LOOK_MODES = new Map<string, LookMode>([
  ["", "marquee"],
  ["marquee", "marquee"],
  ["selection", "marquee"],
  ["window", "window"],
  ["screen", "screen"],
  ["full", "screen"],
]);

/** Splits as a shell would, so that a command reads the same here as after `vanta`. */
export const wordsIn = (text: string): string[] =>
  (text.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));

async function look(desk: Desk, rest: string): Promise<string | undefined> {
  const mode = LOOK_MODES.get(rest.toLowerCase());
  if (!mode) throw usageError("/look [marquee|window|screen]");
  if (mode !== "screen")
    desk.show(paint("dim", mode === "window" ? "Choose a window." : "Drag over an area, or press Esc."));
  const capture = await captureScreen(mode, desk.signal);
  if (capture.outcome === "captured") {
    const size = `${capture.width}×${capture.height}`;
    await desk.session.clients.operator.log(`the operator captured the screen (${mode}, ${size})`);
    desk.attach({ png: capture.png });
    return `Captured ${size}. It goes with your next message, within 5 minutes.`;
  }
  if (capture.outcome === "cancelled") return capture.problem;
  if (capture.outcome !== "denied" || process.platform !== "darwin")
    throw new VantaError("unavailable", capture.problem);
  desk.show(visible(capture.problem));
  if (await desk.choose("Open that setting?", { open: "Yes" })) execFile("open", [SCREEN_RECORDING_SETTINGS], () => {});
  return undefined;
}

async function goal({ session }: Desk, rest: string): Promise<string> {
  const { operator } = session.clients;
  if (rest === "" || rest === "list") return describeGoals(await operator.goals());
  const finished = /^(?:complete|done)\s+(\d+)$/.exec(rest)?.[1];
  return describeGoals([
    await (finished ? operator.completeGoal(Number(finished)) : operator.addGoal(rest.replace(/^add(?:\s+|$)/, ""))),
  ]);
}

async function permissions(desk: Desk, rest: string): Promise<string> {
  const review: Review = async ({ text, allowsRefused }) => {
    desk.show(text);
    return !allowsRefused || (await desk.choose("Save it anyway?", { save: "Yes" })) !== undefined;
  };
  return (await permissionsCommand(desk.session.clients.operator, wordsIn(rest), review)).text;
}

async function undo(desk: Desk, rest: string): Promise<undefined> {
  const result = await undoWith(desk.session.clients.operator, parseUndo(wordsIn(rest)), desk);
  if (result?.restored) desk.attach({ remark: `The user undid this, so files have changed: ${result.step.text}` });
}

function clear(desk: Desk, rest: string): string {
  if (rest !== "") throw usageError("/clear");
  desk.session.clear();
  desk.detach();
  return "The conversation is cleared. Your files, and what you approved for this session, stay as they are.";
}

function model({ session }: Desk, name: string): string {
  if (/\s/.test(name)) throw usageError("/model [NAME]");
  const { provider, baseUrl, model: current } = session.model;
  const server = `${provider}, at ${new URL(baseUrl).host}`;
  if (name === "") return visibleLine(`The model is ${current} (${server}). /model NAME chooses another.`);
  session.switchModel(name);
  return visibleLine(`The next message goes to ${name} (${server}).`);
}

function help({ session }: Desk): string {
  const rows = [...commandsOf(session)].map(([name, { arg = "", desc = "" }]) => {
    return `${paint("cyan", visibleLine(`/${name} ${arg}`).padEnd(40))} ${visibleLine(desc)}`;
  });
  const keys = "Esc or Ctrl-C stops a turn. A \\ at the end of a line continues it. Tab completes a command.";
  return [...rows, "", paint("dim", keys), paint("dim", `Transcript: ${visibleLine(session.transcript.path)}`)].join(
    "\n",
  );
}

export const BUILT_IN: Record<string, Slash> = {
  help: { desc: "this list", run: help },
  clear: { desc: "start the conversation afresh", run: clear },
  model: { arg: "[NAME]", desc: "show the model, or choose another for this session", run: model },
  goal: { arg: "[TEXT | complete ID]", desc: "list, add or complete goals", run: goal },
  look: { arg: "[marquee|window|screen]", desc: "send a capture with your next message", run: look },
  permissions: {
    arg: "[allow|ask|deny|remove …]",
    desc: "list or change the rules",
    run: permissions,
  },
  preferences: {
    arg: "[export | …]",
    desc: "your profile; export prints the signals",
    run: async ({ session }, rest) => (await preferencesCommand(session.clients.operator, wordsIn(rest))).text,
  },
  undo: { arg: UNDO_USAGE, desc: "take back an action or a turn", run: undo },
  exit: { desc: "leave, as Ctrl-D does", run: (desk) => void desk.leave() },
};

export function commandsOf({ plugins }: Session): Map<string, Slash> {
  const added = plugins.commands.map(({ name, arg, desc, run }): [string, Slash] => [
    name,
    {
      arg,
      desc,
      run: async ({ signal }, rest) => visible(String((await untilAborted(() => run(rest), signal)) ?? "")),
    },
  ]);
  return new Map([...Object.entries(BUILT_IN), ...added]);
}

/** A message may start with a path, such as /etc/hosts, and is then no command. */
export const isSlashCommand = (line: string): boolean => /^\/[\w-]+(?:\s|$)/.test(line);

export async function runSlashCommand(desk: Desk, line: string): Promise<void> {
  const [, name = "", rest = ""] = /^\/(\S+)\s*(.*)$/s.exec(line) ?? [];
  const command = commandsOf(desk.session).get(name);
  if (!command) throw new VantaError("invalid", `there is no command /${name}; see /help`);
  const text = await command.run(desk, rest);
  if (text) desk.show(text);
}
