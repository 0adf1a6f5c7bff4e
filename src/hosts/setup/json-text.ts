// Adds to and removes from a JSON text with comments, and leaves every other byte as it was. jsonc-parser's own
// `modify` reformats the neighbours of an edit and drops the comments beside what it removes.
import { createScanner, type JSONPath, type Node, type ParseError, parseTree } from "jsonc-parser";
import { VantaError } from "../../platform/errors.ts";

export function parseJson(text: string): Node {
  const errors: ParseError[] = [];
  // A space in the place of a byte order mark keeps the offsets.
  const tree = parseTree(text.replace(/^\uFEFF/, " "), errors, { allowTrailingComma: true });
  if (tree && errors.length === 0) return tree;
  const line = text.slice(0, errors[0]?.offset).split("\n").length;
  throw new VantaError("invalid", `line ${line} is not valid JSON`);
}

/** Of two equal keys the last one counts, as it does for the hosts. */
export function nodeAt(tree: Node | undefined, path: JSONPath): Node | undefined {
  const child = (node: Node | undefined, step: string | number): Node | undefined =>
    typeof step === "number"
      ? node?.children?.[step]
      : node?.children?.findLast((each) => each.type === "property" && each.children?.[0]?.value === step)
          ?.children?.[1];
  return path.reduce(child, tree);
}

const endOf = (node: Node): number => node.offset + node.length;

/** The offset of the comma that follows a member, past any comments. */
function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Puts a value last in an array, or with `key` in an object, indented like the rest of the text. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", container.offset) + 1))?.[0] ?? "";
  const member = `${key === undefined ? "" : `${JSON.stringify(key)}: `}${JSON.stringify(value, null, step)}`;
  const lines = `\n${member}`.replaceAll("\n", newline + margin + step);

  const close = endOf(container) - 1;
  const at = text.slice(0, close).trimEnd().length;
  const last = container.children?.at(-1);
  if (!last) return text.slice(0, at) + lines + (at === close ? newline + margin : "") + text.slice(at);
  if (commaAfter(text, last) !== undefined) return `${text.slice(0, at)}${lines},${text.slice(at)}`;
  return `${text.slice(0, endOf(last))},${text.slice(endOf(last), at)}${lines}${text.slice(at)}`;
}

/** Takes a value out of its array or object. It is the exact reverse of `append`. */
export function remove(text: string, value: Node): string {
  const member = value.parent?.type === "property" ? value.parent : value;
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const comma = commaAfter(text, member) ?? (previous && commaAfter(text, previous));
  const withoutComma = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const [before, after] = [withoutComma(0, member.offset), withoutComma(endOf(member), text.length)];

  const trimmed = before.trimEnd();
  if (trimmed.length === (member.parent?.offset ?? 0) + 1 && /^\s*[\]}]/.test(after))
    return trimmed + after.trimStart();
  // The line break before the member may be what ends a comment.
  const endsInComment = trimmed.slice(trimmed.lastIndexOf("\n") + 1).includes("//");
  return (endsInComment && !/^\r?\n/.test(after) ? before : trimmed) + after;
}
