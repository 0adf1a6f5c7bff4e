// What an adapter is. It only translates: a host's payload into a report, and an answer into the host's JSON.
import type { HostName } from "./status.ts";
import type { JsonObject, Toolbox } from "./tools.ts";

/** How long a host is told to wait for the hook. Past that most hosts run the call, so Vanta always answers sooner. */
export const HOOK_SECONDS = 600;

/**
 * When a host calls. `permission` is just before its own prompt, which the hook may answer; `prompting` only says that
 * it shows one. `settings` is a change of its settings.
 */
export type HostEvent =
  "start" | "prompt" | "tool" | "permission" | "prompting" | "result" | "stop" | "end" | "settings";

/** What a payload says. Each event fills the fields that it has. */
export interface Report {
  /** For a sub-agent, that of the agent which started it. */
  session?: string;
  cwd?: string;
  /** The folder that the host was opened in, where it tells that apart from `cwd`. */
  workspace?: string;
  /** Set in a sub-agent, which may outlast the turn that started it. */
  subagent?: string;
  tool?: string;
  input?: unknown;
  callId?: string;
  /** The call whose text holds this one. */
  partOf?: string;
  /** The host's permission mode, in its own words. */
  mode?: string;
  /** The call asks to leave the host's sandbox. */
  escalates?: boolean;
  showsPrompt?: boolean;
  transcript?: string;
  turnId?: string;
  /** How long the tool ran, without the time at a prompt. */
  durationMs?: number;
  /** The command goes on after its result. */
  background?: boolean;
  output?: unknown;
  failed?: boolean;
  /** The host takes no other result in the place of this one. */
  isFinal?: boolean;
  source?: string;
  prompt?: string;
  /** The host made the prompt itself, so the person's turn goes on. */
  isHostsPrompt?: boolean;
  response?: string;
  /** This turn was itself started by a Stop hook. */
  continued?: boolean;
  settingsFile?: string;
}

/** `event` is the host's own name for the event that is answered. */
/** For a host that shows its model one text in the place of the result. */
export const asText = (output: unknown, remark?: string): string =>
  [typeof output === "string" ? output : JSON.stringify(output), remark].filter(Boolean).join("\n");

type Say = (text: string, event?: string) => object;

/** The answers that a host understands. Where one is missing, the hook stays silent. */
export interface Answers {
  deny: Say;
  /** What stands for silence, for a host that takes no output for a failure. */
  silence?(event: HostEvent): object;
  /** Shows the host's own prompt. Given only where that is dependable. */
  ask?: Say;
  /** Skips the host's own prompt. */
  allow?: Say;
  /** Says yes to the prompt that the host is about to show. */
  grant?: Say;
  /** Has the host run another command in the place of the call's own. It goes beside any other answer. */
  rewrite?(input: JsonObject, command: string): object;
  /** Turns a tool's result into a failure, or keeps a change of settings from applying. */
  reject?: Say;
  /** Adds to a tool's result. */
  remark?: Say;
  /** Gives the model another result in the place of the tool's own, with a remark if there is one. */
  replace?(output: unknown, remark?: string): object;
  /** Starts another turn. */
  resume?: Say;
  /** Fields that show the person a message, beside any other answer. */
  notice?: Say;
}

export interface Host extends Toolbox {
  name: HostName;
  title: string;
  /** The events that Vanta hooks, by the host's names. */
  events: Record<string, HostEvent>;
  /** Finds its own memory, plan and output folders in an action's text: below the home folder, unless absolute. */
  ownFolders: RegExp;
  read(payload: JsonObject): Report;
  answers: Answers;
  /** Set where the result of a command that fails cannot be replaced. */
  keepsFailures?: true;
  /** Set where the model is shown the output of a command that is still running, with no hook. */
  streamsOutput?: true;
}

/** These hosts take a replacement only as a refusal's reason, which the model must not mistake for one. */
export const asReason = (output: unknown, remark?: string): string =>
  `The tool ran. This is its result, with secrets masked:\n${asText(output, remark)}`;
