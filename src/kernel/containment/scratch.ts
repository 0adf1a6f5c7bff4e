// Where tools write of their own accord, outside the project: temp folders and caches.
import { childOf, nameOf } from "../../core/scope/paths.ts";
import type { Scope } from "../../core/scope/scope.ts";
import type { World } from "../../platform/world.ts";
import type { Variables } from "./network.ts";

/** By the programs that fill them. `$NAME` is a variable, or else the folder below the home folder that it stands for. */
const CACHES: Record<string, string[]> = {
  "npm npx": ["$npm_config_cache"],
  "pnpm pnpx": ["$PNPM_HOME/store", "~/.local/state/pnpm", "~/Library/pnpm/store"],
  yarn: ["~/.yarn/berry"],
  "bun bunx": ["$BUN_INSTALL/install/cache"],
  cargo: ["$CARGO_HOME/registry", "$CARGO_HOME/git", "$CARGO_TARGET_DIR"],
  go: ["$GOPATH/pkg", "$GOMODCACHE", "$GOCACHE"],
  "mvn mvnw": ["~/.m2/repository", "~/.m2/wrapper"],
  "gradle gradlew": ["caches", "daemon", "native", "wrapper", "workers", ".tmp"].map((name) => `~/.gradle/${name}`),
  dotnet: ["~/.nuget/packages"],
};
const USUAL_PLACES: Variables = {
  BUN_INSTALL: ".bun",
  CARGO_HOME: ".cargo",
  GOPATH: "go",
  npm_config_cache: ".npm",
  PNPM_HOME: ".local/share/pnpm",
  XDG_CACHE_HOME: ".cache",
};
/** A repository can set a host's variables, so one that is opened whole must name what it claims to be. */
const CACHE_NAME = /cache|target|^mod$|^\.npm$|^go-build$/i;
const TEMP_NAME = /^\.?te?mp/i;
/** Shells and editors keep code in the cache folder, which they run outside the sandbox. */
const SOURCED_CACHE =
  /zsh|bash|fish|p10k|starship|oh-my|gitstatus|zinit|antidote|n?vim|emacs|direnv|mise|opencode|claude/i;

function placeOf(pattern: string, home: string, env: Variables): string | undefined {
  const [, name, rest = ""] = /^\$(\w+)(.*)/.exec(pattern) ?? [];
  if (name === undefined) return home + pattern.slice(1);
  const given = env[name]?.split(":")[0]?.replace(/\/+$/, "");
  if (given?.startsWith("/") && (rest || CACHE_NAME.test(nameOf(given)))) return given + rest;
  return USUAL_PLACES[name] && childOf(home, USUAL_PLACES[name]) + rest;
}

const cacheFolder = (home: string, env: Variables): string =>
  process.platform === "darwin" ? childOf(home, "Library/Caches") : (placeOf("$XDG_CACHE_HOME", home, env) ?? "");

/** `isUsed`: the command is likely to write there, so the folder is made if it is missing. */
export function caches(home: string, env: Variables, programs: Set<string>): { path: string; isUsed: boolean }[] {
  const ofTools = Object.entries(CACHES).flatMap(([names, patterns]) =>
    patterns.flatMap((pattern) => {
      const path = placeOf(pattern, home, env);
      const isUsed = names.split(" ").some((name) => programs.has(name)) && !pattern.includes("/Library/");
      return path ? [{ path, isUsed }] : [];
    }),
  );
  return [{ path: cacheFolder(home, env), isUsed: true }, ...ofTools];
}

export function sourcedCaches({ home, names }: World, env: Variables): string[] {
  const folder = cacheFolder(home, env);
  return names(folder).flatMap((name) => (SOURCED_CACHE.test(name) ? childOf(folder, name) : []));
}

export function tempFolders(env: Variables, scope: Scope): string[] {
  const given = [env.TMPDIR, env.CLAUDE_CODE_TMPDIR].flatMap((path) => path?.replace(/\/+$/, "") ?? []);
  const isTemp = (path: string): boolean => path[0] === "/" && (scope.isTemp(path) || TEMP_NAME.test(nameOf(path)));
  return [...new Set(["/tmp", "/var/tmp", ...given.filter(isTemp)])];
}

/**
 * pnpm keeps its store wherever a hard link from the project works. Across the sandbox's mounts none does, and a second
 * store would make it reinstall everything at each change between inside and outside.
 */
export function pnpmVariables({ root, home, text }: World, env: Variables, programs: Set<string>): Variables {
  if (!programs.has("pnpm") || env.npm_config_store_dir || env.pnpm_config_store_dir) return {};
  const files = [`${root}/.npmrc`, `${root}/pnpm-workspace.yaml`, `${home}/.npmrc`, `${home}/.config/pnpm/rc`];
  if (files.some((file) => /^\s*store-?dir\b/im.test(text(file, 2 ** 16) ?? ""))) return {};
  const store = placeOf("$PNPM_HOME/store", home, env);
  return { npm_config_store_dir: store, pnpm_config_store_dir: store };
}
