import { Script } from "node:vm";

/** The longest action or script that is read, in UTF-16 units. */
export const MAX_TEXT = 1 << 20;
/** How deep commands may run commands: wrappers, substitutions, functions and scripts. */
export const MAX_DEPTH = 40;
/** The work that one verdict may take. A command costs 10; a word, a look at the disk or 64 characters cost 1. */
export const MAX_STEPS = 100_000;
const MAX_MILLISECONDS = 600;
/** Up to this much work in all, and this much at once (8 KB of text), nothing can take long. */
export const SMALL_STEPS = 2000;
export const SMALL_STRIDE = 128;

/** Thrown when an action that is read without a deadline turns out not to be small. */
export const NEEDS_WATCHING: unique symbol = Symbol("needs watching");

/** Thrown when an action is past a limit. Its message completes "cannot be read: …". */
export class PastLimit extends Error {}

let caller: Script | undefined;

/** Stops work in time, even within a parser or a regular expression. */
export function withDeadline<T>(work: () => T): T {
  const slot = Symbol.for("vanta.work");
  caller ??= new Script('globalThis[Symbol.for("vanta.work")]()');
  Reflect.set(globalThis, slot, work);
  try {
    return caller.runInThisContext({ timeout: MAX_MILLISECONDS });
  } catch (error) {
    const timedOut = (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw timedOut ? new PastLimit("it takes too long to read") : error;
  } finally {
    Reflect.deleteProperty(globalThis, slot);
  }
}
