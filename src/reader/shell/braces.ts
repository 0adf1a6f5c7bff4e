import { NAME } from "../value.ts";

const MAX_SEQUENCE = 32;

function sequence(inside: string): string[] | undefined {
  const [, from, to, step] = /^(-?\d+|[a-zA-Z])\.\.(-?\d+|[a-zA-Z])(?:\.\.-?(\d+))?$/.exec(inside) ?? [];
  if (from === undefined || to === undefined || /\d/.test(from) !== /\d/.test(to)) return undefined;
  const isNumeric = /\d/.test(from);
  const [first, last] = isNumeric ? [Number(from), Number(to)] : [from.charCodeAt(0), to.charCodeAt(0)];
  const stride = (Number(step) || 1) * (last < first ? -1 : 1);
  const length = Math.floor((last - first) / stride) + 1;
  if (!(length <= MAX_SEQUENCE)) return [NAME];
  const width = /^0\d/.test(from) || /^0\d/.test(to) ? Math.max(from.length, to.length) : 0;
  return Array.from({ length }, (_, at) =>
    isNumeric
      ? String(first + at * stride).padStart(width, "0")
      : String.fromCharCode(first + at * stride).replace(/\W/, "\\$&"),
  );
}

/** The choices in `{a,b}` or `{1..3}`, still as shell text; undefined when bash leaves the braces as they are. */
export function braceChoices(braces: string): string[] | undefined {
  const inside = braces.slice(1, -1);
  const choices = [""];
  let depth = 0;
  for (const [token] of inside.matchAll(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|./gs)) {
    if (token === "{" || token === "(") depth++;
    if (token === "}" || token === ")") depth--;
    if (token === "," && depth === 0) choices.push("");
    else choices[choices.length - 1] += token;
  }
  return choices.length > 1 ? choices : sequence(inside);
}
