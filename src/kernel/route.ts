import { existsSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Writable } from "node:stream";
import * as v from "valibot";
import { holdsLedgers } from "../ledgers/folder.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { mainRootOf, realFolder } from "../platform/project.ts";
import type { Checkout, Project } from "./project.ts";
import type { Projects } from "./projects.ts";
import type { Access, Caller } from "./tokens.ts";

/** `Parts` are the parts of the kernel that the handler uses. */
export interface Route<Parts = unknown> {
  method: "GET" | "POST";
  /** A segment such as `:id` matches anything, and becomes one of the request's `params`. */
  path: string;
  /** The least token that may call it: the operator's can do all that a project's can, and that all that the hook's can. */
  access: Access;
  /** Whether it creates the project's `.vanta/`. */
  movesIn?: boolean;
  /** The largest body, in bytes, where the default is too small. */
  limit?: number;
  /** The result is sent as JSON, unless the handler has started an answer of its own. */
  handle: (request: ApiRequest<Parts>) => unknown;
}

/** What it takes to find the project that a request is about. */
export interface ProjectLookup {
  projects: Pick<Projects, "checkout" | "byId">;
  /** Where `vanta serve` was started. */
  servedFrom?: Checkout;
}

/** One request to the HTTP API, once it has been let in. */
export class ApiRequest<Parts = unknown> {
  readonly kernel: Parts;
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** Absent only on an open route. */
  caller?: Caller;
  params: string[] = [];
  query = new URLSearchParams();
  body = "";
  #checkout?: Checkout;
  #whyNoCheckout?: unknown;

  constructor(kernel: Parts, request: IncomingMessage, response: ServerResponse) {
    this.kernel = kernel;
    this.request = request;
    this.response = response;
  }

  /** Who the log names as having done it. */
  get by(): string {
    return this.caller?.name ?? "nobody";
  }

  /** Whether the call is about one project, and not the operator's view of them all. */
  get namesProject(): boolean {
    return this.caller?.role === "project" || this.query.has("root");
  }

  /** The work tree in `?root=`, else the token's project, else the one that `vanta serve` was started in. */
  get checkout(): Checkout {
    if (this.#checkout) return this.#checkout;
    throw this.#whyNoCheckout ?? new VantaError("invalid", "name the project: add ?root=PATH, or use its own token");
  }

  get project(): Project {
    return this.checkout.project;
  }

  /** A failure here matters only to a handler that asks for the project, so it is kept until one does. */
  openProject(lookup: ProjectLookup, movesIn: boolean): void {
    try {
      const checkout = this.#select(lookup);
      const project = this.caller?.role === "hook" ? undefined : checkout?.project;
      // A project that may have moved here keeps its ledgers untouched until the operator has said.
      const isSettled = project !== undefined && project.maybeMovedFrom === undefined;
      if (isSettled && (movesIn || (!project.movedIn && holdsLedgers(project.root)))) project.moveIn();
      this.#checkout = checkout;
    } catch (error) {
      this.#whyNoCheckout = error;
    }
  }

  /** Aborts when the caller hangs up. */
  gone(): AbortSignal {
    return whenClosed(this.response);
  }

  /** The body as trimmed text, which must not be blank. A JSON object that is labelled as such gives its `text`. */
  text(what: string): string {
    const isJson = this.request.headers["content-type"]?.includes("json") && /^\s*\{/.test(this.body);
    const text = (isJson ? this.json(v.object({ text: v.string() })).text : this.body).trim();
    if (text === "") throw new VantaError("invalid", `the ${what} is blank`);
    return text;
  }

  json<Schema extends v.GenericSchema>(schema: Schema): v.InferOutput<Schema> {
    let value: unknown;
    try {
      value = JSON.parse(this.body.trim() || "{}");
    } catch (error) {
      throw new VantaError("invalid", `the body is not JSON: ${messageOf(error)}`);
    }
    return checked(schema, value);
  }

  #select({ projects, servedFrom }: ProjectLookup): Checkout | undefined {
    const { caller } = this;
    const root = this.query.get("root");
    if (root !== null && !root.startsWith("/")) throw new VantaError("invalid", "root must be an absolute path");
    if (caller?.role !== "project")
      return root === null ? servedFrom && projects.checkout(servedFrom.root) : projects.checkout(root);
    const project = projects.byId(caller.projectId);
    if (!project) throw new VantaError("unauthenticated", "this token's project is not known; run vanta doctor there");
    if (root === null)
      return existsSync(project.root) ? projects.checkout(project.root) : { project, root: project.root };
    if (mainRootOf(realFolder(root)) !== project.root)
      throw new VantaError("forbidden", "this token is another project's");
    return projects.checkout(root);
  }
}

export function whenClosed(stream: Writable): AbortSignal {
  if (stream.destroyed) return AbortSignal.abort();
  const controller = new AbortController();
  stream.once("close", () => controller.abort());
  return controller.signal;
}

export function checked<Schema extends v.GenericSchema>(schema: Schema, value: unknown): v.InferOutput<Schema> {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  throw new VantaError("invalid", `${v.getDotPath(issue) ?? "the request"}: ${issue.message}`);
}

export function numericId(text = ""): number {
  if (!/^\d{1,15}$/.test(text)) throw new VantaError("invalid", `"${text}" is not an id`);
  return Number(text);
}
