import type { Grant } from "../memory.ts";
import type { Cover } from "../verdict.ts";

export type Mode = "default" | "auto";

/** Who or what made a decision. */
export type Layer =
  "kernel" | "config" | "rules" | "auto-mode" | "profile" | "person" | "hook" | "undo" | "sandbox" | "pause";

export interface Decision {
  decision: "allow" | "ask" | "deny";
  layer: Layer;
  /** Where a rule decided, this names it and the file that it came from. */
  reason: string;
  /** Something that the operator should be told whatever the decision, such as hooks that did not run. */
  notice?: string;
  /** For an Ask in auto mode: what more a yes covers in this session. The reason says so too. */
  grants?: Grant[];
  /** For what auto mode allows: on what grounds, beyond plain reading and scratch work. */
  covers?: Cover[];
}
