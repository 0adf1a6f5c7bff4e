// Which paths a command may write, and which it may not see.

import { childOf, isBelow, isWithin, parentOf } from "../core/scope/paths.ts";
import { GUARD_FOLDERS, HOST_SWITCH } from "../core/scope/protected.ts";
import { Scope } from "../core/scope/scope.ts";
import { CREDENTIAL_STORES } from "../core/scope/secrets.ts";
import { gitFoldersOf, mainRootOf, worktreesOf } from "../platform/project.ts";
import type { World } from "../platform/world.ts";
import { Disk } from "../reader/disk.ts";
import type { Grants } from "./grants.ts";

export interface Layout {
  writable: string[];
  /** Exceptions inside `writable`. */
  readOnly: string[];
  hidden: string[];
  /** Exceptions inside `hidden`. */
  shown: string[];
  /** Only what exists can be mounted, so these are made first, and removed if they stay empty. */
  mountPoints: { path: string; isFolder: boolean }[];
  /** Protected files that do not exist and that no mount keeps from being created. */
  forbidden: string[];
}

/** Package caches below the home folder, by the programs that fill them. */
const CACHES: Record<string, string[]> = {
  "npm npx": [".npm", ".cache/node-gyp"],
  pnpm: [".local/share/pnpm/store", ".cache/pnpm", ".cache/node/corepack"],
  yarn: [".cache/yarn", ".yarn/berry", ".cache/node/corepack"],
  "bun bunx": [".bun/install/cache"],
  deno: [".cache/deno"],
  "pip pip3": [".cache/pip"],
  "uv uvx": [".cache/uv"],
  poetry: [".cache/pypoetry"],
  cargo: [".cargo/registry", ".cargo/git"],
  go: [".cache/go-build", "go/pkg"],
  "mvn mvnw": [".m2/repository"],
  "gradle gradlew": [".gradle/caches", ".gradle/daemon", ".gradle/native", ".gradle/.tmp"],
  composer: [".cache/composer"],
  dotnet: [".nuget/packages"],
};
const MAC_CACHES = ["pip", "Yarn", "pnpm", "go-build", "deno", "pypoetry"].map((name) => `Library/Caches/${name}`);

/** What a project may commit in its `.vanta/`. To hide these would show git a deletion. */
const SHARED_STATE = [".gitignore", "hooks.json", "settings.json"];
const SWITCH_NAMES = [
  "settings.json",
  "settings.local.json",
  "config.toml",
  "hooks.json",
  "opencode.json",
  "opencode.jsonc",
];
/** What makes git run a program later, outside the sandbox, or read its settings from elsewhere. */
const GIT_SETTINGS = ["config", "config.worktree", "commondir", "hooks"];
/** The library opens these to every command, for the host agent that it was made for. */
const LIBRARY_FOLDERS = ["/tmp/claude", "~/.claude/debug"];
/** Each costs a mount. */
const MAX_NEIGHBOURS = 500;

class Planner {
  readonly layout: Layout = { writable: [], readOnly: [], hidden: [], shown: [], mountPoints: [], forbidden: [] };
  readonly #world: World;
  readonly #scope: Scope;
  readonly #disk: Disk;
  readonly #grants: Grants;

  constructor(world: World, grants: Grants) {
    this.#world = world;
    this.#scope = new Scope(world);
    this.#disk = new Disk(world);
    this.#grants = grants;
  }

