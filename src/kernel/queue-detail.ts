import type { ToolCall } from "../core/action.ts";
import { TOLD_BY_TEXT } from "../core/phrase.ts";
import type { Detail, DetailField } from "./protocol.ts";

const MOST_CHARACTERS = 16_384;
const MOST_FIELDS = 200;
const LONGEST_NAME = 200;
const DEEPEST = 8;

/** These tools' text names their path. Any other's text holds only the start of its input. */
const NAMES_ITS_PATH: ReadonlySet<string> = new Set(["write_file", "edit_file"]);

type Leaf = [name: string, value: string];

function printed(value: unknown): string {
  try {
    return typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  } catch {
    return "(nested too deep to show)";
  }
}

/** `{file: {path: "/a"}}` has the one leaf `file.path`. */
function leavesOf(value: unknown, name: string, depth: number): Leaf[] {
  const entries = typeof value === "object" && value !== null && depth < DEEPEST ? Object.entries(value) : [];
  if (entries.length === 0) return [[name || "input", printed(value)]];
  return entries
    .filter(([, inner]) => inner !== undefined)
    .flatMap(([key, inner]) => leavesOf(inner, name ? `${name}.${key}` : key, depth + 1));
}

/** A copy, since a slice would keep the whole of a huge text in memory. */
const startOf = (text: string, length: number): string =>
  text.length > length ? structuredClone(text.slice(0, length)) : text;

/** Each value gets an equal share of the room that the shorter ones leave, so a long `content` cannot hide a `path`. */
function fitted(leaves: Leaf[]): DetailField[] {
  const fields: DetailField[] = [];
  const shortestFirst = [...leaves.entries()].sort(([, [, a]], [, [, b]]) => a.length - b.length);
  let room = MOST_CHARACTERS;
  for (const [done, [at, [name, whole]]] of shortestFirst.entries()) {
    const value = startOf(whole, Math.floor(room / (leaves.length - done)));
    room -= value.length;
    fields[at] = { name: startOf(name, LONGEST_NAME), value, cut: whole.length - value.length };
  }
  return fields;
}

/** The input that an action's text leaves out, for the person who is asked about it. */
export function detailOf({ tool, input }: ToolCall): Detail | undefined {
  if (TOLD_BY_TEXT.has(tool) || input === undefined) return undefined;
  const isTold = ([name, value]: Leaf): boolean =>
    (name === "path" && NAMES_ITS_PATH.has(tool)) || (name === "input" && value === "{}");
  const leaves = leavesOf(input, "", 0).filter((leaf) => !isTold(leaf));
  if (leaves.length === 0) return undefined;
  // Of too many, the outer ones are kept: a long list must not hide where it is sent.
  const depthOf = ([name]: Leaf): number => name.split(".").length;
  const shown = leaves.length > MOST_FIELDS ? leaves.sort((a, b) => depthOf(a) - depthOf(b)) : leaves;
  return { fields: fitted(shown.slice(0, MOST_FIELDS)), omitted: Math.max(0, leaves.length - MOST_FIELDS) };
}
