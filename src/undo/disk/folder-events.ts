// Tells which paths have changed, so that a look at a large work tree costs only as much as what changed in it.
// Only Linux queues an event before the write returns, so elsewhere nothing is watched and every look reads all.
import { type FSWatcher, readFileSync, watch } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { childOf } from "../../core/scope/paths.ts";
import { codeOf } from "../../platform/errors.ts";
import { decodeName, raw } from "./names.ts";

const MAX_PENDING = 50_000;

function queueLength(): number {
  try {
    return Number(readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
  } catch {
    return 0;
  }
}

let floodSize: number | undefined;
let eventsInBatch = 0;
let floods = 0;

/** Node says nothing when the system's queue overflows. A full queue arrives in one batch, and so shows by its size. */
function countEvent(): void {
  if (eventsInBatch++ === 0) {
    void setImmediate().then(() => {
      eventsInBatch = 0;
    });
  }
  if (eventsInBatch === floodSize) floods++;
}

export class FolderEvents {
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #onEvent: () => void;
  #pending = new Set<string>();
  #isBlind: boolean;
  #floodsSeen = -1;

  constructor(onEvent: () => void) {
    floodSize ??= Math.floor(queueLength() / 4);
    this.#isBlind = floodSize === 0;
    this.#onEvent = onEvent;
  }

  get isBlind(): boolean {
    return this.#isBlind;
  }

  /** Call it before listing the folder, so that nothing falls between the two. */
  watch(folder: string): void {
    if (this.#isBlind) return;
    const earlier = this.#watchers.get(folder);
    try {
      // Node takes a path as bytes too, though its types do not say so.
      const watcher = watch(raw(folder) as string, { persistent: false, encoding: "buffer" }, (_, name) => {
        countEvent();
        if (this.#pending.size >= MAX_PENDING) this.#floodsSeen = -1;
        else if (name) this.#pending.add(childOf(folder, decodeName(name)));
        this.#onEvent();
      });
      this.#watchers.set(
        folder,
        watcher.on("error", () => this.close()),
      );
      earlier?.close();
    } catch (error) {
      // Any other failure is the system's limit on watches, which other programs need as well.
      if (!["ENOENT", "ENOTDIR", "EACCES"].includes(codeOf(error) ?? "")) this.close();
    }
  }

  unwatch(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }

  /** The paths that changed since the last call, and whether those are all. */
  async take(): Promise<{ paths: Set<string>; isComplete: boolean }> {
    // Between two turns of the event loop, all that was queued before now has been read.
    await setImmediate();
    await setImmediate();
    const taken = { paths: this.#pending, isComplete: !this.#isBlind && this.#floodsSeen === floods };
    this.#pending = new Set();
    this.#floodsSeen = floods;
    return taken;
  }

  close(): void {
    this.#isBlind = true;
    for (const folder of this.#watchers.keys()) this.unwatch(folder);
  }
}
