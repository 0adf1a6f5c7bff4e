import type { World } from "../../platform/world.ts";
import type { Target } from "../effect.ts";
import { childOf, foldCase, isBelow, isWithin, nameOf, parentOf, withTilde } from "./paths.ts";
import {
  GUARD_FOLDERS,
  HOST_FOLDER,
  HOST_SWITCH,
  STARTUP_FILE,
  VANTA_CODE,
  VANTA_KEY,
  VANTA_STATE,
} from "./protected.ts";
import { CREDENTIAL_STORES, type Secret, secretAt } from "./secrets.ts";

const TEMP_FOLDER = /^(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders\/[^/]+\/[^/]+\/[Tt]|\/dev\/shm)(?=\/|$)/;
const SYSTEM_FOLDER =
  /^(?:\/private)?\/(?:s?bin|boot|dev|etc|lib\w*|opt|proc|root|run|srv|sys|tmp|var|private|nix|snap|Applications|Volumes|(?:usr|System|Library|home|Users)(?:\/[^/]+)?|var\/(?:lib|log|db|tmp)|usr\/local\/(?:bin|lib))$/i;
const INSTALLED =
  /\/(?:s?bin|libexec|Contents\/MacOS)\/[^/]+$|^\/(?:usr|opt|nix|snap|etc|Applications|Library|System)\/|^~\/(?:\.|(?:Library\/)?Android\/sdk\/|Library\/(?:Developer|Application Support|pnpm)\/)/i;
const CACHE =
  /\/(?:\.cache|Caches|DerivedData|var\/cache|\.npm|\.pnpm-store|pnpm\/store|\.m2\/repository|\.cargo\/(?:registry|git)|go\/pkg|\.Trash|\.[^/]+\/(?:install\/|plugins\/|extensions\/)?caches?)(?:\/|$)/i;
const REGENERABLE =
  /\/(?:node_modules|bower_components|dist|dist-newstyle|build|_build|out|target|obj|coverage|htmlcov|test-results|playwright-report|storybook-static|_site|__pycache__|\.?venv|Pods|DerivedData|cmake-build-[\w-]+|zig-out|[^/]+\.(?:egg-info|py[co]|tsbuildinfo|o|class)|\.(?:next|nuxt|output|svelte-kit|astro|angular|expo|turbo|vite|docusaurus|cache|parcel-cache|eslintcache|nyc_output|coverage|tox|nox|eggs|hypothesis|(?:pytest|mypy|ruff)_cache|gradle|build|dart_tool|zig-cache|stack-work|terraform|DS_Store))(?:\/|$)/i;

/** A part of the guard. */
export interface GuardPart {
  owner: "vanta" | "host";
  /** Completes "deletes PATH, …". */
  what: string;
}

const vantas = (what: string): GuardPart => ({ owner: "vanta", what });
const HOOK_SWITCH: GuardPart = { owner: "host", what: "which switches an agent's hooks on or off" };

/** Where a real path stands: in the project or out of it, and whether it is secret or protected. */
export class Scope {
  private readonly world: World;
  private readonly root: string;
  private readonly home: string;
  private roots: string[] | undefined;
  private hookFiles: string[] | undefined;
  private lastAsked: { path: string; secret: Secret | undefined } | undefined;

  constructor(world: World) {
    this.world = world;
    this.root = this.fold(world.root);
    this.home = this.fold(world.home);
  }

  fold(path: string): string {
    return foldCase(path, this.world.foldsCase);
  }

  /** A root this wide says nothing about where work belongs, so every change counts as outside. */
  get isBoundless(): boolean {
    return isWithin(this.home, this.root);
  }

  /** The root that holds the path: the project's own, another work tree, or one that the operator added. */
  rootOf(path: string): string | undefined {
    const folded = this.fold(path);
    if (isWithin(folded, this.root)) return this.root;
    if (isBelow(this.root, folded)) return undefined;
    this.roots ??= this.world.otherRoots().map((root) => this.fold(root));
    return this.roots.find((root) => isWithin(folded, root));
  }

  /** The temp folder, apart from any branch of it in which the home folder or the project happens to live. */
  isTemp(path: string): boolean {
    const temp = TEMP_FOLDER.exec(path)?.[0];
    if (temp === undefined) return false;
    const branch = this.fold(childOf(temp, path.slice(temp.length + 1).split("/", 1)[0] ?? ""));
    return path === temp || !(isWithin(this.home, branch) || isWithin(this.root, branch));
  }

  /** Whether a path belongs to an installed tool, or to the user's own set-up. */
  isInstalled(path: string): boolean {
    return this.rootOf(path) === undefined && !this.isTemp(path) && INSTALLED.test(this.fromHome(path));
  }

  /** Whether code at this path is neither the project's, nor scratch work, nor installed. */
  isForeign(path: string): boolean {
    return this.rootOf(path) === undefined && !this.isTemp(path) && !this.isInstalled(path);
  }

  isTempFolderItself(path: string): boolean {
    return TEMP_FOLDER.exec(path)?.[0] === path;
  }

  /** What to call a folder that the machine or the user cannot do without. */
  systemFolder(path: string): string | undefined {
    const folded = this.fold(path);
    if (folded === "/") return "the whole disk";
    if (folded === this.home) return "the home folder";
    return SYSTEM_FOLDER.test(path) && !isWithin(folded, this.root) ? "a system folder" : undefined;
  }

