import { setImmediate } from "node:timers/promises";

const SLICE_MS = 1;
let sliceStart = 0;

/**
 * Lets other requests in once the work has run for a moment. For small files, Node's blocking calls with this
 * between them are several times faster than its promises.
 */
export async function breathe(): Promise<void> {
  if (performance.now() - sliceStart < SLICE_MS) return;
  await setImmediate();
  sliceStart = performance.now();
}

/** Runs jobs one after another. */
export class Line {
  #last: Promise<unknown> = Promise.resolve();

  join<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = result.catch(() => {});
    return result;
  }
}
