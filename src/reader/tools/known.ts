import type { KnownTools } from "../../core/action.ts";
import { expandHome } from "../../core/scope/paths.ts";
import type { Context } from "../context.ts";
import { nameGlobs, searchTree } from "../search.ts";
import { BELOW, globbed, literal, type Value } from "../value.ts";
import { applyPatch } from "./patch.ts";
import { writeKnown } from "./settings.ts";

type Fields = Record<string, unknown>;

/** Thrown for input that a known tool could not take. */
export class BadInput extends Error {}

function optional(fields: Fields, name: string): string | undefined {
  const value = fields[name] ?? undefined;
  if (value === undefined || typeof value === "string") return value;
  throw new BadInput(`its "${name}" is not text`);
}

export function required(fields: Fields, name: string): string {
  const text = optional(fields, name);
  if (!text?.trim()) throw new BadInput(`its "${name}" is missing or empty`);
  return text;
}

/** Hosts expand a leading `~` in a tool's path. */
export function toolPath(context: Context, path: string): Value {
  if (path.includes("\0")) throw new BadInput("its path holds a NUL character");
  return literal(expandHome(path, context.world.home));
}

const pathOf = (context: Context, fields: Fields): Value => toolPath(context, required(fields, "path"));

export function fetchUrl(context: Context, url: string, method?: string): void {
  if (/^\s*file:/i.test(url) && URL.canParse(url))
    context.read(decodeURIComponent(new URL(url).pathname.replace(/%(?![0-7][\da-f])/gi, "%25")));
  else context.connect(url, undefined, method, method === "GET");
}

/** The text after an `edit_file`, when the edit fits. */
export function edited(before: string, fields: Fields): string | undefined {
  const [from, to] = [optional(fields, "old_string"), optional(fields, "new_string")];
  if (from === undefined || to === undefined) return undefined;
  const pieces = from === "" ? [] : before.split(from);
  // Whatever a host makes of an edit that finds nothing in a blank file, the new text is all that there can be.
  if (pieces.length < 2 && before.trim() === "") return to;
  return pieces.length === 2 || (pieces.length > 2 && fields.replace_all === true) ? pieces.join(to) : undefined;
}

type FileTool = Exclude<keyof KnownTools, "shell_cmd" | "plain_words">;

export const TOOLS: Record<FileTool, (context: Context, fields: Fields) => void> = {
  read_file: (context, fields) => context.read(pathOf(context, fields)),
  write_file: (context, fields) => writeKnown(context, pathOf(context, fields), () => optional(fields, "content")),
  edit_file: (context, fields) => writeKnown(context, pathOf(context, fields), (before) => edited(before, fields)),
  delete_file(context, fields) {
    const path = pathOf(context, fields);
    context.delete(path, context.entry(path) === "folder");
  },
  apply_patch: (context, fields) => applyPatch(context, required(fields, "patch")),
  grep_files(context, fields) {
    const glob = optional(fields, "glob");
    const path = toolPath(context, optional(fields, "path") || ".");
    const only = glob && !glob.startsWith("!") ? nameGlobs(glob) : [];
    const reach = { only, except: [], hidden: true, skipsIgnored: fields.skips_ignored === true && !glob };
    if (fields.skips_secrets === true) context.read(path, true);
    else searchTree(context, path, { patterns: [required(fields, "pattern")], ...reach });
  },
  glob_files(context, fields) {
    context.chdir(toolPath(context, optional(fields, "path") || "."));
    context.list(globbed(toolPath(context, required(fields, "pattern").replaceAll("**", BELOW))));
  },
  web_fetch(context, fields) {
    const urls = Array.isArray(fields.urls) && fields.urls.length > 0 ? fields.urls : [];
    if (urls.length === 0 || fields.url !== undefined) fetchUrl(context, required(fields, "url"), "GET");
    for (const url of urls) fetchUrl(context, required({ url }, "url"), "GET");
  },
  // The query goes to the agent's own provider, which sees the whole conversation anyway.
  web_search: (_, fields) => required(fields, "query"),
  look_at_screen: (context) => context.act("use screen", "captures the screen, and whatever is on it"),
};
