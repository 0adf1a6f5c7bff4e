// The distinct actions that Vanta would have stopped. Only these are kept, and only up to a fixed size.

import type { Span } from "../core/effect.ts";
import { RULES, type RuleId } from "../core/policy/index.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Judgement } from "./judge.ts";
import { isStopped } from "./scenarios.ts";
import { type PastCall, withoutContent } from "./transcripts/reader.ts";

const MAX_KEPT_CHARACTERS = 8 << 20;
/** About what a stop takes beside its texts. */
const OVERHEAD = 600;

export interface Stop extends Pick<Verdict, "risk" | "rule" | "reason">, Pick<Judgement, "subject" | "rulings"> {
  /** The latest time that it was tried. */
  past: PastCall;
  file: string;
  span?: Span;
  /** Higher is graver; 0 is not worth a mention. */
  gravity: number;
  times: number;
  /** How often the operator refused it. */
  refusals: number;
  size: number;
}

/** What is mild is never among the riskiest. Among the grave, what touches secrets or the machine comes first. */
function gravityOf(rule: RuleId): number {
  const { weight, stage, answeredBy } = RULES[rule];
  if (weight === undefined || weight === "mild") return weight === "mild" ? 0 : 1;
  return stage !== "system" ? 2 : answeredBy === "any-rule" ? 3 : 4;
}

const BLOCK_GRAVITY = 5;

const byWorth = (a: Stop, b: Stop): number =>
  Math.sign(b.refusals) - Math.sign(a.refusals) ||
  Number(b.risk === "block") - Number(a.risk === "block") ||
  b.times + b.gravity - (a.times + a.gravity);

export class Stops {
  /** Set to be handed the stops each time that there is no more room. They are then all forgotten. */
  drain?: () => void;
  /** False once rare ones have been dropped to make room. */
  isWhole = true;
  #kept = new Map<string, Stop>();
  #size = 0;
  readonly #room: number;

  constructor(room = MAX_KEPT_CHARACTERS) {
    this.#room = room;
  }

  all(): Stop[] {
    return [...this.#kept.values()];
  }

  /** Keeps the call if any scenario stops it. */
  add(past: PastCall, file: string, { subject, rulings }: Judgement, as: "times" | "refusals"): void {
    if (!isStopped(rulings)) return;
    const { text, verdict } = subject;
    // The session's memory can give one text another verdict, or another cover.
    const grounds = verdict.findings.map(({ rule, cover }) => `${rule} ${cover}`);
    const key = [past.folder, past.call.cwd, past.agent, past.call.tool, verdict.rule, grounds, text].join("\0");
    let stop = this.#kept.get(key);
    if (!stop) {
      const { findings } = verdict;
      const gravest = findings.toSorted((a, b) => gravityOf(b.rule) - gravityOf(a.rule))[0];
      const finding = verdict.risk === "block" ? findings[0] : gravest;
      const { risk, rule, reason } = finding ?? verdict;
      const gravity = risk === "block" ? BLOCK_GRAVITY : finding ? gravityOf(finding.rule) : 0;
      const kept = withoutContent(past);
      const size = OVERHEAD + key.length + sizeOf(kept.call.input) + sizeOf(verdict, 6);
      stop = {
        past: kept,
        file,
        risk,
        rule,
        reason,
        span: finding?.span,
        gravity,
        subject,
        rulings,
        times: 0,
        refusals: 0,
        size,
      };
      this.#kept.set(key, stop);
      this.#size += size;
    }
    stop[as]++;
    if ((past.at ?? "") > (stop.past.at ?? "")) {
      stop.past = { ...past, call: stop.past.call };
      stop.file = file;
    }
    if (this.#size > this.#room) this.#makeRoom();
  }

  clear(): void {
    this.#kept = new Map();
    this.#size = 0;
  }

  #makeRoom(): void {
    this.drain?.();
    const ranked = this.drain ? [] : [...this.#kept].reverse().sort(([, a], [, b]) => byWorth(a, b));
    this.isWhole = false;
    this.clear();
    for (const [key, stop] of ranked) {
      if (this.#size + stop.size > this.#room / 2) continue;
      this.#kept.set(key, stop);
      this.#size += stop.size;
    }
  }
}

/** What is nested deeper than `depth` is rare, and taken to be small. */
function sizeOf(value: unknown, depth = 4): number {
  if (typeof value === "string") return value.length;
  if (typeof value !== "object" || value === null || depth === 0) return 8;
  return Object.values(value).reduce((sum: number, each) => sum + 16 + sizeOf(each, depth - 1), 32);
}
