// Which paths a command may write, and which it may not see.

import { childOf, isBelow, isWithin, nameOf, parentOf } from "../../core/scope/paths.ts";
import { GUARD_FOLDERS, HOST_SWITCH } from "../../core/scope/protected.ts";
import { Scope } from "../../core/scope/scope.ts";
import { CREDENTIAL_STORES } from "../../core/scope/secrets.ts";
import { gitFoldersOf, mainRootOf, worktreesOf } from "../../platform/project.ts";
import type { World } from "../../platform/world.ts";
import { Disk } from "../../reader/disk.ts";
import type { Grants } from "./grants.ts";
import type { Variables } from "./network.ts";
import { caches, sourcedCaches, tempFolders } from "./scratch.ts";

export interface Layout {
  writable: string[];
  /** Exceptions inside `writable`. */
  readOnly: string[];
  hidden: string[];
  /** Exceptions inside `hidden`. */
  shown: string[];
  /** Only what exists can be mounted, so these are made first. A cache is kept, as other commands have it mounted too. */
  mountPoints: { path: string; isFolder: boolean; isKept?: boolean }[];
  /** Protected paths, whether they exist or not. No mount can keep one from being created. */
  guarded: string[];
  /** Folders that are open only so that these paths in them can be created or removed. */
  narrowed: { folder: string; paths: string[] }[];
  /** A repository that unread code may add to, and must not take from. */
  repository?: string;
}

export type Access = "write" | "read" | "none";

/** What a project may commit in its `.vanta/`. To hide these would show git a deletion. */
const SHARED_STATE = [".gitignore", "hooks.json", "settings.json", "programs"];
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
/** Programs stop without their keychain, whose items the system guards one by one. */
const SELF_GUARDED_STORES = ["Library/Keychains"];
/** Each costs a mount. */
const MAX_NEIGHBOURS = 500;

class Planner {
  readonly layout: Layout = {
    writable: [],
    readOnly: [],
    hidden: [],
    shown: [],
    mountPoints: [],
    guarded: [],
    narrowed: [],
  };
  readonly #world: World;
  readonly #scope: Scope;
  readonly #disk: Disk;
  readonly #grants: Grants;
  /** Folders that the operator counts as inside every project. */
  readonly #addedRoots: string[];

  constructor(world: World, grants: Grants) {
    this.#world = world;
    this.#scope = new Scope(world);
    this.#disk = new Disk(world);
    this.#grants = grants;
    const workTrees = worktreesOf(world.root);
    this.#addedRoots = world.otherRoots().filter((path) => !workTrees.includes(path) && !isWithin(world.home, path));
  }

