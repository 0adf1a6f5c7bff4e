// One pass over past transcripts and logs: each call is judged once, counted, and kept if it would have been stopped.
import type { ToolCall } from "../core/action.ts";
import { describeCall } from "../core/phrase.ts";
import type { Host } from "../hosts/host.ts";
import { isContained } from "../hosts/setup/records.ts";
import { messageOf } from "../platform/errors.ts";
import type { Homes } from "../platform/home.ts";
import { redact } from "../secrets/redact.ts";
import { type HistoryFile, piecesOf } from "./files.ts";
import { isHarmless, Judge } from "./judge.ts";
import { Seen } from "./seen.ts";
import { type Site, Sites } from "./sites.ts";
import { Stops } from "./stops.ts";
import { Tally } from "./tally.ts";
import type { PastCall } from "./transcripts/reader.ts";
import { Transcript } from "./transcripts/transcript.ts";

const REMEMBERED_CALLS = 2 ** 20;
const REMEMBERED_SESSIONS = 2 ** 18;

export interface HistorySetting {
  homes: Homes;
  /** Stands in where a file names no working folder. */
  root: string;
  /** How many characters of stopped actions may be kept. */
  room?: number;
  /** Leaves out the calls before this time, in Unix milliseconds. */
  since?: number;
  /** Leaves out the sessions of other projects. */
  includes?(site: Site): boolean;
  /** Whether the host's unread code is taken to run in the sandbox. By default, as it is installed. */
  contains?(host: Host): boolean;
}

export class History {
  readonly sites: Sites;
  readonly stops: Stops;
  readonly tally = new Tally();
  readonly leftOut = { repeats: 0, damagedLines: 0, longLines: 0, computedCalls: 0, otherFiles: 0 };
  readonly problems: string[] = [];
  files = 0;
  refusals = 0;
  /** Set to leave calls out. Refusals are judged all the same. */
  skips?: (call: ToolCall) => boolean;
  readonly #setting: HistorySetting;
  readonly #judge: Judge;
  readonly #seen = new Seen(REMEMBERED_CALLS);
  /** The sessions whose transcript was read. The log holds their calls a second time. */
  readonly #transcribed = new Seen(REMEMBERED_SESSIONS);
  #lastTranscribed?: string;
  /** The calls that nothing stops and that teach their session nothing. A second pass need not judge them. */
  readonly #harmless: Seen;
  readonly #isSecondPass: boolean;

  /** `earlier` has read the same files. This one then has all the stops, but its tally is of no use. */
  constructor(setting: HistorySetting, earlier?: History) {
    this.#harmless = earlier ? earlier.#harmless : new Seen(REMEMBERED_CALLS);
    const { homes, room, contains = (host) => isContained(homes.vantaHome, host) } = setting;
    this.#setting = setting;
    this.#isSecondPass = earlier !== undefined;
    this.stops = new Stops(room);
    this.sites = new Sites(homes);
    this.#judge = new Judge({ home: homes.home, sites: this.sites, contains });
  }

  /**
   * Give transcripts before logs. A file that cannot be read to its end gives what it can.
   * `goesOn` is told how many of the file's bytes have been read.
   */
  async read({ path, logOf }: HistoryFile, goesOn: (bytes: number) => boolean): Promise<void> {
    const { homes, root, includes, since } = this.#setting;
    let isWanted: boolean | undefined;
    const wanted = (past: PastCall): boolean => {
      isWanted ??= includes?.(this.sites.of(past)) ?? true;
      return isWanted && (since === undefined || Date.parse(past.at ?? "") >= since);
    };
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

  #called(past: PastCall, file: string): void {
    if (this.skips?.(past.call)) return;
    const { call, source, session } = past;
    if (source !== "log" && session !== undefined && session !== this.#lastTranscribed) {
      this.#transcribed.add(session);
      this.#lastTranscribed = session;
    }
    const isLogged = source === "log" && session !== undefined && this.#transcribed.has(session);
    const key = [past.id, call.tool, describeCall(call)].join("\0");
    if (isLogged || !this.#seen.add(key)) {
      this.leftOut.repeats++;
      return;
    }
    if (this.#isSecondPass && this.#harmless.has(key)) return;
    const judgement = this.#judge.follow(past);
    if (isHarmless(judgement)) this.#harmless.add(key);
    this.tally.add(past, this.sites.of(past), judgement);
    this.stops.add(past, file, judgement, "times");
  }

  /** A refusal at a host's own prompt is in its transcript and in the log, where its secrets are masked. */
  #refused(past: PastCall, file: string): void {
    const text = redact(describeCall(past.call));
    if (past.source !== "log") this.#seen.add("refused in", past.session, text);
    else if (this.#seen.has("refused in", past.session, text)) return;
    if (!this.#seen.add("refused", past.id, text)) return;
    this.refusals++;
    this.stops.add(past, file, this.#judge.refuse(past), "refusals");
  }
}
