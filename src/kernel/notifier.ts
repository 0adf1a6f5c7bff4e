// Tells a person who is not at the machine what waits, and takes their answer over a connection that the kernel opens.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { answerText, readAnswer } from "../notify/answers.ts";
import { answersFrom, Rejected, runCommand, sendNtfy, sendWebhook } from "../notify/channels.ts";
import { escalationNotice, type Notice, requestNotice, turnNotice } from "../notify/notice.ts";
import { type NotifySettings, type NotifyView, type NtfySettings, settingsFile } from "../notify/settings.ts";
import type { ConfigFile } from "../platform/config.ts";
import { messageOf } from "../platform/errors.ts";
import { readText, writeAtomic } from "../platform/files.ts";
import type { Homes } from "../platform/home.ts";
import type { Projects } from "./projects.ts";
import type { ApprovalRequest, StreamEvent } from "./protocol.ts";
import type { Queue } from "./queue.ts";

interface NotifierParts extends Homes {
  projects: Pick<Projects, "checkout">;
  queue: Pick<Queue, "pending" | "pendingWithId" | "answer">;
  subscribe(listener: (event: StreamEvent) => void): unknown;
}

const LONG_TURN_MINUTES = 5;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 30_000;
/** A notice that is about no request is stale after this long. */
const NEWS_MS = 3_600_000;
/** More requests than this wait their turn, so that a runaway agent does not bury the phone. */
const MAX_PER_MINUTE = 10;
/** The server's clock may be behind ours. */
const CLOCK_SLACK_MS = 600_000;

const keyOf = ({ project, id, createdAt }: ApprovalRequest): string => `${createdAt} ${id} ${project}`;
const pause = (attempt: number, signal?: AbortSignal): Promise<unknown> =>
  sleep(Math.min(FIRST_RETRY_MS * 2 ** attempt, LAST_RETRY_MS), undefined, { ref: false, signal });

export class Notifier {
  readonly file: ConfigFile<NotifySettings>;
  readonly #kernel: NotifierParts;
  /** Lists the waiting requests that have been delivered, so that a restart does not send them again. */
  readonly #sentPath: string;
  readonly #sent: Set<string>;
  readonly #sending = new Set<string>();
  readonly #failures = new Map<string, string>();
  #recent: number[] = [];
  #listening?: { topic: string; stop: AbortController };

  constructor(kernel: NotifierParts) {
    this.#kernel = kernel;
    this.file = settingsFile(kernel.vantaHome);
    this.#sentPath = join(kernel.vantaHome, "notified");
    this.#sent = new Set(readText(this.#sentPath)?.split("\n"));
    kernel.subscribe((event) => {
      if (event.type === "approval" && event.approval.status === "pending" && this.#recent.length < MAX_PER_MINUTE) {
        setImmediate(() => this.catchUp());
      } else if (event.type === "audit" && event.entry.kind === "loop" && event.entry.reason) {
        void this.#tell(escalationNotice(event.project, event.entry.reason, this.#settings.text));
      }
    });
  }

