// What a server's tools were when they were first seen, and what it says of them now.
import { dirname, join } from "node:path";
import * as v from "valibot";
import type { ToolClaim } from "../core/action.ts";
import { fieldsOf } from "../core/phrase.ts";
import { ConfigFile, parseJsonc } from "../platform/config.ts";
import { VantaError } from "../platform/errors.ts";
import { makePrivateFolder } from "../platform/files.ts";
import { sha256 } from "../platform/hash.ts";

type Definition = Record<string, unknown>;

/** By the tool's name. Pairs, because a server may call a tool `__proto__`. */
const pinsSchema = v.object({ tools: v.optional(v.array(v.tuple([v.string(), v.string()])), []) });

const sortedKeys = (_key: string, value: unknown): unknown =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** All that the model reads of a tool, and that a verdict may rest on. */
const digestOf = ({ title, description, inputSchema, outputSchema, annotations }: Definition): string =>
  sha256(JSON.stringify({ title, description, inputSchema, outputSchema, annotations }, sortedKeys));

/** A tool as a call finds it. */
export interface ToolState {
  claim?: ToolClaim;
  /** The digest of its present definition, if that or one shown earlier in this session is not the pinned one. */
  changedTo?: string;
}

export class Definitions {
  readonly #file: ConfigFile<v.InferOutput<typeof pinsSchema>>;
  readonly #trustsAnnotations: boolean;
  readonly #current = new Map<string, Definition>();
  /** The model has read each of these, so a server does not clear itself by going back to the old one. */
  readonly #shown = new Map<string, Set<string>>();

  constructor(vantaHome: string, server: string, trustsAnnotations: boolean) {
    const parse = (text: string, path: string): v.InferOutput<typeof pinsSchema> => parseJsonc(pinsSchema, text, path);
    this.#file = new ConfigFile(join(vantaHome, "mcp", `${server}.json`), parse, "operator");
    this.#trustsAnnotations = trustsAnnotations;
  }

  has(tool: string): boolean {
    return this.#current.has(tool);
  }

  /** The server has said that its list has changed. */
  expire(): void {
    this.#current.clear();
  }

  /** Takes in one page of `tools/list`, and pins the tools that are new. */
  see(tools: unknown): void {
    for (const definition of (Array.isArray(tools) ? tools : []).map(fieldsOf)) {
      const name = String(definition.name);
      this.#current.set(name, definition);
      this.#shown.set(name, (this.#shown.get(name) ?? new Set<string>()).add(digestOf(definition)));
    }
    const pins = this.#pins();
    const unpinned = [...this.#current].filter(([name]) => !pins.has(name));
    if (unpinned.length > 0) this.#pin(unpinned.map(([name, definition]) => [name, digestOf(definition)]));
  }

  stateOf(tool: string): ToolState {
    const definition = this.#current.get(tool);
    const pinned = this.#pins().get(tool);
    const hasChanged = [...(this.#shown.get(tool) ?? [])].some((digest) => digest !== pinned);
    // A tool that is no longer listed may have become anything.
    if (!definition) return pinned === undefined ? {} : { changedTo: digestOf({}) };
    const changedTo = hasChanged ? digestOf(definition) : undefined;
    const { readOnlyHint, destructiveHint } = fieldsOf(definition.annotations);
    if (readOnlyHint === false || destructiveHint === true) return { claim: "changes", changedTo };
    return { claim: readOnlyHint === true && this.#trustsAnnotations ? "only-reads" : undefined, changedTo };
  }

  /** A person has approved a call of the tool as it is now. */
  accept(tool: string, digest: string): void {
    this.#pin([[tool, digest]]);
    const definition = this.#current.get(tool);
    this.#shown.set(tool, new Set(definition ? [digestOf(definition)] : []));
  }

  #pins(): Map<string, string> {
    const { value, problem } = this.#file.read();
    if (problem) throw new VantaError("invalid", `${problem}; delete that file to take the tools as they are now`);
    return new Map(value.tools);
  }

  #pin(added: [string, string][]): void {
    makePrivateFolder(dirname(this.#file.path));
    this.#file.prepare((_, { tools }) => `${JSON.stringify({ tools: [...new Map([...tools, ...added])] })}\n`)();
  }
}
