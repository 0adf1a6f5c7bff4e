import { connect } from "../client/client.ts";
import type { Mode } from "../core/permissions/decision.ts";
import type { SessionType } from "../hooks/shapes.ts";
import { findHomes } from "../platform/home.ts";
import { type Runner, unsandboxed } from "../sandbox/runner.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import type { SandboxStatus } from "../sandbox/status.ts";
import { trySandbox } from "../sandbox/trial.ts";
import type { Actor } from "../undo/protocol.ts";
import { Conversation } from "./conversation.ts";
import { type Clients, Gatekeeper } from "./gatekeeper.ts";
import { resultMessage, userMessage } from "./history.ts";
import { instructions } from "./instructions.ts";
import { AGENT_NAME, Lifecycle } from "./lifecycle.ts";
import { askModel } from "./model/model.ts";
import type { ModelSettings } from "./model/settings.ts";
import { Plugins } from "./plugins/load.ts";
import { onceEach, type Surface } from "./surface.ts";
import { Toolbox } from "./toolbox.ts";
import { fileTools } from "./tools/files.ts";
import { lookAtScreen } from "./tools/screen.ts";
import { searchTools } from "./tools/search.ts";
import { shellTool } from "./tools/shell.ts";
import { webFetch } from "./tools/web.ts";
import { Transcript } from "./transcript.ts";
import { UndoNotes } from "./undo-notes.ts";

const MAX_TEXT = 30_000;
/** How often in a row a Stop hook can start the model again. */
const MAX_FOLLOW_UPS = 3;

export interface SessionOptions {
  /** Throws when no model is set up, which slash commands never find out. */
  model(): ModelSettings;
  /** The session only runs tools for its caller. */
  hasNoModel?: boolean;
  sessionType: SessionType;
  surface: Surface;
  mode?: Mode;
  /** Requests to the model in one turn. */
  maxSteps: number;
  /** Leave an Ask in the queue, when there is nobody at the terminal. */
  waits?: boolean;
  /** Run the Setup hooks first. */
  init?: boolean;
  /** Hooks are told so, and those marked "maintenance" run. */
  maintenance?: boolean;
  /** Take up the project's latest transcript. */
  resume?: boolean;
  /** The built-in slash commands, which no plugin can replace. */
  reserved?: string[];
}

/** What goes to the model along with a prompt. */
export interface Extras {
  png?: Buffer;
  remarks?: string[];
}

export interface Turn {
  end: "done" | "step-limit";
  /** The model's last message, raw. */
  response: string;
  refusals: string[];
  /** Whether a tool is known to have changed a file. */
  changedFiles: boolean;
  /** Whether a call was turned away because the agent is paused. */
  metPause: boolean;
}

/** One run of the agent, from its SessionStart to its last Stop. */
export class Session {
  readonly clients: Clients;
  readonly transcript: Transcript;
  readonly plugins: Plugins;
  readonly sandbox: SandboxStatus;
  readonly #options: SessionOptions;
  readonly #runner: Runner;
  readonly #undo: UndoNotes;
  readonly #lifecycle: Lifecycle;
  readonly #conversation: Conversation;
  readonly #gatekeeper: Gatekeeper;
  #turns = 0;
  #modelName?: string;

