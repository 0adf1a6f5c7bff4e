import type { Context } from "../context.ts";

/** Runs `read` unless the same script or recipe is already being read, as when one calls itself. */
export function once(context: Context, key: string, read: () => void): void {
  const { openScripts } = context.analysis;
  if (openScripts.includes(key)) return;
  const { frame } = context;
  openScripts.push(key);
  read();
  openScripts.pop();
  context.frame = frame;
}
