// Reading a table's example, in a project that exists only in memory, so that it comes out the same on every machine.

import type { Example } from "../../../catalog/table.ts";
import type { ToolCall } from "../../../core/action.ts";
import { emptyMemory } from "../../../core/memory.ts";
import { childOf, isBelow, isWithin, withHome } from "../../../core/scope/paths.ts";
import { NO_GIT } from "../../../platform/git/facts.ts";
import type { World } from "../../../platform/world.ts";
import { Analysis } from "../../analysis.ts";
import { NEEDS_WATCHING, withDeadline } from "../../limits.ts";
import { absolute } from "../../target.ts";
import { readCall, readers } from "../../tools/call.ts";
import type { Library } from "../library.ts";
import { notationsOf } from "../notation.ts";

const HOME = "/home/example";
const ROOT = `${HOME}/project`;

function worldHolding(files: Record<string, string>, real: World): World {
  const texts = new Map(Object.entries(files).map(([name, text]) => [absolute(withHome(name, HOME), ROOT), text]));
  const paths = [...texts.keys()];
  const isFolder = (path: string): boolean => isWithin(ROOT, path) || paths.some((file) => isBelow(file, path));
  const nameIn = (folder: string, path: string): string => path.slice(childOf(folder, "").length).replace(/\/.*/s, "");
  return {
    ...real,
    root: ROOT,
    home: HOME,
    vantaHome: `${HOME}/.vanta`,
    foldsCase: false,
    otherRoots: () => [],
    hookFiles: () => [],
    entry: (path) => (texts.has(path) ? "file" : isFolder(path) ? "folder" : undefined),
    names: (folder) =>
      [...new Set(paths.filter((path) => isBelow(path, folder)).map((path) => nameIn(folder, path)))].sort(),
    text: (path) => texts.get(path),
    changedAt: () => undefined,
    git: NO_GIT,
  };
}

/** A server's example is a tool's name and then its arguments: `read_file {"path": "a.txt"}`. */
function callOf(command: string, server: string | undefined): ToolCall {
  if (server === undefined) return { tool: "shell_cmd", input: { command } };
  const [tool, input = "{}"] = command.split(/ (.*)/s);
  return { tool: `mcp__${server}__${tool}`, input: JSON.parse(input) };
}

/** `library` holds the tables that count besides the built-in ones. */
export function effectsOfExample(
  [command, , files = {}]: Example,
  server: string | undefined,
  library: Library | undefined,
  real: World,
): string[] {
  const world = worldHolding(files, real);
  const read = (isWatched: boolean): string[] => {
    const analysis = new Analysis(world, emptyMemory(), readers, isWatched, { sources: library ? [library] : [] });
    readCall(analysis, callOf(command, server));
    return notationsOf(world, analysis.effects);
  };
  try {
    return read(false);
  } catch (error) {
    if (error !== NEEDS_WATCHING) throw error;
    return withDeadline(() => read(true));
  }
}
