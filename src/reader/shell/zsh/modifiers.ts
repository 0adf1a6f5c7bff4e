// `:h`, `:t`, `:s/a/b/` and their kin, which follow a parameter or a glob's qualifiers.
import { posix } from "node:path";
import { absolute } from "../../target.ts";
import { ANY, BELOW, MARK, NAME } from "../../value.ts";
import type { Expander } from "../interpreter.ts";

const MODIFIER = /^:(?:([ht])(\d*)|([aAPcelqQru])|(g?)s(.)((?:(?!\5).)*)\5((?:(?!\5).)*)\5?)/s;
const EXTENSION = /\.[^./]*$/;

export const startsWithModifier = (text: string): boolean => /^:[a-zA-Z&]/.test(text);

function applyLetter(expander: Expander, text: string, letter: string): string {
  if (letter === "l") return text.toLowerCase();
  if (letter === "u") return text.toUpperCase();
  // A part that is not known may hold any number of slashes and dots.
  if (text.includes(ANY) || text.includes(BELOW)) return letter === "t" || letter === "e" ? NAME : ANY;
  const hasOpenEnd = MARK.test(EXTENSION.exec(text)?.[0] ?? posix.basename(text));
  const { cwd } = expander.state;
  switch (letter) {
    case "h":
      return posix.dirname(text);
    case "t":
      return posix.basename(text);
    case "r":
      return hasOpenEnd ? text.replace(/[^/]*$/, NAME) : text.replace(EXTENSION, "");
    case "e":
      return hasOpenEnd ? NAME : (EXTENSION.exec(text)?.[0].slice(1) ?? "");
    case "a":
      return text && (cwd.includes(ANY) ? ANY : posix.resolve(cwd, text));
    case "A":
    case "P":
      if (MARK.test(cwd + text)) return ANY;
      return text && expander.analysis.disk.resolve(letter === "A" ? posix.resolve(cwd, text) : absolute(text, cwd));
    default:
      return /^[\w./-]+$/.test(text) && letter !== "c" ? text : ANY;
  }
}

/** What the modifiers make of a text. What one that is not modelled makes of it is not known. */
export function modified(expander: Expander, original: string, modifiers: string): string {
  let text = original;
  for (let rest = modifiers; rest !== ""; ) {
    const [whole, end, count, letter, everywhere, , from = "", to = ""] = MODIFIER.exec(rest) ?? [];
    if (whole === undefined || count) return ANY;
    rest = rest.slice(whole.length);
    if (everywhere === undefined) text = applyLetter(expander, text, end ?? letter ?? "");
    else if (from === "" || MARK.test(text) || /[&\\$`'"]/.test(from + to)) return ANY;
    else text = everywhere ? text.replaceAll(from, to) : text.replace(from, to);
    expander.analysis.spend(1 + (text.length >> 6));
  }
  return text;
}
