// Parentheses in a zsh glob: alternatives, as in `*.(ts|js)`, and qualifiers at the end, as in `*.ts(N)`. The
// respelling has turned each pair into `@(…)`.
import type { ExtendedGlobPart, Word } from "unbash";
import { hasUnnamedChanges, isChange } from "../../../core/effect.ts";
import { asPaths, derive, show, unknown, type Value } from "../../value.ts";
import { fails } from "../failures.ts";
import type { Expander } from "../interpreter.ts";
import { hasOption } from "../state.ts";
import { modified } from "./modifiers.ts";

/** Qualifiers that only choose among the matches or order them, so that the glob without them covers all. */
const CHOOSES =
  /[ugf](?:\d+|([^\w\s])(?:(?!\1).)*\1)|[oO][nLlamcdN]|[amc][Mwhmsd]?[-+]?\d+|L[kKmMpPgGtT]?[-+]?\d+|[ldY][-+]?\d+|\[[-\d,]+\]|%[bc]?|[/F.@=p*rwxAIERWXsStUG^,n-]/g;
const QUALIFIERS = new RegExp(`^(?:${CHOOSES.source}|[NDM])*`);
/** `e:code:` runs the code for each match, and `+name` that command. */
const MAY_RUN = /e(.).*\1|e[[{(<'"]|\+/s;
const RUNS = /e([^\w\s])(.*)[^\w\s]|\+([a-z_]\w*)/is;
/** Three stars follow links wherever they lead, and braces count through any characters, such as `.` and `/`. */
const NOT_FOLLOWED = /\*\*\*\/|\{.\.\..\}/;
const EXTENDED = /[\^#]|.~/;
const QUOTED = /\\.|'[^']*'|"[^"]*"|\$\{[^}]*\}/gs;

function unreadable(expander: Expander, { text }: Word, why = "that is not followed"): Value[] {
  const written = text.replaceAll("@(", "(");
  expander.context().unreadable(`uses ${show(written)}, a zsh glob ${why}`);
  return [unknown(written)];
}

function matchesNow(expander: Expander, field: Value): boolean {
  const target = expander.context().locate(field, false);
  const { disk } = expander.analysis;
  if (target.kind !== "within") return target.kind === "unknown" || disk.entry(target.path) !== undefined;
  return !target.glob || target.glob.includes("**") || disk.matches(target.path, target.glob).length > 0;
}

/** Only what exists becomes a word. Once other commands have changed files, anything may exist. */
function existing(expander: Expander, fields: Value[]): Value[] {
  const { analysis, shell } = expander;
  const isStale = shell.loops > 0 || analysis.effects.some((effect) => isChange(effect) || hasUnnamedChanges(effect));
  return isStale ? fields : fields.filter((field) => matchesNow(expander, field));
}

function alternativesIn(pattern: string): string[] {
  const choices = [""];
  let depth = 0;
  for (const [token] of pattern.matchAll(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|./gs)) {
    if (token === "(") depth++;
    if (token === ")") depth--;
    if (token === "|" && depth === 0) choices.push("");
    else choices[choices.length - 1] += token;
  }
  return choices;
}

function readCode(expander: Expander, qualifiers: string): void {
  const [, , code, name] = RUNS.exec(expander.fieldsOf(qualifiers.replace(/^[^'"]*$/s, "'$&'"))[0]?.text ?? "") ?? [];
  if (code ?? name) expander.context().shell(code ?? name ?? "", { shell: "zsh", env: { REPLY: unknown("$REPLY") } });
}

function qualified(expander: Expander, word: Word, stem: string, { pattern, pos }: ExtendedGlobPart): Value[] {
  const bare = pattern.replace(/^#q/, "");
  const passed = QUALIFIERS.exec(bare)?.[0] ?? "";
  const rest = bare.slice(passed.length);
  const modifiers = rest.startsWith(":") ? rest : "";
  const flags = modifiers ? passed.replace(CHOOSES, "") : bare.replace(CHOOSES, "");
  if (!modifiers && MAY_RUN.test(rest)) {
    readCode(expander, pattern);
    return unreadable(expander, word, "that runs code");
  }
  // Where qualifiers are switched off, as Claude Code has them, the same parentheses are part of the name.
  const asName = /^[\w.*?[\]-]+$/.test(pattern)
    ? expander.fieldsOf(stem + pattern).filter((field) => matchesNow(expander, field))
    : [];
  // Any other letters are an error or choose too. `P` adds words, and an expansion may hold any qualifier.
  if (/[$`]/.test(bare) || (!modifiers && /[P:#]/.test(rest))) return unreadable(expander, word);
  if (flags.includes("D")) expander.analysis.disk.globsMatchDotFiles = true;
  let fields = expander.fieldsOf(flags.includes("M") ? `${stem}/` : stem);
  // With N, a glob that matches nothing is no word at all.
  if (flags.includes("N"))
    fields = fails(expander.analysis, expander.frame(), word.text.replaceAll("@(", "("), pos)
      ? []
      : existing(expander, fields);
  if (modifiers) fields = fields.map((field) => derive(field, modified(expander, asPaths(field), modifiers)));
  return asName.length > 0 ? [...asName, ...fields.filter((field) => matchesNow(expander, field))] : fields;
}

export function expandGlob(expander: Expander, word: Word, splits: boolean): Value[] | undefined {
  const { parts = [], text } = word;
  const unquoted = splits ? text.replace(QUOTED, "").replaceAll("@(#q", "") : "";
  if (NOT_FOLLOWED.test(unquoted) || (hasOption(expander.state, "extendedglob") && EXTENDED.test(unquoted)))
    return unreadable(expander, word);
  const groups = parts.filter((part) => part.type === "ExtendedGlob");
  const group = groups.at(-1);
  if (!group) return undefined;
  if (!splits) return /\$[({]|`|\(#q/.test(text) ? unreadable(expander, word) : [unknown(text)];
  const [before, rest] = [text.slice(0, group.pos - word.pos), text.slice(group.end - word.pos)];
  const choices = alternativesIn(group.pattern);
  if (rest === "" && choices.length === 1 && before !== "") return qualified(expander, word, before, group);
  if (group.pattern.startsWith("#")) return unreadable(expander, word);
  expander.analysis.spend(choices.length * (4 + (text.length >> 4)));
  // An empty quotation keeps a choice from joining a parameter's name, or from becoming qualifiers.
  const fields = expander.fieldsOf(
    choices.map((choice) => `${before && `${before}''`}${choice.replaceAll(" ", "\\ ")}${rest}''`).join(" "),
  );
  const found = existing(expander, fields);
  return found.length > 0 ? found : fields;
}
