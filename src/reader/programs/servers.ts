// A call of an MCP server's tool, read by the server's tables: the tool is a subcommand, and its arguments are options.
import type { Context } from "../context.ts";
import { fetchUrl, toolPath } from "../tools/known.ts";
import { literal } from "../value.ts";
import { applyTable } from "./apply.ts";
import { BUILT_IN } from "./built-in.ts";
import { Call } from "./call.ts";
import { optionNamed, parseArguments } from "./options.ts";
import type { Program } from "./program.ts";

/** A value in a tool's input, with the nearest key above it. */
export interface Argument {
  key: string;
  text: string;
}

/** `mcp__github__get_me`, and its two parts. */
interface ToolName {
  name: string;
  server: string;
  tool: string;
}

const TAKES_NO_PATH = /^(?:text|url|sql|secret|credential|shell|remote-shell)$/;

/** Returns the arguments that the table does not list; undefined when it does not list the tool. */
function applyToolTable(
  context: Context,
  { name, server, tool }: ToolName,
  table: Program,
  given: Argument[],
): Argument[] | undefined {
  const parsed = parseArguments({ ...table, syntax: "none" }, [literal(tool)]);
  if (parsed.chain.length === 1) return undefined;
  const unlisted: Argument[] = [];
  const [, otherRole] = optionNamed(parsed.chain, "--*");
  for (const argument of given) {
    const [names, role = otherRole, spellings] = optionNamed(parsed.chain, `--${argument.key}`);
    if (role === undefined) unlisted.push(argument);
    // A browser also opens `file:` addresses, and a host expands a leading `~`.
    if (role === "url") fetchUrl(context, argument.text);
    const value = TAKES_NO_PATH.test(role ?? "text") ? literal(argument.text) : toolPath(context, argument.text);
    parsed.options.push({ names, spellings, role: role === undefined || role === "url" ? "text" : role, value });
  }
  const call = new Call(context.analysis, context.frame, server, [], parsed);
  call.tool = name;
  applyTable(call);
  context.absorb(call.finish().taint);
  return unlisted;
}

/** Applies every table that lists the tool. Returns the arguments that are left to guess at; undefined when there is no table. */
export function applyToolTables(context: Context, name: string, given: Argument[]): Argument[] | undefined {
  const [, server, tool] = /^mcp__(.{1,200}?)__(.+)$/s.exec(name) ?? [];
  if (server === undefined || tool === undefined) return undefined;
  let unlisted: Argument[] | undefined;
  for (const source of [BUILT_IN, ...context.analysis.added.sources]) {
    const found = source.find("servers", server) ?? source.find("servers", server.toLowerCase());
    const left = found && applyToolTable(context, { name, server, tool }, found.program, given);
    // The first table decides what is guessed at, so that an added one hides nothing from a built-in one.
    unlisted ??= left;
  }
  return unlisted;
}
