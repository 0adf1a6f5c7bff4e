// Sends every project's audit events to an OpenTelemetry backend: at least once, in order, from a saved position.
// It reads the logs' files in the background, so the gate never waits for it.
import { rmSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { readHead } from "../audit/head.ts";
import { entriesIn, partHolding } from "../audit/read.ts";
import type { Kernel } from "../kernel/kernel.ts";
import type { Project } from "../kernel/project.ts";
import { codeOf, messageOf, VantaError } from "../platform/errors.ts";
import { readText, writeAtomic } from "../platform/files.ts";
import { deliver, Refusal } from "./otlp.ts";
import { addressOf, type Destination, destinationOf, exportVariables, type Variables } from "./settings.ts";

/** Encoding a batch holds up the gate, so batches are small. */
const BATCH = 128;
const PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 30_000;
const LONGEST_RETRY_AFTER_MS = 600_000;

export interface ExportStatus {
  /** Null when export is off. */
  to: string | null;
  /** False when the settings are those of this kernel's environment, and end with it. */
  saved: boolean;
  /** Events not yet delivered, over all projects. */
  waiting: number;
  problem?: string;
}

export const variablesSchema = v.record(v.string(), v.string());

const exporters = new WeakMap<Kernel, Exporter>();

export function exporterOf(kernel: Kernel): Exporter {
  const exporter = exporters.get(kernel) ?? new Exporter(kernel);
  exporters.set(kernel, exporter);
  return exporter;
}

/**
 * Only `vanta serve` has an environment to take settings from. A kernel that is started on demand gets none of its
 * starter's, where a repository could have named its own address.
 */
export function startExport(kernel: Kernel): void {
  exporterOf(kernel).start(process.env);
}

class Exporter {
  readonly #kernel: Kernel;
  readonly #file: string;
  #to: Destination | undefined;
  #saved = false;
  #problem: string | undefined;
  #stop = new AbortController();
  #running: Promise<void> = Promise.resolve();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#file = join(kernel.vantaHome, "export.json");
  }

  start(env: Variables): void {
    try {
      const saved = readText(this.#file);
      this.#saved = saved !== undefined;
      const to = destinationOf(saved === undefined ? env : savedVariables(this.#file, saved));
      if (to && !this.#saved)
        this.#kernel.servedFrom?.project.log({ kind: "policy", event: turnedOn(to), by: "vanta serve" });
      this.#use(to);
    } catch (error) {
      this.#problem = messageOf(error);
      console.error(`vanta: audit events are not being exported: ${this.#problem}`);
    }
  }

  turnOn(variables: Variables, loggedIn: Project, by: string): void {
    const to = destinationOf(variables);
    if (!to) {
      throw new VantaError(
        "invalid",
        "set OTEL_EXPORTER_OTLP_ENDPOINT, and neither OTEL_SDK_DISABLED=true nor OTEL_LOGS_EXPORTER=none",
      );
    }
    loggedIn.log({ kind: "policy", event: turnedOn(to), by });
    writeAtomic(this.#file, `${JSON.stringify(exportVariables(variables), null, 2)}\n`);
    this.#saved = true;
    this.#use(to);
  }

  turnOff(loggedIn: Project, by: string): void {
    loggedIn.log({ kind: "policy", event: "export of audit events turned off", by });
    rmSync(this.#file, { force: true });
    this.#saved = false;
    this.#use(undefined);
  }

  get status(): ExportStatus {
    const to = this.#to;
    const waiting = to
      ? this.#kernel.projects.all().reduce((sum, project) => sum + backlogOf(project, to).waiting, 0)
      : 0;
    return { to: to ? addressOf(to) : null, saved: this.#saved, waiting, problem: this.#problem };
  }

  /** The last event that may be pruned, because the backend has it or none is wanted. */
  deliveredUpTo(project: Project): number {
    return this.#to ? backlogOf(project, this.#to).sent : Infinity;
  }

  #use(to: Destination | undefined): void {
    this.#stop.abort();
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    this.#to = to;
    this.#problem = undefined;
    // The earlier run may still have a batch on its way, and a position to save.
    if (to) this.#running = this.#running.then(() => this.#run(to, signal));
  }

  async #run(to: Destination, signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; ) {
      const { more, failure } = await this.#sendRound(to, signal).catch((error) => ({ more: false, failure: error }));
      if (signal.aborted) return;
      this.#problem = failure === undefined ? undefined : messageOf(failure) || codeOf(failure);
      failures = failure === undefined ? 0 : failures + 1;
      // Spread out, so that a fleet does not come back all at once.
      const backOff = Math.min(PAUSE_MS * 1.5 ** failures, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
      const asked = failure instanceof Refusal ? Math.min(failure.retryAfterMs, LONGEST_RETRY_AFTER_MS) : 0;
      if (!more || asked > 0) await sleep(Math.max(backOff, asked), undefined, { signal, ref: false }).catch(() => {});
    }
  }

  /** Each project gets a turn, so that neither a long history nor a fault in one holds up the others. */
  async #sendRound(to: Destination, signal: AbortSignal): Promise<{ more: boolean; failure: unknown }> {
    let more = false;
    let failure: unknown;
    for (const project of this.#kernel.projects.all()) {
      try {
        if (!signal.aborted && (await sendPart(project, to, signal))) more = true;
      } catch (error) {
        failure = error;
        if (error instanceof Refusal && error.retryAfterMs > 0) break;
      }
    }
    return { more, failure };
  }
}

const turnedOn = (to: Destination): string => `export of audit events to ${addressOf(to)} turned on`;

function savedVariables(file: string, text: string): Variables {
  try {
    return v.parse(variablesSchema, JSON.parse(text));
  } catch {
    throw new VantaError("invalid", `${file} is damaged; run vanta audit export on again`);
  }
}

/** Holds `SEQ CHAIN ADDRESS`. Another chain or another backend starts from the oldest event that is kept. */
const positionFile = (project: Project): string => join(project.stateDir, "audit-exported");

/** Read from the head, so that a project with nothing to send is not opened. */
function backlogOf(project: Project, to: Destination): { sent: number; waiting: number } {
  const head = readHead(project.stateDir);
  if (typeof head !== "object") return { sent: 0, waiting: 0 };
  const [seq, chain, address] = readText(positionFile(project))?.split(" ") ?? [];
  const saved = chain === head.facts.id && address === addressOf(to) ? Number(seq) || 0 : 0;
  const sent = Math.max(saved, head.facts.start.seq);
  return { sent, waiting: Math.max(0, head.marks.written.seq - sent) };
}

/** Sends what is left of one of the log's files, and says whether later files wait. */
async function sendPart(project: Project, to: Destination, signal: AbortSignal): Promise<boolean> {
  if (backlogOf(project, to).waiting === 0) return false;
  const { audit } = project.openLedgers();
  const first = backlogOf(project, to).sent + 1;
  const part = partHolding(audit, first);
  // Only what is synced: after a power cut, the number of an event that was lost is given out again.
  const head = audit.synced;
  if (!part || !head || head.seq < first) return false;
  const last = Math.min(part.last, head.seq);
  const { id } = audit.extent;
  const resource = {
    "service.name": "vanta",
    "host.name": hostname(),
    ...to.resource,
    "vanta.project": project.root,
    "vanta.chain": id,
  };
  const save = async (seq: number): Promise<void> => {
    const file = positionFile(project);
    await writeFile(`${file}.tmp`, `${seq} ${id} ${addressOf(to)}`, { mode: 0o600 });
    await rename(`${file}.tmp`, file);
  };

  for await (const entries of entriesIn(audit.place.dir, { ...part, first, last })) {
    if (signal.aborted) return false;
    for (let at = 0; at < entries.length; at += BATCH) {
      const batch = entries.slice(at, at + BATCH);
      await deliver(to, { resource, entries: batch, head });
      await save(batch.at(-1)?.seq ?? last);
    }
  }
  // Lines that were removed from the file cannot be sent; the backend sees the gap in the numbers.
  await save(last);
  return last < head.seq;
}
