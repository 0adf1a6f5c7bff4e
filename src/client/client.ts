import type { IncomingMessage } from "node:http";
import { json } from "node:stream/consumers";
import type { Action } from "../core/action.ts";
import type { Verdict } from "../core/verdict.ts";
import { operatorTokenPath } from "../kernel/address.ts";
import type {
  ApprovalRequest,
  Explanation,
  GateAnswer,
  GateOptions,
  ProjectInfo,
  RunResult,
  Status,
  StreamEvent,
} from "../kernel/protocol.ts";
import type { Approval } from "../ledgers/approvals.ts";
import type { Goal } from "../ledgers/goals.ts";
import type { LoopStatus, LoopSummary } from "../ledgers/loops.ts";
import { codeOf } from "../platform/errors.ts";
import { readText } from "../platform/files.ts";
import { findHomes } from "../platform/home.ts";
import { findRoot, realFolder } from "../platform/project.ts";
import { Connection } from "./connection.ts";
import { eventParser } from "./event-stream.ts";
import { reachKernel } from "./launcher.ts";

export interface ConnectOptions {
  /** Defaults to `VANTA_ROOT`, else the enclosing git work tree, else the working folder. */
  root?: string;
  /** An agent's client, the default, cannot approve or change the policy. */
  as?: "agent" | "operator";
  /** Where `HOME`, `VANTA_HOME` and `VANTA_ROOT` are read from. */
  env?: Record<string, string | undefined>;
}

/** A client for one project. It starts the kernel when none is running. */
export async function connect({ root, as = "agent", env = process.env }: ConnectOptions = {}): Promise<Client> {
  const homes = findHomes(env);
  const folder = root === undefined ? findRoot(process.cwd(), env) : realFolder(root);
  const connection = new Connection(homes, (await reachKernel(homes)).socket);
  const clientWith = (tokenFile: string): Client => new Client(connection, folder, readText(tokenFile)?.trim() ?? "");
  const operator = clientWith(operatorTokenPath(homes.vantaHome));
  return as === "operator" ? operator : clientWith((await operator.openProject()).token_file);
}

const fieldsOf = (action: Action | string): Action => (typeof action === "string" ? { text: action } : action);

export class Client {
  readonly root: string;
  readonly #connection: Connection;
  readonly #token: string;

  /** Use `connect`. */
  constructor(connection: Connection, root: string, token: string) {
    this.#connection = connection;
    this.root = root;
    this.#token = token;
  }

  /** The same client, for another project. Only the operator's token opens that. */
  at(root: string): Client {
    return new Client(this.#connection, root, this.#token);
  }

  status(): Promise<Status> {
    return this.get("/api/status");
  }

  /** Creates the project's `.vanta/`. */
  openProject(): Promise<ProjectInfo> {
    return this.post("/api/projects");
  }

  /** The kernel's verdict, which it logs. */
  assess(action: Action | string): Promise<Verdict> {
    return this.post("/api/assess", fieldsOf(action));
  }

  /** What the gate would say. Nothing is logged or queued. */
  explain(action: Action | string, options: Pick<GateOptions, "mode"> = {}): Promise<Explanation> {
    return this.post("/api/explain", { ...options, ...fieldsOf(action) });
  }

  /** Call this just before acting, and act only on `allow`. */
  gate(action: Action | string, options: GateOptions = {}, signal?: AbortSignal): Promise<GateAnswer> {
    return this.post("/api/gate", { ...options, ...fieldsOf(action) }, signal);
  }

  propose(action: Action | string, options: GateOptions = {}): Promise<Approval> {
    return this.post("/api/approvals/propose", { ...options, ...fieldsOf(action) });
  }

  approvals(status?: Approval["status"]): Promise<Approval[]> {
    return this.get(status ? `/api/approvals?status=${status}` : "/api/approvals");
  }

  /** What waits for a person: in every project for the operator, in its own for an agent. */
  pending(): Promise<ApprovalRequest[]> {
    return this.getAll("/api/approvals/pending");
  }

  /** Resolves once the request is answered or has expired, or after `ms`. */
  waitFor(id: number, ms?: number, signal?: AbortSignal): Promise<Approval & Partial<ApprovalRequest>> {
    return this.get(`/api/approvals/${id}?wait=${ms ?? ""}`, signal);
  }

  answer(id: number, decision: "approve" | "deny", note?: string): Promise<Approval> {
    return this.post("/api/approvals", { id, decision, note });
  }

  goals(): Promise<Goal[]> {
    return this.get("/api/goals");
  }

  addGoal(text: string): Promise<Goal> {
    return this.post("/api/goals", text);
  }

  completeGoal(id: number): Promise<Goal> {
    return this.post(`/api/goals/complete/${id}`);
  }

  loops(): Promise<LoopSummary[]> {
    return this.get("/api/loops");
  }

  steerLoop(id: string, verb: "pause" | "resume" | "kill"): Promise<{ id: string; status: LoopStatus }> {
    return this.post(`/api/loops/${verb}/${encodeURIComponent(id)}`);
  }

  clearEscalation(id: string, escalation: string): Promise<{ cleared: string; resumed: boolean }> {
    return this.post(`/api/loops/clear/${encodeURIComponent(id)}/${encodeURIComponent(escalation)}`);
  }

  log(text: string): Promise<{ logged: true }> {
    return this.post("/api/log", text);
  }

  run(instruction: string, options: GateOptions = {}): Promise<RunResult> {
    return this.post("/api/run", { ...options, text: instruction });
  }

  /** The project's events as they happen, from the moment this resolves until the kernel stops or `signal` aborts. */
  async events(signal?: AbortSignal, scope: "project" | "all" = "project"): Promise<AsyncIterable<StreamEvent>> {
    const path = scope === "all" ? "/api/events" : this.#inProject("/api/events");
    const input = await this.#connection.send("GET", path, this.#token, undefined, signal);
    return readEvents(input);
  }

  /** Any route of the API, for this project. */
  get<T>(path: string, signal?: AbortSignal): Promise<T> {
    return this.#call("GET", path, undefined, signal);
  }

  /** As `get`, but with the operator's token it is about all projects. */
  async getAll<T>(path: string): Promise<T> {
    return (await json(await this.#connection.send("GET", path, this.#token))) as T;
  }

  /** A string is sent as it is, anything else as JSON. */
  post<T>(path: string, body: unknown = "", signal?: AbortSignal): Promise<T> {
    return this.#call("POST", path, typeof body === "string" ? body : JSON.stringify(body), signal);
  }

  close(): void {
    this.#connection.destroy();
  }

  async #call<T>(method: string, path: string, body?: string, signal?: AbortSignal): Promise<T> {
    return (await json(await this.#connection.send(method, this.#inProject(path), this.#token, body, signal))) as T;
  }

  #inProject(path: string): string {
    return `${path}${path.includes("?") ? "&" : "?"}root=${encodeURIComponent(this.root)}`;
  }
}

async function* readEvents(stream: IncomingMessage): AsyncIterable<StreamEvent> {
  const parse = eventParser();
  try {
    for await (const chunk of stream.setEncoding("utf8")) yield* parse(chunk);
  } catch (error) {
    // The stream has no proper end: it is cut when either side goes.
    if (codeOf(error) !== "ECONNRESET" && codeOf(error) !== "ABORT_ERR") throw error;
  }
}
