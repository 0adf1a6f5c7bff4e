import { codeOf } from "../../platform/errors.ts";

/** The last is for a link that has been replaced by something else. */
const GONE: ReadonlySet<string | undefined> = new Set(["ENOENT", "ENOTDIR", "EINVAL"]);

/**
 * Commands run while undo looks, so what was just seen may be gone by the next call. That is a change like any other.
 * Any other failure is thrown, since what cannot be read must not pass for deleted.
 */
export function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (GONE.has(codeOf(error))) return undefined;
    throw error;
  }
}
