// Claude Code runs a skill's shell lines as it loads the skill, and calls no hook for them. So the call stands for them.
import { basename, dirname, join } from "node:path";
import { commandsInFrontMatter, frontMatterOf, keyOf, shellLinesIn } from "../reader/agents/prompt-file.ts";
import { CLAUDE_MANAGED, childrenOf, namesIn, textIn } from "./settings-files.ts";
import type { Folders } from "./tools.ts";

const MAX_SEARCHED_FOLDERS = 3000;
const MAX_DEPTH = 5;
/** Stands for a command whose text cannot be told. */
const UNREAD_COMMAND = 'eval "$FRONT_MATTER_COMMAND"';

/** A folder that holds `skills`, `commands` and `agents`: a `.claude`, or a plugin. */
type Source = string;

const upFrom = (folder: string): string[] => (folder === "/" ? ["/"] : [folder, ...upFrom(dirname(folder))]);

function usualSources({ cwd, home, root = cwd, own = join(home, ".claude") }: Folders): Source[] {
  const plugins = childrenOf(join(own, "plugins/cache")).flatMap(childrenOf).flatMap(childrenOf);
  const projects = [...upFrom(cwd), ...upFrom(root), CLAUDE_MANAGED].map((folder) => join(folder, ".claude"));
  return [...new Set([...projects, own, ...childrenOf(join(own, "skills")), ...plugins])];
}

/** It also takes skills from a subfolder in which it has worked. */
function nestedSources({ cwd, root = cwd }: Folders): Source[] {
  const folders = [root];
  for (const folder of folders) {
    if (folders.length > MAX_SEARCHED_FOLDERS) break;
    const names = namesIn(folder, true).filter((name) => name[0] !== "." && name !== "node_modules");
    folders.push(...names.map((name) => join(folder, name)));
  }
  return folders.slice(1).map((folder) => join(folder, ".claude"));
}

const markdownBelow = (folder: string, depth = 0): string[] =>
  childrenOf(folder).flatMap((path) => {
    if (path.endsWith(".md")) return path;
    return depth < MAX_DEPTH ? markdownBelow(path, depth + 1) : [];
  });

const FILES_OF = {
  skill: (source: Source): string[] => [
    ...childrenOf(join(source, "skills")).map((folder) => join(folder, "SKILL.md")),
    ...markdownBelow(join(source, "commands")),
  ],
  agent: (source: Source): string[] => markdownBelow(join(source, "agents")),
};

const wordsUnder = (text: string, key: string): string[] =>
  frontMatterOf(text)
    .filter((entry) => keyOf(entry) === key)
    .flatMap((entry) => entry.slice(entry.indexOf(":") + 1).match(/[^\s,"'[\]-][^\s,"'[\]]*/g) ?? []);

interface Definition {
  source: Source;
  file: string;
  text: string;
}

/** By the last part of the name, and by the name in the front matter too. Where several fit, all are judged. */
function definitionsOf(kind: keyof typeof FILES_OF, name: string, sources: Source[]): Definition[] {
  const lastPart = (text: string): string | undefined => text.trim().toLowerCase().split(/[:/]/).at(-1);
  return sources
    .flatMap((source) => FILES_OF[kind](source).map((file) => ({ source, file, text: textIn(file) })))
    .filter(({ file, text }) => {
      const own = basename(file) === "SKILL.md" ? basename(dirname(file)) : basename(file, ".md");
      return [own, wordsUnder(text, "name").join(" ")].some((each) => lastPart(each) === lastPart(name));
    });
}

/** The arguments go into the text as they are, unquoted, so they can add commands of their own. */
function filledIn(text: string, { source, file, text: whole }: Definition, args: string, root: string): string {
  const words = [...args.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
  const values = new Map<string, string | undefined>([
    ...wordsUnder(whole, "arguments").map((name, at): [string, string] => [name, words[at] ?? ""]),
    ["ARGUMENTS", args],
    ["CLAUDE_SKILL_DIR", dirname(file)],
    ["CLAUDE_PLUGIN_ROOT", source],
    ["CLAUDE_PROJECT_DIR", root],
  ]);
  return text.replace(
    /\$(?:ARGUMENTS\[(\d+)\]|(\d+)\b|\{(CLAUDE_\w+)\}|(\w+))/g,
    (placeholder, index, digit, braced, name) => {
      const at = index ?? digit;
      return (at === undefined ? values.get(braced ?? name) : words[Number(at)]) ?? placeholder;
    },
  );
}

/** The commands that Claude Code runs, with no hook, for a skill or a sub-agent of this name. */
export function commandsOf(kind: keyof typeof FILES_OF, name: string, args: string, folders: Folders): string[] {
  const usual = definitionsOf(kind, name, usualSources(folders));
  const found = usual.length > 0 || kind === "agent" ? usual : definitionsOf(kind, name, nestedSources(folders));
  const commands = found.flatMap((definition) => {
    const fill = (text: string): string => filledIn(text, definition, args, folders.root ?? folders.cwd);
    const lines = kind === "skill" ? shellLinesIn(definition.text) : [];
    // A backtick in the arguments may end a line early, and start another.
    const rejoined = lines.length > 0 ? shellLinesIn(fill(definition.text)) : [];
    const hooks = commandsInFrontMatter(definition.text).map((command) => command ?? UNREAD_COMMAND);
    return [...[...lines, ...hooks].map((line) => fill(line).trim()), ...rejoined];
  });
  return [...new Set(commands)];
}