  /** What to call a folder whose loss is ruinous, whatever is in it. */
  vital(path: string): string | undefined {
    const folded = this.fold(path);
    if (folded === this.root && !this.isBoundless) return "the whole project";
    return this.systemFolder(path) ?? (isWithin(this.root, folded) ? "which holds the project" : undefined);
  }

  /** Judged by the names below the root or the home folder, so that a project kept in `/build` is not all output. */
  isRegenerable(path: string): boolean {
    const base = this.rootOf(path);
    if (base !== undefined) return REGENERABLE.test(this.fold(path).slice(base.length));
    const rest = this.fromHome(path);
    return CACHE.test(rest) || REGENERABLE.test(rest);
  }

  isStartupFile(path: string): boolean {
    return STARTUP_FILE.test(withTilde(path, this.world.home));
  }

  secret(path: string): Secret | undefined {
    // The reader and then the policy ask about the same path, several times in a row.
    if (this.lastAsked?.path !== path) this.lastAsked = { path, secret: secretAt(this.fromHome(path)) };
    return this.lastAsked.secret;
  }

  /** Whether reading all that is below a folder would read the user's credentials. */
  holdsCredentials(folder: string): boolean {
    const folded = this.fold(folder);
    if (isWithin(this.home, folded) || /^(\/private)?\/etc$|^\/(root|proc|(home|users)(\/[^/]+)?)$/i.test(folded))
      return true;
    if (!isBelow(folded, this.home) || isWithin(folded, this.root)) return false;
    return CREDENTIAL_STORES.map((store) => childOf(this.world.home, store)).some(
      (store) => isBelow(this.fold(store), folded) && this.world.entry(store) !== undefined,
    );
  }

  /** What part of the guard a path is. With `whole`, a folder stands for all that is in it. */
  guarded(path: string, whole = false): GuardPart | undefined {
    const folded = this.fold(path);
    if (this.isVantaState(folded)) return vantas("Vanta's own state");
    if (this.isVantaCode(folded)) return vantas("Vanta's installed code");
    if (HOST_SWITCH.test(folded) || this.isMovedSwitch(folded, whole)) return HOOK_SWITCH;
    if (!whole) return undefined;
    if (isWithin(this.fold(this.world.vantaHome), folded)) return vantas("which holds Vanta's own state");
    if (isWithin(this.fold(this.world.installation), folded)) return vantas("which holds Vanta's installed code");
    // No host reads its hooks from a vendored library's `.claude`.
    const base = parentOf(folded).replace(/\/\.(?:config|github)$/, "");
    if (base !== this.home && this.rootOf(base) !== base) return undefined;
    const holdsHooks =
      HOST_FOLDER.test(folded) ||
      GUARD_FOLDERS.some(
        (folder) => folder.startsWith(`${nameOf(folded)}/`) && this.world.entry(childOf(path, nameOf(folder))),
      );
    return holdsHooks ? { owner: "host", what: "which holds an agent's hooks" } : undefined;
  }

  isVantaKey(path: string, whole = false): boolean {
    const folded = this.fold(path);
    const vantaHome = this.fold(this.world.vantaHome);
    if (!this.isVantaState(folded)) return false;
    const inState = isWithin(folded, vantaHome) ? folded.slice(vantaHome.length) : folded.split("/.vanta")[1];
    return inState !== undefined && (inState === "" ? whole : VANTA_KEY.test(inState));
  }

  /** As a person would write it: from the root, from `~`, or whole. */
  show(target: Target | string): string {
    if (typeof target !== "string") {
      if (target.kind === "unknown") return target.why;
      return this.show(target.kind === "path" ? target.path : childOf(target.path, target.glob ?? "**"));
    }
    const { root, home } = this.world;
    if (isBelow(target, root) && !this.isBoundless) return target.slice(root.length + 1);
    return withTilde(target, home);
  }

  private fromHome(path: string): string {
    const folded = this.fold(path);
    return isWithin(folded, this.home) ? `~/${folded.slice(this.home === "/" ? 1 : this.home.length + 1)}` : folded;
  }

  /** The hook's file, or the settings beside it, in a host's folder that does not have its usual name. */
  private isMovedSwitch(folded: string, whole: boolean): boolean {
    if (!whole && !/(?:^|\.)(?:settings(?:\.local)?|hooks|config|vanta|opencode)\.\w+$/.test(nameOf(folded)))
      return false;
    this.hookFiles ??= this.world.hookFiles().map((file) => this.fold(file));
    return this.hookFiles.some((file) =>
      whole && isWithin(file, folded)
        ? true
        : [parentOf(file), parentOf(file).replace(/\/(?:hooks|plugins)$/, "")].includes(parentOf(folded)) &&
          /\.(?:jsonc?|toml|js)$/.test(folded),
    );
  }

  private isVantaState(folded: string): boolean {
    return VANTA_STATE.test(folded) || isWithin(folded, this.fold(this.world.vantaHome));
  }

  private isVantaCode(folded: string): boolean {
    const installation = this.fold(this.world.installation);
    // In Vanta's own checkout the sources are the project, and only what was built from them is the guard.
    const code = isWithin(this.root, installation) ? childOf(installation, "dist") : installation;
    const isLauncher = folded.endsWith("/bin/vanta") && !isWithin(folded, this.root);
    return isLauncher || isWithin(folded, code) || VANTA_CODE.test(folded);
  }
}
