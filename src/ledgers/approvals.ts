import { join } from "node:path";
import type { Risk } from "../core/verdict.ts";
import { type Columns, Table, wordIn } from "./table.ts";

export const APPROVAL_STATUSES = ["pending", "approved", "denied", "expired"] as const;

/** A row of approvals.tsv. It is a record for people to read, and releases nothing. */
export interface Approval {
  id: number;
  text: string;
  risk: Risk;
  needs_human: boolean;
  status: (typeof APPROVAL_STATUSES)[number];
  reason: string;
}

/** Each answer rewrites approvals.tsv, so past this many lines the older decided rows move to the archive. */
const ARCHIVE_AT = 2000;
const ARCHIVE_EVERY = 100;
const RECENT_ROWS = 500;

const columns: Columns<Approval> = {
  layout: "an id, a text, a risk, true or false, a status and a reason",
  parse(id, [text, riskCell, humanCell, statusCell, reason = "", ...extra]) {
    const risk = wordIn(["allow", "ask", "block"], riskCell);
    const human = wordIn(["true", "false"], humanCell);
    const status = wordIn(APPROVAL_STATUSES, statusCell);
    if (text === undefined || !risk || !human || !status || extra.length > 0) return undefined;
    return { id, text, risk, needs_human: human === "true", status, reason };
  },
  format: (row) => [row.text, row.risk, String(row.needs_human), row.status, row.reason],
};

export class ApprovalLedger {
  readonly recent: Table<Approval>;
  readonly #archivePath: string;

  constructor(dir: string) {
    this.recent = new Table(join(dir, "approvals.tsv"), columns);
    this.#archivePath = join(dir, "approvals-archive.tsv");
  }

  /** Whether it is too long to be rewritten for each answer. */
  get isLong(): boolean {
    return this.recent.size > ARCHIVE_AT;
  }

  /** Oldest first. */
  all(): Approval[] {
    // A crash while archiving leaves a row in both files.
    const byId = new Map([...this.#archive().rows(), ...this.recent.rows()].map((row) => [row.id, row]));
    return [...byId.values()].sort((a, b) => a.id - b.id);
  }

  find(id: number): Approval | undefined {
    return this.recent.find(id) ?? this.#archive().find(id);
  }

  add(text: string, risk: Risk, reason: string, floor: number): Approval {
    const row = this.recent.add((id) => ({ id, text, risk, needs_human: true, status: "pending", reason }), floor);
    // Only now and then, as rows that are still waiting can keep the file long.
    if (this.isLong && row.id % ARCHIVE_EVERY === 1) {
      this.recent.moveTo(this.#archivePath, ({ id, status }) => status !== "pending" && id <= row.id - RECENT_ROWS);
    }
    return row;
  }

  /** Moves every row into the ledger of another folder. */
  moveInto(target: ApprovalLedger): void {
    this.#archive().moveTo(target.#archivePath, () => true);
    this.recent.moveTo(target.recent.path, () => true);
  }

  /** Read afresh each time, so that history takes no memory. */
  #archive(): Table<Approval> {
    return new Table(this.#archivePath, columns);
  }
}