  openWorkspace(scratch: string): void {
    const { root, home, entry } = this.#world;
    const git = gitFoldersOf(root);
    // A `.git` file can name any repository. It is this one's if it points back, or if the root is its submodule.
    const [holder = "", module] = git?.common.split("/.git/modules/") ?? [];
    const repository = git && (git.own !== git.common || (module && isBelow(root, holder))) ? [git.common] : [];
    this.layout.writable.push(scratch, ...(this.#scope.isBoundless ? [] : [root]), ...repository);
    for (const [programs, caches] of [...Object.entries(CACHES), ["", MAC_CACHES] as const]) {
      const isUsed = programs !== "" && programs.split(" ").some((program) => this.#grants.programs.has(program));
      for (const cache of caches.map((name) => this.#disk.resolve(childOf(home, name)))) {
        if (isUsed || entry(cache)) this.#open(cache, true);
      }
    }
  }

  openNamed(): void {
    const { writes, runsUnread, hosts } = this.#grants;
    const outside = writes.filter(({ path }) => !this.#isWritable(path) && !/^\/(?:dev|proc|sys)\//.test(path));
    for (const { path, needs, isFolder } of outside) if (needs === "in-place") this.#open(path, isFolder);
    const entries = outside.filter(({ needs }) => needs === "entry").map(({ path }) => path);
    const wanted = [...this.layout.writable, ...entries];
    for (const folder of new Set(entries.map((path) => this.#existing(parentOf(path))))) {
      // A name can only change in a folder that is open. Unread code, or a hook, must not get the rest with it.
      const neighbours = runsUnread || hosts.length > 0 ? this.#neighbours(folder, wanted) : [];
      if (neighbours.length > MAX_NEIGHBOURS && runsUnread) continue;
      this.layout.writable.push(folder);
      this.layout.readOnly.push(...neighbours.slice(0, MAX_NEIGHBOURS));
    }
  }

  hideSecrets(): void {
    const { root, home, vantaHome, entry, names } = this.#world;
    const { reads } = this.#grants;
    const loose = names(home).filter((name) => this.#scope.secret(childOf(home, name)));
    const stores = [...new Set([...CREDENTIAL_STORES, ...loose])].map((name) => childOf(home, name)).filter(entry);
    for (const store of stores) {
      const real = this.#disk.resolve(store);
      // To name the home folder, or one that many programs share, is not to name the keys in it.
      const isNamed = (path: string): boolean =>
        path === store || (path === parentOf(store) && isBelow(path, home) && !path.endsWith("/.config"));
      if (reads.some((path) => path === real || isNamed(path))) continue;
      this.layout.hidden.push(real);
      this.layout.shown.push(...reads.filter((path) => isBelow(path, real)));
    }
    this.layout.hidden.push(vantaHome);
    for (const state of new Set([root, mainRootOf(root)].map((tree) => childOf(tree, ".vanta")))) {
      const own = state === vantaHome ? [] : names(state).filter((name) => !SHARED_STATE.includes(name));
      const isShown = (path: string): boolean => reads.includes(path) && !this.#scope.isVantaKey(path);
      const paths = own.map((name) => childOf(state, name));
      this.layout.hidden.push(...paths.filter((path) => entry(path) !== "link" && !isShown(path)));
    }
  }

  protectGuard(): void {
    const { root, home, installation, entry, names } = this.#world;
    const code = isWithin(root, installation) ? childOf(installation, "dist") : installation;
    this.#protect(code);
    for (const base of new Set([...worktreesOf(root), home].filter((folder) => this.#touches(folder)))) {
      for (const name of ["opencode.json", "opencode.jsonc"]) this.#protect(childOf(base, name));
      for (const folder of GUARD_FOLDERS.map((name) => childOf(base, name))) {
        // A work tree can live in a guard folder, and an action can name a harmless file there.
        const isOpened = isWithin(root, folder) || this.#grants.writes.some(({ path }) => isWithin(path, folder));
        if (isOpened && !folder.endsWith("/.vanta")) {
          const files = [...new Set([...SWITCH_NAMES, ...names(folder)])].map((name) => childOf(folder, name));
          for (const file of files.filter((each) => HOST_SWITCH.test(each))) this.#protect(file);
        } else if (entry(folder) === "link") {
          this.#protect(this.#disk.resolve(folder));
        } else if (entry(folder) || this.#grants.runsUnread) {
          this.#protect(folder, true);
          const links = names(folder)
            .map((name) => childOf(folder, name))
            .filter((path) => entry(path) === "link");
          for (const link of links.filter((each) => HOST_SWITCH.test(each))) this.#protect(this.#disk.resolve(link));
        }
      }
    }
  }

  protectGit(): void {
    const { root, entry, names } = this.#world;
    const git = gitFoldersOf(root);
    if (!git || this.#grants.gitSettings) return;
    if (entry(childOf(root, ".git")) === "file") this.#protect(childOf(root, ".git"));
    const linked = ["modules", "worktrees"]
      .map((name) => childOf(git.common, name))
      .flatMap((folder) => names(folder).map((name) => childOf(folder, name)));
    for (const folder of [git.common, ...linked]) {
      for (const name of GIT_SETTINGS) this.#protect(childOf(folder, name));
    }
  }

  closeLibraryFolders(): void {
    const { home, entry } = this.#world;
    const folders = LIBRARY_FOLDERS.map((folder) => this.#disk.resolve(folder.replace("~", () => home)));
    this.layout.readOnly.push(...folders.filter((folder) => entry(folder) && !this.#touches(folder)));
  }

  #open(path: string, isFolder: boolean): void {
    if (!this.#world.entry(path)) this.layout.mountPoints.push({ path, isFolder });
    this.layout.writable.push(path);
  }

  #protect(path: string, mayStandIn = false): void {
    if (!this.#isWritable(path) || this.#grants.writes.some((write) => isWithin(write.path, path) && !mayStandIn))
      return;
    const isThere = this.#world.entry(path) !== undefined;
    // git passes over an empty folder, while a stand-in for a file would be committed.
    if (!isThere && mayStandIn) this.layout.mountPoints.push({ path, isFolder: true });
    if (isThere || mayStandIn) this.layout.readOnly.push(path);
    else if (this.#grants.runsUnread) this.layout.forbidden.push(path);
  }

  #isWritable(path: string): boolean {
    return this.layout.writable.some((folder) => isWithin(path, folder));
  }

  #touches(folder: string): boolean {
    return this.#isWritable(folder) || this.layout.writable.some((path) => isWithin(path, folder));
  }

  #existing(folder: string): string {
    return this.#world.entry(folder) ? folder : this.#existing(parentOf(folder));
  }

  #neighbours(folder: string, wanted: string[]): string[] {
    return this.#world
      .names(folder)
      .map((name) => childOf(folder, name))
      .filter((path) => this.#world.entry(path) !== "link" && !wanted.includes(path))
      .flatMap((path) => (wanted.some((each) => isBelow(each, path)) ? this.#neighbours(path, wanted) : [path]));
  }
}

export function layoutOf(world: World, grants: Grants, scratch: string): Layout {
  const planner = new Planner(world, grants);
  planner.openWorkspace(scratch);
  planner.openNamed();
  planner.hideSecrets();
  planner.protectGuard();
  planner.protectGit();
  planner.closeLibraryFolders();
  return planner.layout;
}

export const mayWrite = ({ writable, readOnly, hidden }: Layout, path: string): boolean => {
  const holds = (folder: string): boolean => isWithin(path, folder);
  return writable.some(holds) && !readOnly.some(holds) && !hidden.some(holds);
};
