// Words that the terminal and the cockpit's page share, so this uses nothing of Node.
import type { Stage } from "../core/policy/index.ts";

export const formatCount = (count: number): string => String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");

export const plural = (count: number, noun: string): string => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;

export const STAGE_NAMES: Record<Stage, string> = {
  "block-floor": "Block floor",
  scope: "Scope",
  system: "System and credentials",
  reversibility: "Reversibility",
};
