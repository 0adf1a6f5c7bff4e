// Switches the export of audit events on and off. The exporter itself is another bundle, run on another thread.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Worker } from "node:worker_threads";
import * as v from "valibot";
import { backlogOf, rejectedBy, retryRejected } from "../audit/exported.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { readEditedText, writeAtomic } from "../platform/files.ts";
import { builtFile } from "../platform/installation.ts";
import type { Checkout, Project } from "./project.ts";

type Variables = Record<string, string | undefined>;

export interface ExportJob {
  vantaHome: string;
  variables: Variables;
}

/** What the exporter makes of its settings. It is empty when they turn export off. */
export interface ExportPlan {
  address?: string;
  /** Those that bear on export. */
  variables?: Variables;
  problem?: string;
}

export interface ExportStatus {
  /** Null when export is off. */
  to: string | null;
  /** False when the settings are those of this kernel's environment, and end with it. */
  saved: boolean;
  /** Events not yet sent, over all projects. */
  waiting: number;
  /** Events that the backend refused for good, if there are any. */
  rejected?: number;
  problem?: string;
}

export interface ExportParts {
  vantaHome: string;
  projects: { all(): Project[] };
  servedFrom?: Checkout;
  permissions: { files: { managed: { path: string; read(): { value: { export?: Variables } } } } };
}

export const variablesSchema = v.record(v.string(), v.string());

const MANAGED_CHECK_MS = 1000;

const switches = new WeakMap<ExportParts, ExportSwitch>();

export function exportOf(kernel: ExportParts): ExportSwitch {
  const known = switches.get(kernel) ?? new ExportSwitch(kernel);
  switches.set(kernel, known);
  return known;
}

const turnedOn = (address: string): string => `export of audit events to ${address} turned on`;

class ExportSwitch {
  readonly #kernel: ExportParts;
  readonly #file: string;
  #running?: { worker: Worker; address: string };
  #saved = false;
  #problem?: string;
  /** Changes take turns, and what depends on their outcome waits for them. */
  #changing: Promise<unknown> = Promise.resolve();

  constructor(kernel: ExportParts) {
    this.#kernel = kernel;
    this.#file = join(kernel.vantaHome, "export.json");
  }

