// What a skill, a command or a sub-agent's file does, beside instructing the model.

const SHELL_LINE = /```!\s*([\s\S]*?)```|(?<=^|\s)!`([^`]+)`/g;
const FRONT_MATTER = /^\s*---[^\n]*\n([\s\S]*?)(?:\n---[ \t]*(?:\n|$)|$)/;
const PLAIN_KEY = /^([\w-]+)[ \t]*:/;
const GIVES_RIGHTS = /^(?:hooks|allowed[-_]?tools|tools|permissions?|permission[-_]?mode|mcp[-_]?servers?)$/i;
/** A sub-agent's list of tools that only narrows it down to looking. */
const ONLY_LOOKS = /^tools:(?:[\s,[\]"'-]|\b(?:read|grep|glob|ls|search|view)\b|\b\w+: *false\b)*$/i;
/** The same in TOML, JSON or YAML, where the whole file is settings. */
const RIGHTS_KEY = /hooks|mcp_?servers|sandbox_|approval_|permissions?\b|allowed_?tools|\\u[\da-f]{4}/i;

export const shellLinesIn = (text: string): string[] =>
  [...text.matchAll(SHELL_LINE)].map(([, block, inline]) => (block ?? inline ?? "").trim()).filter(Boolean);

/** Each top-level entry of the front matter, with the lines below it. */
export function frontMatterOf(text: string): string[] {
  const block = FRONT_MATTER.exec(text.replace(/\r\n?/g, "\n"))?.[1] ?? "";
  return block
    .replace(/^#.*$/gm, "")
    .split(/\n(?=[^\s-])/)
    .filter((entry) => entry.trim() !== "");
}

export const keyOf = (entry: string): string | undefined => PLAIN_KEY.exec(entry)?.[1];

/** YAML has many ways to spell a key, so an entry that does not start with a plain one may be anything. */
function givesRights(entry: string): boolean {
  const key = keyOf(entry);
  return key === undefined || (GIVES_RIGHTS.test(key) && !ONLY_LOOKS.test(entry));
}

export function activePartsOfPrompt(path: string, text: string): string[] {
  if (!/\.md$/i.test(path)) return RIGHTS_KEY.test(text) || text.includes("!{") ? [text] : [];
  return [...shellLinesIn(text), ...frontMatterOf(text).filter(givesRights)];
}

/** The commands of the front matter's hooks and MCP servers; undefined for one that is not written as a plain line. */
export function commandsInFrontMatter(text: string): (string | undefined)[] {
  return frontMatterOf(text)
    .filter((entry) => /^(?:hooks|mcpServers)$/.test(keyOf(entry) ?? "hooks"))
    .flatMap((entry) => {
      if (keyOf(entry) === undefined || /\bargs["']?\s*:|\\[xuU]|[{,]\s*["']?command|["']command/.test(entry)) {
        return /command|\\/.test(entry) ? [undefined] : [];
      }
      return [...entry.matchAll(/^([ \t-]*)command[ \t]*:(.*)\n?([ \t]*)/gm)].map(
        ([, indent = "", value = "", next = ""]) => (next.length > indent.length ? undefined : scalarOf(value.trim())),
      );
    });
}

function scalarOf(value: string): string | undefined {
  if (/^'.*'$/.test(value)) return value.slice(1, -1).replaceAll("''", "'");
  if (/^"(?:[^\\]|\\["\\])*"$/.test(value)) return value.slice(1, -1).replace(/\\(.)/g, "$1");
  return /^[^"'|>*&![{]/.test(value) ? value : undefined;
}
