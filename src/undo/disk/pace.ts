import { setImmediate } from "node:timers/promises";

const SLICE_MS = 1;
let sliceStart = 0;

/**
 * Lets other requests in once the work has run for a moment. For small files, Node's blocking calls with this
 * between them are several times faster than its promises.
 */
export async function yieldToOthers(): Promise<void> {
  if (performance.now() - sliceStart < SLICE_MS) return;
  await setImmediate();
  sliceStart = performance.now();
}

/** Runs jobs one after another. */
export class JobQueue {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = result.catch(() => {});
    return result;
  }
}

const lastJobs = new WeakMap<object, Promise<unknown>>();

/** Runs a job once every earlier one that shares any of these resources with it has ended. */
export function exclusively<T>(resources: object[], job: () => Promise<T>): Promise<T> {
  const result = Promise.all(resources.map((resource) => lastJobs.get(resource))).then(job);
  const ended = result.then(
    () => {},
    () => {},
  );
  for (const resource of resources) lastJobs.set(resource, ended);
  return result;
}
