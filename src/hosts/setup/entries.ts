// Vanta's entries in the `hooks` of a host's JSON settings.
import { isDeepStrictEqual } from "node:util";
import { getNodeValue, type JSONPath, type Node } from "jsonc-parser";
import { VantaError } from "../../platform/errors.ts";
import { append, nodeAt, parseJson, remove } from "./json-text.ts";
import { SCRIPT } from "./script.ts";

/** Makes Vanta's entries exactly `wanted`, by event. One that is right stays in its place, to which Codex ties its trust. */
export function withEntries(before: string, wanted: Record<string, object>, header: Record<string, unknown>): string {
  let text = before.trim() === "" ? "{}\n" : before;
  const at = (...path: JSONPath): Node | undefined => nodeAt(parseJson(text), path);
  const ensure = (path: string[], empty: unknown): Node => {
    const parent = at(...path.slice(0, -1));
    if (parent && !at(...path)) text = append(text, parent, empty, path.at(-1));
    return at(...path) as Node;
  };
  expect(at(), "object", "its content");

  for (let stale = findStale(at("hooks"), wanted); stale; stale = findStale(at("hooks"), wanted)) {
    text = remove(text, outermostAlone(stale));
  }
  for (const [event, entry] of Object.entries(wanted)) {
    for (const [key, value] of Object.entries(header)) ensure([key], value);
    expect(ensure(["hooks"], {}), "object", '"hooks"');
    const list = expect(ensure(["hooks", event], []), "array", `"hooks.${event}"`);
    if (!list.children?.some((node) => isSame(node, entry))) text = append(text, list, entry);
  }
  return text;
}

function expect(node: Node | undefined, type: "object" | "array", what: string): Node {
  if (node?.type !== type) throw new VantaError("invalid", `${what} must be an ${type}`);
  return node;
}

/** In any order of keys, since some hosts write their settings back sorted. */
const isSame = (node: Node, entry: object | undefined): boolean =>
  // The clone gives the parser's bare objects the usual prototype.
  isDeepStrictEqual(structuredClone(getNodeValue(node)), entry);

const isOurs = (hook: Node): boolean =>
  [nodeAt(hook, ["command"]), nodeAt(hook, ["bash"]), ...(nodeAt(hook, ["args"])?.children ?? [])].some((node) =>
    String(node?.value).includes(`/${SCRIPT}`),
  );

/** A hook of Vanta's that is not the wanted one of its event, or is a second copy of it. */
function findStale(hooks: Node | undefined, wanted: Record<string, object>): Node | undefined {
  return (hooks?.type === "object" ? (hooks.children ?? []) : [])
    .flatMap(({ children: [event, list] = [] }) => {
      const entries = list?.type === "array" ? (list.children ?? []) : [];
      const right = entries.find((entry) => isSame(entry, wanted[event?.value]));
      return entries.filter((entry) => entry !== right);
    })
    .flatMap((entry) => nodeAt(entry, ["hooks"])?.children ?? [entry])
    .find(isOurs);
}

/** The hook, or the group, the event or the whole of `hooks` when that would be left empty. */
function outermostAlone(node: Node): Node {
  const holder = node.parent?.type === "property" ? node.parent.parent : node.parent;
  if (!holder?.parent) return node;
  const isGroup = holder.type === "object" && holder.parent.type === "array";
  return isGroup || holder.children?.length === 1 ? outermostAlone(holder) : node;
}
