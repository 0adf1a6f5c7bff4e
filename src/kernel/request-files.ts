import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { TOLD_BY_TEXT } from "../core/phrase.ts";
import { messageOf } from "../platform/errors.ts";
import { makePrivateFolder, readText, writeAtomic } from "../platform/files.ts";
import { redactorFor } from "../secrets/redact.ts";
import type { ApprovalRequest } from "./protocol.ts";

/** The kernel's own record of a request. Only this, never a row in the project's folder, releases an action. */
export interface Held {
  projectId: string;
  request: ApprovalRequest;
  /** Of the exact action, its effects and its folder. Gone once the approval is used or the denial heard. */
  fingerprint?: string;
  lifetime: number;
  /** Sessions that have heard the denial, other than the one that asked. */
  heardBy?: string[];
  /** The answer was recorded before its row in the ledger was. */
  isRowLate?: boolean;
  /** Release 0.1.0 put the question, which offered nothing for the rest of a session. */
  isUpgraded?: boolean;
}

export const keyOf = (projectId: string, id: number): string => `${projectId}-${id}`;

/** Fields that must read back exactly, and hold no text of the agent's. */
const EXACT = new Set(["projectId", "fingerprint", "project", "root", "sessionKey"]);

const UPGRADE_NOTE = "queued before an upgrade, so it is asked again if Vanta now finds more in it";

function upgraded({ request, ...held }: Held): Held {
  const reason = request.status === "pending" ? `${request.reason}; ${UPGRADE_NOTE}` : request.reason;
  return { ...held, isUpgraded: true, request: { ...request, reason, isDetailLost: !TOLD_BY_TEXT.has(request.tool) } };
}

/** One file for each record, so that a restart loses no request and revives no used approval. */
export class RequestFiles {
  readonly #dir: string;

  constructor(vantaHome: string) {
    this.#dir = makePrivateFolder(join(vantaHome, "requests"));
  }

  load(): Held[] {
    const paths = readdirSync(this.#dir).flatMap((name) => (name.endsWith(".json") ? join(this.#dir, name) : []));
    return paths.flatMap((path) => {
      try {
        const held: Held = JSON.parse(readText(path) ?? "");
        if (typeof held.request.expiresAt !== "number") throw new Error("it has no expiry");
        return held.request.isDetailLost === undefined ? upgraded(held) : held;
      } catch (error) {
        console.error(`${path} is damaged and releases nothing: ${messageOf(error)}`);
        return [];
      }
    });
  }

  /** The person must see just what will run, so secrets and file contents are left out on disk only. */
  save(held: Held): void {
    const { detail, isDetailLost = false } = held.request;
    const request = { ...held.request, detail: undefined, isDetailLost: isDetailLost || detail !== undefined };
    const redact = redactorFor(request.text);
    const masked = (name: string, value: unknown): unknown =>
      typeof value === "string" && !EXACT.has(name) ? redact(value) : value;
    writeAtomic(this.#pathOf(held), JSON.stringify({ ...held, request }, masked));
  }

  remove(held: Held): void {
    rmSync(this.#pathOf(held), { force: true });
  }

  #pathOf({ projectId, request }: Held): string {
    return join(this.#dir, `${keyOf(projectId, request.id)}.json`);
  }
}
