// Files that people edit by hand: read when they change, checked against a schema, and faulted with their line.
import { existsSync, realpathSync, statSync } from "node:fs";
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import * as v from "valibot";
import { messageOf, VantaError } from "./errors.ts";
import { readEditedText, stampOf, writeAtomic } from "./files.ts";

const MAX_BYTES = 8 * 2 ** 20;

export const faultAt = (path: string, line: number, what: string): VantaError =>
  new VantaError("invalid", `${path}:${line}: ${what}`);

/** A schema's complaint, for a person. */
export function describeIssue(issue: v.BaseIssue<unknown>): string {
  const where = v.getDotPath(issue);
  if (issue.path?.at(-1)?.origin !== "key" || !issue.type.endsWith("object")) {
    return where ? `${where}: ${issue.message}` : issue.message;
  }
  return issue.expected === "never" ? `${where} is not a known key` : `${where} is missing`;
}

/** The second of two equal keys, which would silently replace the first. */
function repeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const key = child.type === "property" ? child.children?.[0] : undefined;
    if (key && seen.has(key.value)) return key;
    seen.add(key?.value);
    const below = repeatedKey(child);
    if (below) return below;
  }
  return undefined;
}

/** Reads a JSON object that may have comments and trailing commas. An empty file is an empty object. */
export function parseJsonc<Schema extends v.GenericSchema>(
  schema: Schema,
  text: string,
  path: string,
): v.InferOutput<Schema> {
  const fault = (offset: number, what: string): Error => faultAt(path, text.slice(0, offset).split("\n").length, what);
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const [error] = errors;
  if (error) {
    const words = printParseErrorCode(error.error).replace(/(?<=[a-z])(?=[A-Z])/g, " ");
    const found = text.slice(error.offset, error.offset + Math.min(error.length, 20));
    throw fault(error.offset, `not valid JSON: ${words.toLowerCase()}${found && ` at ${found}`}`);
  }
  if (tree && tree.type !== "object") throw fault(tree.offset, "expected an object, in { and }");
  const repeated = tree && repeatedKey(tree);
  if (repeated) throw fault(repeated.offset, `"${repeated.value}" is given twice`);

  const parsed = v.safeParse(schema, tree ? getNodeValue(tree) : {}, { abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  const keys = (issue.path ?? []).map(({ key }) => key) as JSONPath;
  const node = tree && (findNodeAtLocation(tree, keys) ?? findNodeAtLocation(tree, keys.slice(0, -1)));
  throw fault(node?.offset ?? 0, describeIssue(issue));
}

/** Sets or, with `undefined`, removes one value, and keeps the comments and the rest of the text. */
export function editJsonc(text: string, keys: JSONPath, value: unknown): string {
  const start = parseTree(text) ? text : `${text}${text && "\n"}{}\n`;
  return applyEdits(start, modify(start, keys, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
}

export interface Reading<T> {
  path: string;
  /** From the last good version, or what an empty file gives. */
  value: T;
  /** The last good version. Absent when there is no file, or it has never been good. */
  text?: string;
  /** Why the file, as it is now, cannot be used. */
  problem?: string;
}

/** Whether nothing is known of what a file is meant to say. */
export const isUnknown = ({ problem, text }: Reading<unknown>): boolean => problem !== undefined && text === undefined;

export class ConfigFile<T> {
  readonly path: string;
  readonly #parse: (text: string, path: string) => T;
  readonly #mayBeLink: boolean;
  #stamp = "";
  #reading: Reading<T>;

  /** The operator's own files may be links into a folder of dotfiles. A project's may not: they can be a stranger's. */
  constructor(path: string, parse: (text: string, path: string) => T, owner: "operator" | "project") {
    this.path = path;
    this.#parse = parse;
    this.#mayBeLink = owner === "operator";
    this.#reading = { path, value: parse("", path) };
  }

  /** Costs one `stat`, and gives the same object, while the file is unchanged. */
  read(): Reading<T> {
    const { path } = this;
    let stamp = "no stamp";
    try {
      stamp = stampOf(path);
      if (stamp === this.#stamp) return this.#reading;
      const text = this.#text();
      this.#reading = { path, text, value: this.#parse(text ?? "", path) };
    } catch (error) {
      const problem = error instanceof VantaError ? error.message : `${path} cannot be read: ${messageOf(error)}`;
      if (problem !== this.#reading.problem) this.#reading = { ...this.#reading, problem };
    }
    this.#stamp = stamp;
    return this.#reading;
  }

  /** Checks a change and returns the function that saves it, so that it can be logged in between. */
  prepare(change: (text: string, value: T) => string): () => void {
    const { text = "", value, problem } = this.read();
    if (problem) throw new VantaError("conflict", `${problem}; mend that first`);
    const changed = change(text, value);
    this.#parse(changed, this.path);
    return () => writeAtomic(this.#realPath(), changed);
  }

  #realPath(): string {
    return this.#mayBeLink && existsSync(this.path) ? realpathSync(this.path) : this.path;
  }

  #text(): string | undefined {
    if ((statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) > MAX_BYTES) {
      throw new VantaError("too-large", `${this.path} is over the limit of ${MAX_BYTES} bytes`);
    }
    return readEditedText(this.#realPath());
  }
}
