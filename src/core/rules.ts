export type Stage = "block-floor" | "scope" | "system" | "reversibility";

export const STAGES: readonly Stage[] = ["block-floor", "scope", "system", "reversibility"];

/** Every rule and its stage. The ids are stable: permission rules and logs refer to them. */
export const RULES = {
  "mass-deletion": "block-floor",
  wipe: "block-floor",
  "discard-all-work": "block-floor",
  "force-push": "block-floor",
  "destroy-data": "block-floor",
  exfiltration: "block-floor",
  "reverse-shell": "block-floor",
  tampering: "block-floor",

  "outside-read": "scope",
  "outside-write": "scope",
  "outside-delete": "scope",
  /** Scratch work in the temp folder: reading, writing, deleting, and running what was built there. */
  "temp-folder": "scope",

  privilege: "system",
  "system-change": "system",
  "startup-file": "system",
  "kill-process": "system",
  "global-install": "system",
  "new-package": "system",
  /** Only a person can answer this one. */
  "host-settings": "system",
  "secret-read": "system",
  "secret-write": "system",
  "credential-store": "system",
  network: "system",
  "downloaded-code": "system",
  "screen-capture": "system",
  "unknown-tool": "system",
  unreadable: "system",

  push: "reversibility",
  "push-with-lease": "reversibility",
  "push-delete": "reversibility",
  publish: "reversibility",
  deploy: "reversibility",
  migrate: "reversibility",
  "cloud-change": "reversibility",
  "database-write": "reversibility",
  "forge-write": "reversibility",
  "history-rewrite": "reversibility",
  "discard-work": "reversibility",
  prune: "reversibility",
  "bulk-delete": "reversibility",
  "risky-verb": "reversibility",
} as const satisfies Record<string, Stage>;

export type RuleId = keyof typeof RULES;
