// `preferences.jsonl`: a line for each answer that a person gave.
import { randomUUID } from "node:crypto";
import { closeSync, existsSync, fstatSync, openSync, readSync } from "node:fs";
import { targetOf } from "../core/permissions/place.ts";
import type { Habit, ProfileView } from "../core/permissions/shapes.ts";
import { type Subject, toolOf } from "../core/permissions/subject.ts";
import type { Finding } from "../core/verdict.ts";
import { messageOf } from "../platform/errors.ts";
import { appendDurably, stampOf } from "../platform/files.ts";
import { realPath } from "../platform/world.ts";
import { redactorFor } from "../secrets/redact.ts";
import { signalIn } from "./signal.ts";
import { RISKY_TOOLS, Tally, toolTopic } from "./tally.ts";

const MAX_CONTEXT = 240;
/** Enough of the end of what was read to tell a file that has grown from one that was rewritten. */
const OVERLAP = 128;

/** What an answer is about: the kind of finding, and that kind at this path or host. With no finding, the very action. */
function topicsOf(subject: Subject, finding: Finding | undefined): string[] {
  if (!finding) return [`${toolOf(subject)} ${subject.text.slice(0, MAX_CONTEXT)}`];
  const effect = subject.verdict.effects[finding.effect];
  const target = targetOf(effect);
  const where = effect?.kind === "connect" ? effect.host : target?.kind !== "unknown" && target?.path;
  return where ? [`${finding.rule} ${where}`, finding.rule] : [finding.rule];
}

function classOf(subject: Subject): string {
  const stages = subject.verdict.findings.map(({ stage }) => stage);
  if (stages.includes("reversibility")) return "one_way";
  if (stages.includes("scope")) return "broad_scope";
  return RISKY_TOOLS.includes(toolOf(subject)) ? "risky_tool" : "safe_local";
}

export class Signals {
  readonly path: string;
  /** Why the file cannot be read, if it cannot. */
  problem?: string;
  #tally = new Tally();
  #stamp = "";
  #offset = 0;
  #end: Buffer = Buffer.alloc(0);

  constructor(path: string) {
    this.path = path;
  }

  /** Takes in what has been added since the last call. */
  refresh(): void {
    try {
      const stamp = stampOf(this.path);
      if (stamp !== this.#stamp) this.#readOn();
      this.#stamp = stamp;
      this.problem = undefined;
    } catch (error) {
      this.problem = `${this.path} cannot be read: ${messageOf(error)}`;
    }
  }

  record(subject: Subject & { reason: string; session?: string }, answer: "allow" | "deny"): void {
    this.refresh();
    const other = answer === "allow" ? "deny" : "allow";
    const redact = redactorFor(subject.text);
    const signal = {
      id: randomUUID(),
      timestamp: new Date().toISOString(),
      kind: "approval_decision",
      // The reason is cut first, so that a long one leaves room for the action.
      context: `${redact(subject.reason).slice(0, MAX_CONTEXT / 2)}: ${redact(subject.text)}`.slice(0, MAX_CONTEXT),
      chosen: { label: answer, value: answer },
      rejected: { label: other, value: other },
      provenance: {
        source: "human_approval",
        toolName: toolOf(subject),
        actionClass: classOf(subject),
        sessionId: subject.session,
        about: topicsOf({ ...subject, text: redact(subject.text) }, subject.verdict.findings[0]).map(redact),
      },
    };
    const isMidLine = (this.#bytesFrom(Math.max(0, this.#offset - 1)).at(-1) ?? 10) !== 10;
    appendDurably(realPath(this.path), `${isMidLine ? "\n" : ""}${JSON.stringify(signal)}\n`);
    this.refresh();
  }

  /** A habit of denying what auto mode would allow here, or this very action where the kernel would. */
  habitAgainst(subject: Subject, byAuto: Finding[]): Habit | undefined {
    if (this.#tally.topics.size === 0) return undefined;
    const topics = byAuto.flatMap((finding) => topicsOf(subject, finding));
    if (byAuto.length > 0) topics.push(toolTopic(toolOf(subject)));
    if (subject.verdict.findings.length === 0) topics.push(...topicsOf(subject, undefined));
    return topics.map((topic) => this.#tally.habit(topic)).find(Boolean);
  }

  infer(): Pick<ProfileView, "inferred" | "evidence" | "habits" | "signals"> {
    const { approved, denied, skipped } = this.#tally.counts;
    return { ...this.#tally.infer(), signals: { file: this.path, approved, denied, skipped } };
  }

  #readOn(): void {
    let bytes = this.#bytesFrom(this.#offset - this.#end.length);
    if (!bytes.subarray(0, this.#end.length).equals(this.#end)) {
      this.#tally = new Tally();
      this.#offset = 0;
      this.#end = Buffer.alloc(0);
      bytes = this.#bytesFrom(0);
    }
    let at = this.#end.length;
    while (at < bytes.length) {
      const next = bytes.indexOf(10, at) + 1;
      const line = bytes.toString("utf8", at, next || bytes.length);
      const signal = signalIn(line);
      // A last line without its end may still be being written.
      if (!signal && next === 0) break;
      if (signal) this.#tally.add(signal);
      else if (line.trim() !== "") this.#tally.counts.skipped++;
      at = next || bytes.length;
    }
    this.#offset += at - this.#end.length;
    this.#end = Buffer.from(bytes.subarray(Math.max(0, at - OVERLAP), at));
  }

  #bytesFrom(offset: number): Buffer {
    if (!existsSync(this.path)) return Buffer.alloc(0);
    const fd = openSync(this.path, "r");
    try {
      const bytes = Buffer.allocUnsafe(Math.max(0, fstatSync(fd).size - offset));
      return bytes.subarray(0, readSync(fd, bytes, 0, bytes.length, offset));
    } finally {
      closeSync(fd);
    }
  }
}
