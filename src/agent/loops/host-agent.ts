// The user's own Claude Code or Codex as a loop's agent. Its calls reach the gate through Vanta's hook, as they always do.
import type { AuditEntry } from "../../audit/event.ts";
import type { Client } from "../../client/client.ts";
import { fieldsOf } from "../../core/phrase.ts";
import type { Host } from "../../hosts/host.ts";
import { HOSTS } from "../../hosts/index.ts";
import { hostStatuses } from "../../hosts/setup/health.ts";
import { LAYOUTS } from "../../hosts/setup/layouts.ts";
import { isManaged, MANAGED_SCRIPT } from "../../hosts/setup/managed.ts";
import { hookDir, timesOf } from "../../hosts/setup/records.ts";
import { unquoted } from "../../hosts/tools.ts";
import { fileOf, isOnMachine } from "../../install/changes.ts";
import type { LoopHost } from "../../ledgers/loops.ts";
import { VantaError } from "../../platform/errors.ts";
import { findHomes } from "../../platform/home.ts";
import { runProcess } from "../../sandbox/process.ts";
import type { UndoStep } from "../../undo/protocol.ts";
import type { Surface } from "../surface.ts";
import { listCodexHooks } from "./codex-hooks.ts";
import { HEADLESS, type HostNews } from "./headless.ts";
import type { Attempt } from "./iterate.ts";

const LOG_PAGE = 1000;
/** Some file systems keep a file's time in whole seconds. */
const toSecond = (ms: number): number => Math.floor(ms / 1000);

/** What a host's output has told by the end of its turn. */
type Heard = Required<Pick<HostNews, "words" | "refusals">> & Pick<HostNews, "session" | "failure">;

/** Of an action that was asked about and then approved, the later entry counts. `entries` come newest first. */
function refusalsIn(entries: AuditEntry[]): string[] {
  const decided = entries
    .filter(({ kind, decision, layer }) => kind !== "sandbox" && decision !== undefined && layer !== "pause")
    .reverse();
  const latest = new Map(decided.map((entry) => [entry.event, entry]));
  return [...latest.values()].flatMap(({ event, decision, reason }) =>
    decision === "allow" ? [] : `${event}: ${reason}`,
  );
}

export class HostAgent {
  /** The host's ids for the turns so far. Each turn is a session of its own, which can be paused. */
  readonly sessions: string[] = [];
  readonly #name: LoopHost;
  readonly #host: Host;
  readonly #operator: Client;
  readonly #surface: Surface;
  readonly #env: NodeJS.ProcessEnv;

  /** `env` is the user's own, with the keys that the host signs in with. */
  constructor(name: LoopHost, operator: Client, surface: Surface, env: NodeJS.ProcessEnv) {
    this.#name = name;
    this.#host = HOSTS[name];
    this.#operator = operator;
    this.#surface = surface;
    this.#env = env;
  }

  /** Throws unless the host, started here and now, would call Vanta's hook. */
  async requireLiveHook(): Promise<void> {
    const env = this.#env;
    const { root } = this.#operator;
    const homes = findHomes(env);
    const refusal = (why: string, remedy?: string): Error =>
      new VantaError(
        "conflict",
        `${this.#host.title} was not started, as Vanta's hook in it is ${why}.\nTo mend that: ${remedy}`,
      );
    const status = hostStatuses(homes, [root], {
      isOnMachine: (host) => isOnMachine(host, env),
      fileOf: (host) => fileOf(host, env),
    }).find(({ name }) => name === this.#name);
    if (!status?.live) throw refusal(`${status?.detail}`, status?.remedy ?? `vanta install ${this.#name}`);
    if (this.#name !== "codex") return;
    const script = isManaged(this.#host) ? MANAGED_SCRIPT : hookDir(homes.vantaHome);
    const ours = (await listCodexHooks(root, env)).filter(({ command }) => command?.includes(script));
    const runs = ours.every(({ enabled, trustStatus }) => enabled && ["trusted", "managed"].includes(trustStatus));
    if (ours.length === 0 || !runs) throw refusal("installed, but not trusted or not enabled", LAYOUTS.codex.nextStep);
  }

  /** Throws when interrupted, and when the host fails. */
  async turn(prompt: string, signal: AbortSignal): Promise<Attempt> {
    await this.requireLiveHook();
    const { session = "", words, refusals } = await this.#run(prompt, signal);
    const query = new URLSearchParams({ agent: this.#name, session, limit: String(LOG_PAGE) });
    const { entries } = await this.#operator.get<{ entries: AuditEntry[] }>(`/api/log?${query}`);
    const steps = await this.#operator.get<UndoStep[]>("/api/undo");
    // Claude Code lists among its own refusals what Vanta held back, also for a pause or until it was approved.
    const wasHeldBack = entries.some(({ decision }) => decision === "ask" || decision === "deny");
    const byHost = wasHeldBack ? [] : refusals.map((call) => `${call}: ${this.#host.title} did not allow it`);
    return {
      response: words,
      refusals: [...refusalsIn(entries), ...byHost],
      changedFiles: steps.some((step) => step.session === session && step.count > 0),
      metPause: entries.some(({ layer }) => layer === "pause"),
    };
  }

  async #run(prompt: string, signal: AbortSignal): Promise<Heard> {
    const { title } = this.#host;
    const { command, read } = HEADLESS[this.#name];
    const { vantaHome } = findHomes(this.#env);
    const started = Date.now();
    const unguarded = new AbortController();
    const heard: Heard = { words: "", refusals: [] };
    const hear = ({ session, isFromModel, words, failure, refusals = [] }: HostNews): void => {
      // A switch that no file shows, such as one in the environment, is found out here.
      const hookCalledAt = isFromModel ? (timesOf(vantaHome, this.#host).heard ?? 0) : started;
      if (toSecond(hookCalledAt) < toSecond(started)) unguarded.abort();
      if (session && !heard.session) this.sessions.push(session);
      heard.session ??= session;
      heard.failure = failure ?? heard.failure;
      heard.refusals.push(...refusals);
      if (!words) return;
      heard.words = words;
      this.#surface.say(`${words}\n`);
      this.#surface.busy(`${title} is working`);
    };

    let partial = "";
    let complaints = "";
    this.#surface.busy(`${title} is working`);
    // A check's output may hold a zero byte, and an argument cannot.
    const { code } = await runProcess(command(prompt.replaceAll("\0", "")), {
      cwd: this.#operator.root,
      env: this.#env,
      signal: AbortSignal.any([signal, unguarded.signal]),
      onOutput(text, stream) {
        if (stream === "stderr") {
          complaints = (complaints + text).slice(-500);
          return;
        }
        const [first, ...more] = text.split("\n");
        const lines = [partial + first, ...more];
        partial = lines.pop() ?? "";
        for (const line of lines) hear(read(fieldsOf(unquoted(line))));
      },
    }).finally(() => this.#surface.busy());
    signal.throwIfAborted();
    if (unguarded.signal.aborted) {
      throw new VantaError("conflict", `${title} was stopped, as it went to work without calling Vanta's hook`);
    }
    if (code === 0 && heard.session) return heard;
    throw new VantaError(
      "unavailable",
      `${title} failed, with exit code ${code}: ${heard.failure ?? complaints.trim()}`,
    );
  }
}
