export type Mode = "default" | "auto";

/** Who or what made a decision. */
export type Layer = "kernel" | "config" | "rules" | "auto-mode" | "profile" | "person" | "hook" | "undo" | "sandbox";

export interface Decision {
  decision: "allow" | "ask" | "deny";
  layer: Layer;
  /** Where a rule decided, this names it and the file that it came from. */
  reason: string;
  /** Something that the operator should be told whatever the decision, such as hooks that did not run. */
  notice?: string;
}
