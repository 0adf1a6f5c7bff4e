// One pass over past transcripts and logs: each call is judged once, counted, and kept if it would have been stopped.
import { hash } from "node:crypto";
import type { ToolCall } from "../core/action.ts";
import type { Decision, Mode } from "../core/permissions/decision.ts";
import { describeCall } from "../core/phrase.ts";
import { messageOf } from "../platform/errors.ts";
import type { Homes } from "../platform/home.ts";
import { redact } from "../secrets/redact.ts";
import { type HistoryFile, piecesOf } from "./files.ts";
import { type Decisions, type Site, Sites } from "./judge.ts";
import { Stops } from "./stops.ts";
import type { PastCall } from "./transcripts/reader.ts";
import { Transcript } from "./transcripts/transcript.ts";

export type Outcomes = Record<Decision["decision"], number>;

export interface HistorySetting {
  homes: Homes;
  /** Stands in where a file names no working folder. */
  root: string;
  /** How many characters of stopped actions may be kept. */
  room?: number;
  /** Leaves out the sessions of other projects. */
  includes?(site: Site): boolean;
}

/** There is a key for each call, so a number stands for it. */
const keyOf = (...parts: unknown[]): number => Number.parseInt(hash("sha1", parts.join("\0")).slice(0, 13), 16);

export class History {
  readonly sites: Sites;
  readonly stops: Stops;
  readonly modes: Record<Mode, Outcomes> = {
    default: { allow: 0, ask: 0, deny: 0 },
    auto: { allow: 0, ask: 0, deny: 0 },
  };
  readonly sources: Record<PastCall["source"], number> = { claude: 0, codex: 0, log: 0 };
  readonly visited = new Set<Site>();
  readonly leftOut = { repeats: 0, damagedLines: 0, longLines: 0, computedCalls: 0, otherFiles: 0 };
  readonly problems: string[] = [];
  files = 0;
  refusals = 0;
  from?: string;
  to?: string;
  /** Set to leave calls out. Refusals are judged all the same. */
  skips?: (call: ToolCall) => boolean;
  readonly #setting: HistorySetting;
  readonly #seen = new Set<number>();
  /** The sessions whose transcript was read. The log holds their calls a second time. */
  readonly #transcribed = new Set<string | undefined>();

  constructor(setting: HistorySetting) {
    this.#setting = setting;
    this.stops = new Stops(setting.room);
    this.sites = new Sites(setting.homes);
  }

  get actions(): number {
    return this.sources.claude + this.sources.codex + this.sources.log;
  }

  /**
   * Give transcripts before logs. A file that cannot be read to its end gives what it can.
   * `goesOn` is told how many of the file's bytes have been read.
   */
  async read({ path, logOf }: HistoryFile, goesOn: (bytes: number) => boolean): Promise<void> {
    const { homes, root, includes } = this.#setting;
    let isWanted: boolean | undefined;
    const wanted = (past: PastCall): boolean => (isWanted ??= includes?.(this.sites.of(past)) ?? true);
    const transcript = new Transcript({
      file: path,
      home: homes.home,
      folder: logOf ?? root,
      listener: {
        called: (past) => wanted(past) && this.#called(past, path),
        refused: (past) => wanted(past) && this.#refused(past, path),
        missed: () => this.leftOut.computedCalls++,
      },
    });
    try {
      for await (const { chunk, bytesRead } of piecesOf(path)) {
        if (isWanted === false || !goesOn(bytesRead)) return;
        transcript.push(chunk);
      }
      transcript.end();
      if (!transcript.isRecognised) this.leftOut.otherFiles++;
    } catch (error) {
      this.problems.push(`${path}: ${messageOf(error)}`);
    }
    if (!transcript.isRecognised) return;
    this.files++;
    this.leftOut.damagedLines += transcript.damagedLines;
    this.leftOut.longLines += transcript.longLines;
  }

  #isNew(key: number): boolean {
    return this.#seen.size < this.#seen.add(key).size;
  }

  #called(past: PastCall, file: string): void {
    if (this.skips?.(past.call)) return;
    const { call, source, session, at } = past;
    if (source !== "log" && session !== undefined) this.#transcribed.add(session);
    const isLogged = source === "log" && this.#transcribed.has(session);
    if (isLogged || !this.#isNew(keyOf(past.id, call.tool, describeCall(call)))) {
      this.leftOut.repeats++;
      return;
    }
    const decisions = this.#judge(past, file, "times");
    this.modes.default[decisions.default]++;
    this.modes.auto[decisions.auto]++;
    this.sources[source]++;
    this.visited.add(this.sites.of(past));
    if (at !== undefined && (this.from === undefined || at < this.from)) this.from = at;
    if (at !== undefined && (this.to === undefined || at > this.to)) this.to = at;
  }

  /** A refusal at a host's own prompt is in its transcript and in the log, where its secrets are masked. */
  #refused(past: PastCall, file: string): void {
    const text = redact(describeCall(past.call));
    const inTranscript = keyOf("refused in", past.session, text);
    if (past.source !== "log") this.#seen.add(inTranscript);
    else if (this.#seen.has(inTranscript)) return;
    if (!this.#isNew(keyOf("refused", past.id, text))) return;
    this.refusals++;
    this.#judge(past, file, "refusals");
  }

  #judge(call: PastCall, file: string, as: "times" | "refusals"): Decisions {
    const { past, subject, decisions } =
      as === "times" ? this.sites.follow(call) : { ...this.sites.judge(call), past: call };
    const isStopped = decisions.default !== "allow" || decisions.auto !== "allow";
    if (isStopped) this.stops.add(past, file, subject, decisions, as);
    return decisions;
  }
}
