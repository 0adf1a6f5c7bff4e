// What undo writes down: steps, and for each the changes that may be its own.
import type { Actor } from "./protocol.ts";
import type { Difference } from "./state.ts";

/** Why an action may account for a change, weakest first. */
export const CLAIMS = [
  /** It names the path, but does something else to it. */
  "unexpected",
  /** Its unread code can reach the path. */
  "unread",
  /** It is a git command that can reach the path. */
  "git",
  /** Its effects name the path. */
  "named",
  /** It said that it would write this very content. */
  "exact",
] as const;
export type Claim = (typeof CLAIMS)[number];

export interface StepChange extends Difference {
  claim: Claim;
  /** Something that speaks against the claim. */
  doubt?: string;
  /** The other actions that were open, and that may account for it too. */
  rivals?: { step: number; claim: Claim }[];
}

export type Period = [from: number, to: number];

/** The end of a period that has not ended. JSON has no infinity. */
export const STILL_RUNNING = Number.MAX_SAFE_INTEGER;

/** When an action ran. Outside these periods it did not. */
export interface Timing {
  /** By its report, or by its processes. */
  sure?: Period;
  /** Nobody reports on it, but what it names is taken to be its work. */
  presumed?: Period;
  possible?: Period;
  /** Its processes were looked for and never found. */
  unseen?: true;
  /** It ran on in the background after the agent had answered, when the person is likely to be at work. */
  unattended?: Period;
  reported?: true;
}

export interface Watch {
  path: string;
  /** Stands for what matches below `path`. */
  glob?: string;
  /** Whether a folder's content counts too. */
  deep: boolean;
  /** `mode` leaves the content of existing files alone. */
  does: "write" | "mode" | "delete" | "move";
  /** The path is only given to a program, which may or may not change it. */
  isGuess?: true;
  /** When it was first looked at, and the inodes of the folders that were listed then. */
  firstLook?: { at: number; listed: number[] };
}

/** What an action's effects say that it may change. */
export interface Prediction {
  watches: Watch[];
  /** The hash of what it writes, where that is one file with known content. */
  writes?: string;
  /** The work trees in which it may change what it does not name, and how much of them. */
  reaches: { root: string; by: "unread" | "git"; part: "all" | "repository" }[];
}

/** What it takes to go on following an action after a restart of the kernel. */
export interface OpenRecord {
  prediction: Prediction;
  /** Ties the action to its report. */
  callId: string;
  viaHost?: boolean;
  /** A person was asked at the host's prompt. */
  prompted?: boolean;
  isCommand?: boolean;
  /** When its agent answered the prompt that it belongs to. */
  answeredAt?: number;
  /** Folders that its watches pass over. */
  skipped: string[];
}

export interface Step extends Actor {
  id: number;
  kind: "action" | "turn" | "undo";
  at: number;
  root: string;
  text: string;
  turn?: number;
  /** How many paths it changed or may have changed, and the first few. */
  count: number;
  paths: string[];
  /** What of it cannot be taken back, if it ran. */
  gaps?: string[];
  /** What it made may be all that is left of something that has no copy. */
  mayHaveMoved?: boolean;
  /** Absent where all of a step's changes are its own. */
  timing?: Timing;
  open?: OpenRecord | null;
  /** What HEAD named when it ended, and whether that was its own doing. */
  branch?: string;
  switched?: boolean;
  /** Set on a turn once the agent has answered. */
  ended?: boolean;
  /** The steps that an undo took back, written once it is complete, and whether it left some of their changes. */
  undoes?: number[];
  partly?: boolean;
  /** A turn of format 1 that had not ended: its tree in that format's checkpoint store. */
  checkpoint?: { tree: string; skipped: string[] } | null;
  /** Of a turn of format 1: when its commands ran, and whether its first action came before its checkpoint. */
  busy?: Period[];
  late?: boolean;
}

export const sessionOf = ({ agent, session }: Actor): string => `${agent ?? ""}\0${session ?? ""}`;