  openWorkspace(): void {
    const { root } = this.#world;
    const { repository, runsUnread } = this.#grants;
    if (!this.#scope.isBoundless) this.layout.writable.push(root);
    for (const added of this.#addedRoots) {
      this.layout.writable.push(added);
      this.layout.readOnly.push(...[childOf(added, ".git")].filter(this.#world.entry));
    }
    const git = gitFoldersOf(root);
    if (!git) {
      // A folder that is no repository often holds several.
      const inside = repository ? [] : this.#world.names(root).slice(0, MAX_NEIGHBOURS);
      this.layout.readOnly.push(...inside.map((name) => `${root}/${name}/.git`).filter(this.#world.entry));
      return;
    }
    // A `.git` file can name any repository. It is this one's if it points back, or if the root is its submodule.
    const [holder = "", module] = git.common.split("/.git/modules/");
    const isOwn = git.own !== git.common || (module && isBelow(root, holder)) || this.#isWritable(git.common);
    if (!isOwn) return;
    this.layout[repository ? "writable" : "readOnly"].push(git.common);
    if (!repository || !runsUnread) return;
    this.layout.repository = git.common;
    this.layout.readOnly.push(childOf(git.common, "objects/info"));
  }

  openScratch(env: Variables): void {
    const { root, home, entry } = this.#world;
    for (const folder of tempFolders(env, this.#scope).map((each) => this.#disk.resolve(each))) {
      if (entry(folder) !== "folder" || folder === home || isWithin(folder, root)) continue;
      this.layout.writable.push(folder);
      // A home folder, or the neighbours of a project, do not become scratch space by lying in it.
      for (const path of [home, root].filter((each) => isBelow(each, folder))) {
        const branch = childOf(folder, path.slice(folder.length + 1).split("/")[0] ?? "");
        if (branch !== root || this.#scope.isBoundless) this.layout.readOnly.push(branch);
      }
    }
    for (const { path, isUsed } of caches(home, env, this.#grants.programs)) {
      const real = this.#disk.resolve(path);
      if ((isUsed || entry(real)) && !isWithin(home, real) && !this.#isWritable(real)) this.#open(real, true, true);
    }
    for (const path of sourcedCaches(this.#world, env)) this.#protect(path);
  }

  openNamed(): void {
    const { writes, runsUnread, hosts } = this.#grants;
    const isSpecial = (path: string): boolean => /^\/(?:dev|proc|sys)\//.test(path);
    const outside = writes.filter(({ path }) => !this.#isWritable(path) && !isSpecial(path));
    for (const { path, needs, isFolder } of outside) if (needs === "in-place") this.#open(path, isFolder);
    const entries = outside.filter(({ needs }) => needs === "entry").map(({ path }) => path);
    const wanted = [...this.layout.writable, ...entries];
    for (const folder of new Set(entries.map((path) => this.#existing(parentOf(path))))) {
      // A name can only change in a folder that is open. Unread code, or a hook, must not get the rest with it.
      const neighbours = runsUnread || hosts.length > 0 ? this.#neighbours(folder, wanted) : [];
      if (neighbours.length > MAX_NEIGHBOURS && runsUnread) continue;
      if (runsUnread) this.layout.narrowed.push({ folder, paths: wanted.filter((path) => isBelow(path, folder)) });
      this.#open(folder, true);
      this.layout.readOnly.push(...neighbours.slice(0, MAX_NEIGHBOURS));
    }
  }

  hideSecrets(): void {
    const { root, home, vantaHome, entry, names } = this.#world;
    const { reads } = this.#grants;
    const inHome = names(home);
    const loose = inHome.filter((name) => this.#scope.secret(childOf(home, name)));
    const stores = [...new Set([...CREDENTIAL_STORES, ...loose])]
      .filter((name) => inHome.includes(name.split("/", 1)[0] ?? "") && !SELF_GUARDED_STORES.includes(name))
      .map((name) => childOf(home, name))
      .filter(entry);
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
      if (state === vantaHome || entry(state) !== "folder") continue;
      const isShown = (path: string): boolean =>
        SHARED_STATE.includes(nameOf(path)) || (reads.includes(path) && !this.#scope.isVantaKey(path));
      const paths = names(state).map((name) => childOf(state, name));
      this.layout.hidden.push(state);
      this.layout.shown.push(...paths.filter((path) => entry(path) !== "link" && isShown(path)));
    }
  }

  protectGuard(): void {
    const { root, home, installation, entry, names, hookFiles } = this.#world;
    const code = isWithin(root, installation) ? childOf(installation, "dist") : installation;
    for (const path of [code, ...hookFiles()]) this.#protect(path);
    for (const base of new Set(
      [...worktreesOf(root), ...this.#addedRoots, home].filter((folder) => this.#touches(folder)),
    )) {
      for (const name of ["opencode.json", "opencode.jsonc"]) this.#protect(childOf(base, name));
      for (const folder of GUARD_FOLDERS.map((name) => childOf(base, name))) {
        // A work tree can live in a guard folder, and an action can name a harmless file there.
        const isOpened = isWithin(root, folder) || this.#grants.writes.some(({ path }) => isWithin(path, folder));
        if (isOpened && !folder.endsWith("/.vanta")) {
          const files = [...new Set([...SWITCH_NAMES, ...names(folder)])].map((name) => childOf(folder, name));
          for (const file of files.filter((each) => HOST_SWITCH.test(each))) this.#protect(file);
        } else {
          this.#protect(folder, true);
          const links = names(folder)
            .map((name) => childOf(folder, name))
            .filter((path) => entry(path) === "link");
          for (const link of links.filter((each) => HOST_SWITCH.test(each))) this.#protect(link);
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

  #open(path: string, isFolder: boolean, isKept = false): void {
    if (!this.#world.entry(path)) this.layout.mountPoints.push({ path, isFolder, isKept });
    this.layout.writable.push(path);
    this.layout.readOnly = this.layout.readOnly.filter((each) => each !== path);
  }

  /** `always`: even if the command names it. */
  #protect(path: string, always = false): void {
    const isNamed = this.#grants.writes.some((write) => isWithin(write.path, path));
    if (isNamed && !always) return;
    const entry = this.#world.entry(path);
    if (entry === "link") {
      const target = this.#disk.resolve(path);
      if (this.#world.entry(target) !== "link") this.#protect(target, always);
    }
    if (!this.#isWritable(path)) return;
    this.layout.guarded.push(path);
    if (entry && entry !== "link") this.layout.readOnly.push(path);
  }

  #isWritable(path: string): boolean {
    const depthIn = (paths: string[]): number =>
      Math.max(0, ...paths.filter((folder) => isWithin(path, folder)).map(({ length }) => length));
    return depthIn(this.layout.writable) > depthIn(this.layout.readOnly);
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

export function layoutOf(world: World, grants: Grants, env: Variables): Layout {
  const planner = new Planner(world, grants);
  planner.openWorkspace();
  planner.openScratch(env);
  planner.openNamed();
  planner.hideSecrets();
  planner.protectGuard();
  planner.protectGit();
  return planner.layout;
}

/** Each path that a layout names, with the outer ones first: the innermost decides. */
export function rulesOf({ writable, readOnly, hidden, shown }: Layout): [path: string, access: Access][] {
  const isExposed = (path: string): boolean => !hidden.some((folder) => isBelow(path, folder));
  const rules = new Map<string, Access>();
  for (const path of [...shown, ...writable]) rules.set(path, writable.includes(path) ? "write" : "read");
  for (const path of readOnly.filter(isExposed)) rules.set(path, "read");
  for (const path of hidden.filter(isExposed)) rules.set(path, "none");
  return [...rules].sort(([a], [b]) => a.length - b.length);
}

export function accessOf(layout: Layout, path: string): Access {
  const access = rulesOf(layout).findLast(([folder]) => isWithin(path, folder))?.[1] ?? "read";
  const isUnwanted = layout.narrowed.some(
    ({ folder, paths }) => isBelow(path, folder) && !paths.some((each) => isWithin(path, each) || isWithin(each, path)),
  );
  return access === "write" && (isUnwanted || layout.guarded.some((each) => isWithin(path, each))) ? "read" : access;
}
