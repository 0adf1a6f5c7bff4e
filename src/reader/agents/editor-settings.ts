// The keys of an editor's, a container's or a plugin's JSON settings that name a program or give a right.
import { type ParseError, parse } from "jsonc-parser";
import { anyOf } from "../../core/scope/paths.ts";

/** Tested on a key's whole way down, as in `terminal.integrated.env.linux.PATH`. */
const ACTIVE_KEY = anyOf(
  [
    /mcp|context_servers|agent_servers|lspServers|hooks?(?:\.|$)|hookFiles/,
    /auto_?approve|always_?allow|(?:allow|deny)list|skipPermissions|permission_?mode|tool_permissions/,
    /(?:^|\.)(?:tasks?|security)\.|(?:preLaunch|postDebug)Task$/,
    /terminal\.(?:integrated\.)?(?:env|shell|profiles|automation)|extraEnv|environmentVariables/,
    /(?:command|cmd|executable|binary|wrapper|tsdk|runtime)s?(?:\.|$)|alternateTools/,
    /(?:(?:executable|interpreter|python|binary|bin|server|node|git|tool|lint|prettier|formatter)\.?|\.)path(?:\.\d+)?$/,
    /^(?:runArgs|privileged|capAdd|securityOpt|mounts|workspaceMount|features)(?:\.|$)/,
  ],
  "i",
);

function leavesOf(value: unknown, key: string): [key: string, value: unknown][] {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return entries.length === 0
    ? [[key, value]]
    : entries.flatMap(([name, each]) => leavesOf(each, key ? `${key}.${name}` : name));
}

export function activePartsOfSettings(text: string): string[] {
  const errors: ParseError[] = [];
  const settings: unknown = parse(text.trim(), errors, { allowTrailingComma: true, allowEmptyContent: true });
  // An editor makes what it can of a broken file, which may be more than was read here. But a key needs an object.
  if (errors.length > 0) return text.includes("{") ? [text] : [];
  return leavesOf(settings, "")
    .filter(([key]) => ACTIVE_KEY.test(key))
    .map((leaf) => JSON.stringify(leaf));
}