  get #settings(): NotifySettings {
    return this.file.read().value;
  }

  /** Whether a person can answer from elsewhere, so that it is worth an agent's while to wait. */
  get takesAnswers(): boolean {
    return this.#settings.ntfy !== undefined;
  }

  view(): NotifyView {
    const { value, problem } = this.file.read();
    const ntfy = value.ntfy && { server: value.ntfy.server, topic: value.ntfy.topic };
    return { ...value, ntfy, problems: [...(problem ? [problem] : []), ...this.#failures.values()] };
  }

  /** Saves other settings. What still waits is sent again, as its old buttons lead nowhere. */
  change(settings: NotifySettings): void {
    if (settings.ntfy?.topic !== this.#settings.ntfy?.topic) this.#sent.clear();
    writeAtomic(this.file.path, `${JSON.stringify(settings, null, 2)}\n`);
    this.#failures.clear();
    this.catchUp();
  }

  /** Sends one notice through each channel, once, and gives what failed. */
  async test(): Promise<string[]> {
    const notice: Notice = {
      type: "test",
      title: "Vanta is connected",
      text: "Requests that wait for you will arrive here.",
    };
    const results = await Promise.allSettled(this.#channels(notice).map(([, send]) => send()));
    return results.flatMap((result) => (result.status === "rejected" ? messageOf(result.reason) : []));
  }

  turnEnded(agent: string | undefined, project: string, startedAt: number): void {
    const minutes = (Date.now() - startedAt) / 60_000;
    const { longTurnMinutes = LONG_TURN_MINUTES, text } = this.#settings;
    if (minutes >= longTurnMinutes) void this.#tell(turnNotice({ agent, project, minutes }, text));
  }

  /** Sends what waits and has not been sent, and listens for answers for just as long as something waits. */
  catchUp(): void {
    const { ntfy, webhook, command } = this.#settings;
    const waiting = ntfy || webhook || command ? this.#kernel.queue.pending() : [];
    this.#listen(waiting[0] && ntfy, waiting[0]?.createdAt ?? 0);
    this.#recent = this.#recent.filter((at) => at > Date.now() - 60_000);
    const unsent = waiting.filter((request) => !this.#sent.has(keyOf(request)) && !this.#sending.has(keyOf(request)));
    for (const request of unsent.slice(0, MAX_PER_MINUTE - this.#recent.length)) {
      this.#recent.push(Date.now());
      this.#announce(request).catch((error: unknown) => console.error(`notify: ${messageOf(error)}`));
    }
  }

  async #announce(request: ApprovalRequest): Promise<void> {
    const key = keyOf(request);
    const { queue } = this.#kernel;
    this.#sending.add(key);
    await this.#tell(requestNotice(request, this.#settings.text), request);
    this.#sending.delete(key);
    const waiting = new Set(queue.pending().map(keyOf));
    for (const each of this.#sent.add(key)) if (!waiting.has(each)) this.#sent.delete(each);
    writeAtomic(this.#sentPath, [...this.#sent].join("\n"));
  }

  #channels(notice: Notice, request?: ApprovalRequest): [name: string, send: () => Promise<void>][] {
    const { ntfy, webhook, command } = this.#settings;
    const buttons = (key: string): [string, string][] => {
      if (!request) return [];
      const deny: [string, string] = ["Deny", answerText(key, request, "denied")];
      return notice.isCut ? [deny] : [["Approve", answerText(key, request, "approved")], deny];
    };
    const channels: [string, (() => Promise<void>) | undefined][] = [
      ["ntfy", ntfy && (() => sendNtfy(ntfy, notice, buttons(ntfy.key)))],
      ["webhook", webhook === undefined ? undefined : () => sendWebhook(webhook, notice)],
      ["command", command === undefined ? undefined : () => runCommand(command, notice, this.#kernel.home)],
    ];
    return channels.flatMap(([name, send]) => (send ? [[name, send]] : []));
  }

  /** Never throws. Each channel is tried until it takes the notice, refuses it, or the notice is stale. */
  async #tell(notice: Notice, request?: ApprovalRequest): Promise<void> {
    const until = Date.now() + NEWS_MS;
    const isFresh = (): boolean =>
      request
        ? this.#kernel.queue.pendingWithId(request.id).some((each) => keyOf(each) === keyOf(request))
        : Date.now() < until;
    const deliver = async (name: string): Promise<void> => {
      for (let attempt = 0; isFresh(); attempt++) {
        try {
          // Looked up for each try: the operator may have mended the settings meanwhile.
          await this.#channels(notice, request).find(([each]) => each === name)?.[1]();
          this.#failures.delete(name);
          return;
        } catch (error) {
          this.#failures.set(name, `${name}: ${messageOf(error)}`);
          if (error instanceof Rejected) return;
          await pause(attempt);
        }
      }
    };
    await Promise.all(this.#channels(notice, request).map(([name]) => deliver(name)));
  }

  #listen(ntfy: NtfySettings | undefined, since: number): void {
    if (this.#listening?.topic === ntfy?.answerTopic) return;
    this.#listening?.stop.abort();
    this.#failures.delete("answers");
    this.#listening = ntfy && { topic: ntfy.answerTopic, stop: new AbortController() };
    if (ntfy && this.#listening) void this.#takeAnswers(ntfy, since - CLOCK_SLACK_MS, this.#listening.stop.signal);
  }

  /** The server keeps what was sent while the connection was down, and to hear an answer twice does nothing. */
  async #takeAnswers(ntfy: NtfySettings, since: number, stop: AbortSignal): Promise<void> {
    for (let attempt = 0; !stop.aborted; attempt++) {
      try {
        for await (const text of answersFrom(ntfy, since, stop)) {
          this.#failures.delete("answers");
          this.#take(ntfy, text);
        }
      } catch (error) {
        if (!stop.aborted) this.#failures.set("answers", `ntfy's answers: ${messageOf(error)}`);
      }
      await pause(attempt, stop).catch(() => {});
    }
  }

  #take({ key }: NtfySettings, text: string): void {
    const { queue, projects } = this.#kernel;
    const answer = readAnswer(key, text, (id) => queue.pendingWithId(id));
    if (!answer) return;
    const { request, decision } = answer;
    const { text: about } = requestNotice(request, this.#settings.text);
    const tell = (title: string, said: string): unknown =>
      this.#tell({ type: "answer", title, text: said.slice(0, 200) });
    try {
      queue.answer(projects.checkout(request.root).project, request.id, decision, "phone");
      tell(decision === "approved" ? "Approved" : "Denied", about);
    } catch (error) {
      console.error(`notify: an answer could not be taken: ${messageOf(error)}`);
      tell("Your answer was not taken", about);
    }
  }
}
