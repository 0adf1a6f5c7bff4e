// What `vanta trust` shows, and what it then records.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { VantaError } from "../platform/errors.ts";
import { sha256 } from "../platform/hash.ts";
import type { Homes } from "../platform/home.ts";
import { localWorld } from "../platform/world.ts";
import { projectTables } from "../reader/programs/added/load.ts";
import { type Grant, HOOKS_FILE, type HookFiles } from "./in-force.ts";
import { scriptsOf } from "./scripts.ts";
import type { RuleFile, TrustedFile, TrustState, TrustView } from "./shapes.ts";

const PLUGINS_FOLDER = ".vanta/plugins";
const MAX_PLUGIN_FILES = 20_000;

type Hashes = Grant["hooks"];

/** Links are followed, as the plugin's loader follows them. */
function pluginFiles(root: string): string[] {
  const files: string[] = [];
  const pending = [PLUGINS_FOLDER];
  for (const path of pending) {
    const stats = statSync(join(root, path), { throwIfNoEntry: false });
    if (stats?.isDirectory()) for (const name of readdirSync(join(root, path))) pending.push(`${path}/${name}`);
    else if (stats) files.push(path);
    if (pending.length > MAX_PLUGIN_FILES) {
      throw new VantaError("too-large", `${join(root, PLUGINS_FOLDER)} holds over ${MAX_PLUGIN_FILES} files`);
    }
  }
  return files.sort();
}

const listed = (now: Hashes, before: Hashes | undefined): TrustedFile[] =>
  Object.entries(now).map(([path, hash]) => ({
    path,
    sha256: hash,
    changed: before !== undefined && before[path] !== hash,
  }));

function stateOf(ruleFiles: RuleFile[]): TrustState {
  if (ruleFiles.length === 0) return "none";
  if (ruleFiles.every(({ isTrusted }) => isTrusted)) return "trusted";
  return ruleFiles.some(({ changed }) => changed) ? "changed" : "untrusted";
}

/** The hooks, plugins, program tables and allow rules of a work tree as they are now, and the grant that would trust just those. */
export function reviewTrust(
  files: HookFiles,
  homes: Homes,
  root: string,
  project: string,
  ruleFiles: RuleFile[] = [],
): { view: TrustView; grant: Grant } {
  const { folder, all, state, grant: earlier, hash } = files.inForce(root, project);
  const own = all.filter(({ source }) => source === "project");
  const world = localWorld({ home: homes.home, vantaHome: homes.vantaHome, root: folder });
  const scripts = new Set(own.flatMap(({ command }) => scriptsOf(command, world)).sort());
  const hooks: Hashes = Object.fromEntries([
    ...(hash ? [[HOOKS_FILE, hash]] : []),
    ...[...scripts].map((path) => [path, files.fingerprints.ofScript(join(folder, path))]),
  ]);
  const paths = files.isProject(root) ? pluginFiles(root) : [];
  const plugins: Hashes = Object.fromEntries(paths.map((path) => [path, files.fingerprints.of(join(root, path))]));

  const tables = projectTables(localWorld({ home: homes.home, vantaHome: homes.vantaHome, root }));
  const programs = tables.hashes;
  const rules: Hashes = Object.fromEntries(ruleFiles.map((file) => [file.path, file.sha256]));

  const given = Object.values(files.grants.read().value).filter((each) => each.project === project);
  const trusting = given.find((each) => JSON.stringify(each.plugins) === JSON.stringify(plugins));
  const before = (trusting ?? given.find((each) => Object.keys(each.plugins).length > 0))?.plugins;
  const pluginState = paths.length === 0 ? "none" : trusting ? "trusted" : before ? "changed" : "untrusted";
  return {
    view: {
      hooks: { state, files: listed(hooks, state === "changed" ? earlier?.hooks : undefined) },
      plugins: { state: pluginState, files: listed(plugins, before) },
      programs: {
        state: tables.state,
        files: listed(programs, tables.state === "changed" ? tables.trusted : undefined),
      },
      rules: { state: stateOf(ruleFiles), files: ruleFiles },
      digest: sha256(JSON.stringify([hooks, plugins, programs, rules])),
    },
    grant: { project, hooks, plugins, programs, rules, guards: own.some(({ event }) => event === "PreToolUse") },
  };
}