  /** Starts the export that is set, and follows the managed file from then on. */
  resume(env: Variables): Promise<void> {
    let managed = this.#managed();
    setInterval(() => {
      if (isDeepStrictEqual(managed, this.#managed())) return;
      managed = this.#managed();
      void this.#restart(env);
    }, MANAGED_CHECK_MS).unref();
    return this.#restart(env);
  }

  #managed(): Variables | undefined {
    return this.#kernel.permissions.files.managed.read().value.export;
  }

  #refuseIfManaged(): void {
    const { path } = this.#kernel.permissions.files.managed;
    if (this.#managed()) throw new VantaError("forbidden", `the export is set by ${path}`);
  }

  /** With the managed settings, or else the saved ones, or else those of this environment. */
  #restart(env: Variables): Promise<void> {
    return this.#inTurn(async () => {
      await this.#stop();
      const managed = this.#managed();
      const saved = managed ? undefined : readEditedText(this.#file);
      this.#saved = (managed ?? saved) !== undefined;
      if (managed) await this.#start({ ...managed }, () => {});
      else if (saved !== undefined) await this.#start(this.#parse(saved), () => {});
      else if (env.OTEL_EXPORTER_OTLP_ENDPOINT || env.OTEL_EXPORTER_OTLP_LOGS_ENDPOINT) {
        const project = this.#kernel.servedFrom?.project;
        await this.#start({ ...env }, (to) => project?.log({ kind: "policy", event: turnedOn(to), by: "vanta serve" }));
      }
    }).catch((error: unknown) => {
      this.#problem = messageOf(error);
      console.error(`vanta: audit events are not being exported: ${this.#problem}`);
    });
  }

  async turnOn(given: Variables, loggedIn: Project, by: string): Promise<void> {
    this.#refuseIfManaged();
    const save = (address: string, variables?: Variables): void => {
      loggedIn.log({ kind: "policy", event: turnedOn(address), by });
      writeAtomic(this.#file, `${JSON.stringify(variables, null, 2)}\n`);
      this.#saved = true;
    };
    if (await this.#inTurn(() => this.#start(given, save, { retriesRejected: true }))) return;
    const needs = "set OTEL_EXPORTER_OTLP_ENDPOINT, and neither OTEL_SDK_DISABLED=true nor OTEL_LOGS_EXPORTER=none";
    throw new VantaError("invalid", needs);
  }

  turnOff(loggedIn: Project, by: string): Promise<void> {
    return this.#inTurn(() => {
      this.#refuseIfManaged();
      loggedIn.log({ kind: "policy", event: "export of audit events turned off", by });
      rmSync(this.#file, { force: true });
      this.#saved = false;
      return this.#stop();
    });
  }

  async status(): Promise<ExportStatus> {
    await this.#changing;
    const to = this.#running?.address;
    const backlogs = to ? this.#kernel.projects.all().map(({ stateDir }) => backlogOf(stateDir, to).waiting) : [];
    const waiting = backlogs.reduce((sum, each) => sum + each, 0);
    const refusals = to ? this.#kernel.projects.all().flatMap(({ stateDir }) => rejectedBy(stateDir, to) ?? []) : [];
    const rejected = refusals.reduce((sum, { count }) => sum + count, 0) || undefined;
    const remedy = "once that is mended, vanta audit export on sends the rejected events again";
    const problem = this.#problem ?? (refusals[0] && `${refusals[0].message}; ${remedy}`);
    return { to: to ?? null, saved: this.#saved, waiting, rejected, problem };
  }

  /** The last event that may be pruned, because the backend has it or none is wanted. */
  async deliveredUpTo({ stateDir }: Project): Promise<number> {
    await this.#changing;
    const to = this.#running?.address;
    return to ? Math.min(backlogOf(stateDir, to).sent, (rejectedBy(stateDir, to)?.first ?? Infinity) - 1) : Infinity;
  }

  #inTurn<Result>(change: () => Promise<Result>): Promise<Result> {
    const changed = this.#changing.then(change);
    this.#changing = changed.catch(() => {});
    return changed;
  }

  /** False when the variables turn export off. Nothing is sent until `record` has returned. */
  async #start(
    variables: Variables,
    record: (address: string, variables?: Variables) => void,
    { retriesRejected = false } = {},
  ): Promise<boolean> {
    const workerData: ExportJob = { vantaHome: this.#kernel.vantaHome, variables };
    // With V8's own limit, the thread would take 30 MB more and be no quicker.
    const worker = new Worker(builtFile("exporter.cjs"), {
      workerData,
      resourceLimits: { maxYoungGenerationSizeMb: 3 },
    });
    try {
      const [plan] = (await once(worker, "message")) as [ExportPlan];
      if (plan.problem) throw new VantaError("invalid", plan.problem);
      if (!plan.address) return false;
      record(plan.address, plan.variables);
      await this.#stop();
      for (const { stateDir } of retriesRejected ? this.#kernel.projects.all() : [])
        retryRejected(stateDir, plan.address);
      this.#running = { worker, address: plan.address };
    } finally {
      if (this.#running?.worker !== worker) void worker.terminate();
    }
    const report = (problem: unknown): void => {
      if (this.#running?.worker === worker) this.#problem = problem === undefined ? undefined : messageOf(problem);
    };
    worker.on("message", report).on("error", report).postMessage("start");
    return true;
  }

  async #stop(): Promise<void> {
    const worker = this.#running?.worker;
    this.#running = undefined;
    this.#problem = undefined;
    await worker?.terminate();
  }

  #parse(saved: string): Variables {
    try {
      return v.parse(variablesSchema, JSON.parse(saved));
    } catch {
      throw new VantaError("invalid", `${this.#file} is damaged; run vanta audit export on again`);
    }
  }
}