  private constructor(clients: Clients, sandbox: SandboxStatus, options: SessionOptions) {
    const { surface, sessionType, maintenance, mode, resume, waits = false, reserved = [] } = options;
    const { vantaHome } = findHomes();
    const warn = (text: string): void => surface.warn(text);
    const notify = onceEach(warn);
    const note = (text: string): void => surface.note(text);
    this.clients = clients;
    this.sandbox = sandbox;
    this.#options = options;
    this.transcript = Transcript[resume ? "latest" : "start"](vantaHome, clients.agent.root);
    const session = this.transcript.id;
    const llm = { complete: (prompt: string) => this.#complete(prompt) };
    this.plugins = new Plugins({ client: clients.agent, vantaHome, llm, reserved, note, warn });
    this.#lifecycle = new Lifecycle(clients.operator, { sessionId: session, sessionType, maintenance }, notify);
    const holding = sandbox.available ? ({ contain: "always" } as const) : { unsandboxed: true };
    const gateOptions = { ...this.#actor, sessionType, maintenance, mode, ...holding };
    this.#gatekeeper = new Gatekeeper(clients, surface, gateOptions, waits, notify);
    this.#runner = sandbox.available ? new Sandbox(clients.agent) : unsandboxed;
    this.#undo = new UndoNotes(clients.agent, this.#actor, warn);
    this.#conversation = new Conversation(this.transcript, surface, this.plugins.bus);
  }

  /** Starts the kernel too, if need be. */
  static async open(options: SessionOptions): Promise<Session> {
    const [sandbox, operator] = await Promise.all([trySandbox(), connect({ as: "operator" })]);
    const session = new Session({ operator, agent: await connect() }, sandbox, options);
    if (!sandbox.available) {
      options.surface.warn(
        `no sandbox, as ${sandbox.why}: code that the kernel cannot read needs approval. To get one: ${sandbox.install}`,
      );
    }
    if (options.resume) session.#conversation.resume();
    if (options.init) await session.#lifecycle.fire({ event: "Setup" });
    await session.#lifecycle.fire({ event: "SessionStart", source: options.resume ? "resume" : "startup" });
    await session.plugins.load();
    await session.plugins.bus.emit("on_session_start", { sessionId: session.transcript.id });
    return session;
  }

  /** Throws when no model is set up. */
  get model(): ModelSettings {
    const settings = this.#options.model();
    return { ...settings, model: this.#modelName ?? settings.model };
  }

  /** Another model of the same provider goes on with the conversation. */
  switchModel(name: string): void {
    this.#modelName = name;
    this.#conversation.forgetWindow();
  }

  /** The model forgets the conversation. To the gate and to undo it stays the same session. */
  clear(): void {
    this.#conversation.clear();
  }

  /** Made when needed, as its limits depend on the model. */
  get toolbox(): Toolbox {
    return new Toolbox({
      root: this.clients.agent.root,
      tools: [...fileTools, ...searchTools, shellTool(this.#runner), webFetch, lookAtScreen, ...this.plugins.tools],
      gatekeeper: this.#gatekeeper,
      lifecycle: this.#lifecycle,
      undo: this.#undo,
      bus: this.plugins.bus,
      surface: this.#options.surface,
      outputLimit: this.#options.hasNoModel ? MAX_TEXT : Math.min(MAX_TEXT, this.model.window),
    });
  }

  /** Works on one prompt until the model stops. Throws when interrupted, or without a model or a kernel. */
  async turn(prompt: string, signal: AbortSignal, { png, remarks = [] }: Extras = {}): Promise<Turn> {
    const { surface } = this.#options;
    const model = this.model;
    const turn: Turn = { end: "done", response: "", refusals: [], changedFiles: false, metPause: false };
    const turnIndex = this.#turns++;
    surface.busy("thinking");
    try {
      await this.#lifecycle.fire({ event: "UserPromptSubmit", prompt }, signal);
      const limit = Math.min(MAX_TEXT, Math.floor(model.window / 2));
      const system = await instructions(this.clients.agent, limit, (text) => surface.warn(text));
      await this.#undo.startTurn(prompt);
      this.#conversation.startTask(userMessage([...remarks.map((remark) => `[${remark}]`), prompt].join("\n"), png));
      for (let followUps = 0; ; followUps++) {
        const failure = await this.#work(turn, system, signal).then(
          () => undefined,
          (error: unknown) => ({ error }),
        );
        const stop = await this.#lifecycle.fire({ event: "Stop", finalResponse: turn.response, turnIndex }, signal);
        if (failure) throw failure.error;
        if (!stop.additionalContext || turn.end !== "done" || followUps === MAX_FOLLOW_UPS) return turn;
        surface.note(`A Stop hook adds: ${stop.additionalContext}`);
        this.#conversation.add(userMessage(stop.additionalContext));
      }
    } finally {
      await this.#undo.endTurn();
      surface.busy();
    }
  }

  async close(): Promise<void> {
    await this.#lifecycle.finish();
    // A one-shot session ends with its turn, whose Stop has just fired.
    if (this.#options.sessionType === "interactive") await this.#lifecycle.fire({ event: "Stop" });
    await this.plugins.bus.emit("on_session_end", { sessionId: this.transcript.id });
    await this.#runner.close();
    this.clients.agent.close();
    this.clients.operator.close();
  }

  get #actor(): Actor {
    return { agent: AGENT_NAME, session: this.transcript.id };
  }

  async #work(turn: Turn, system: string, signal: AbortSignal): Promise<void> {
    const { toolbox } = this;
    for (let step = 0; step < this.#options.maxSteps; step++) {
      const reply = await this.#conversation.next(this.model, { system, tools: toolbox.schemas }, signal);
      turn.response = reply.text;
      if (reply.calls.length === 0) return;
      const captures: Buffer[] = [];
      for (const call of reply.calls) {
        signal.throwIfAborted();
        const outcome = await toolbox.use(call.name, call.input, signal);
        this.#conversation.add(resultMessage(call, outcome));
        if (outcome.refusal) turn.refusals.push(outcome.refusal);
        if (outcome.changedFiles) turn.changedFiles = true;
        if (outcome.metPause) turn.metPause = true;
        if (outcome.png) captures.push(outcome.png);
      }
      // OpenAI's format has no room for an image in a tool's result.
      for (const png of captures) this.#conversation.add(userMessage("The capture from look_at_screen.", png));
    }
    turn.end = "step-limit";
  }

  async #complete(prompt: string): Promise<string> {
    const request = { system: "Answer briefly.", messages: [userMessage(prompt)], tools: [] };
    return (await askModel(this.model, { request: () => request }, new AbortController().signal)).text;
  }
}
