import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { matcherOf } from "../../audit/match.ts";
import type { LogFilter, LogPage, ProjectEntry } from "../../audit/query.ts";
import { messageOf } from "../../platform/errors.ts";
import { get, withQuery } from "./api.ts";
import { latestEvent } from "./connection.ts";
import { useIsLive } from "./use-kernel.ts";

/** Streamed entries are drawn in batches, so that a burst costs one render. */
const BATCH_MS = 100;

export type Search = LogFilter & { root?: string };

export interface Log {
  /** Newest first. Absent until the first answer; the last search's stay until the next has some. */
  entries?: ProjectEntry[];
  searching: boolean;
  error?: string;
  /** Present when there may be older entries. */
  showOlder?: () => void;
  /** How many new entries are held back, so as not to move what is being read. */
  held: number;
}

/** With the hash, as a line that was slipped in can have the number of a true one. */
export const keyOfEntry = ({ project, seq, h }: ProjectEntry): string => `${seq} ${h} ${project}`;

/** The entries that match a search, kept live. */
export function useLog(search: Search, pageSize: number, isHeld: () => boolean = () => false): Log {
  const isLive = useIsLive();
  const [log, setLog] = useState<Log>({ searching: true, held: 0 });
  const holds = useRef(isHeld);
  holds.current = isHeld;
  useLayoutEffect(() => {
    if (!isLive) return;
    const follower = new Follower(search, pageSize, () => holds.current(), setLog);
    return () => follower.stop();
  }, [JSON.stringify(search), pageSize, isLive]);
  return log;
}

class Follower {
  readonly #search: Search;
  readonly #pageSize: number;
  readonly #show: (change: (log: Log) => Log) => void;
  readonly #stop = new AbortController();
  #entries: ProjectEntry[] = [];
  #fresh: ProjectEntry[] = [];
  #held = 0;
  #wanted = 0;
  #cursor: string | null = "";
  #searching = false;

  constructor(search: Search, pageSize: number, isHeld: () => boolean, show: (change: (log: Log) => Log) => void) {
    this.#search = search;
    this.#pageSize = pageSize;
    this.#show = show;
    const matches = matcherOf(search);
    const unsubscribe = latestEvent.subscribe((event) => {
      if (event?.type !== "audit" || (search.root && search.root !== event.project)) return;
      if (!matches(event.entry)) return;
      this.#fresh = [{ ...event.entry, project: event.project }, ...this.#fresh.slice(0, this.#wanted)];
      this.#held++;
    });
    const timer = setInterval(() => {
      if (this.#held === 0) return;
      if (isHeld() || this.#searching) show((log) => (log.held === this.#held ? log : { ...log, held: this.#held }));
      else this.#takeFresh();
    }, BATCH_MS);
    this.#stop.signal.addEventListener("abort", () => {
      unsubscribe();
      clearInterval(timer);
    });
    void this.#fetchOlder();
  }

  stop(): void {
    this.#stop.abort();
  }

  #takeFresh(): void {
    const all = merged(this.#fresh, this.#entries);
    this.#entries = all.slice(0, this.#wanted);
    // What fell off the end lies above the cursor, so older entries are then sought from the top.
    if (all.length > this.#wanted) this.#cursor = "";
    this.#fresh = [];
    this.#held = 0;
    this.#publish();
  }

  /** A long search comes in short pages, or empty ones. */
  async #fetchOlder(): Promise<void> {
    this.#wanted += this.#pageSize;
    this.#searching = true;
    this.#show((log) => ({ ...log, searching: true, error: undefined, showOlder: undefined }));
    try {
      while (this.#searching) {
        const cursor = this.#cursor;
        const limit = Math.min(1000, Math.max(1, this.#wanted - (cursor ? this.#entries.length : 0)));
        const page = await get<LogPage>(withQuery("/api/log", { ...this.#search, cursor, limit }), this.#stop.signal);
        this.#entries = cursor ? merged(this.#entries, page.entries) : page.entries;
        this.#cursor = page.next;
        this.#searching = page.next !== null && this.#entries.length < this.#wanted;
        this.#publish();
      }
    } catch (error) {
      if (!this.#stop.signal.aborted) this.#show((log) => ({ ...log, searching: false, error: messageOf(error) }));
    }
  }

  #publish(): void {
    const showOlder = this.#cursor === null || this.#searching ? undefined : () => void this.#fetchOlder();
    this.#show(() => ({ entries: this.#entries, searching: this.#searching, held: this.#held, showOlder }));
  }
}

const merged = (newer: ProjectEntry[], older: ProjectEntry[]): ProjectEntry[] => [
  ...new Map([...newer, ...older].map((entry) => [keyOfEntry(entry), entry])).values(),
];
