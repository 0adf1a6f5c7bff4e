// The name under which a server's tools are judged, as in `mcp__NAME__TOOL`. It comes from the operator's command
// line: the name that a server gives itself would let it choose its own rules, and shed what is remembered of it.
import { BUILT_IN } from "../reader/programs/built-in.ts";

const LAUNCHER = /^(?:npx|bunx|bun|pnpm|yarn|dlx|node|deno|tsx|uvx|uv|pipx|python[\d.]*|env|docker|podman|run|exec)$/;
const GENERIC = /^(?:index|main|server|cli|app|dist|build|src|lib|bin|mcp|__main__|\.*)$/;
const VALUED_OPTION = /^(?:-e|--env|--env-file|-v|--volume|--mount|--name|--network|--directory|--with|--python)$/;

export const isServerName = (name: string): boolean => /^[\w.-]{1,100}$/.test(name) && !name.includes("__");

/** `npx -y @modelcontextprotocol/server-filesystem@latest ~/notes` is `server-filesystem`. */
export function serverNameOf(command: string[]): string {
  const isLaunching = (word: string, at: number): boolean =>
    /^-|^\w+=/.test(word) || VALUED_OPTION.test(command[at - 1] ?? "") || LAUNCHER.test(word.split("/").at(-1) ?? "");
  const program = command.find((word, at) => !isLaunching(word, at)) ?? "";
  const parts = program.replace(/(?<=\w)(?:[@:]|==)[\w.^~:-]*$|\.(?:[cm]?[jt]s|py|sh)$/, "").split("/");
  const name = parts.findLast((part) => !GENERIC.test(part)) ?? "";
  return (
    name
      .replace(/[^a-z\d.]+/gi, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 100) || "server"
  );
}

const tableOf = (name: string): unknown => BUILT_IN.find("servers", name.toLowerCase())?.program;

/** The name also selects the server's table. Says so where a given name misses the one that the command would get. */
export function warningAbout(name: string, command: string[]): string | undefined {
  const usual = serverNameOf(command);
  if (tableOf(usual) === undefined || tableOf(usual) === tableOf(name)) return undefined;
  return `under the name ${name}, this server's tools are guessed at: Vanta's table for it goes by the name ${usual}. Leave --name out, or keep that in it`;
}
