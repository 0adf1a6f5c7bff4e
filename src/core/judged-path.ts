import { VantaError } from "../platform/errors.ts";
import type { Verdict } from "./verdict.ts";

/** The path as it was resolved and judged. A tool opens only this, which cannot differ by how the path was spelled. */
export function judgedPath({ effects }: Verdict, kind: "list" | "read" | "write"): string {
  for (const effect of effects) if (effect.kind === kind && effect.target.kind !== "unknown") return effect.target.path;
  throw new VantaError("invalid", "that path does not name a file or a folder");
}
