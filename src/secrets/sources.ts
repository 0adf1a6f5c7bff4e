// The files that hold secrets, in a project and at home, and the values in them. Values stay in memory.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CREDENTIAL_STORES, secretAt } from "../core/scope/secrets.ts";
import { orAbsent } from "../platform/errors.ts";
import { type NamedValue, valuesIn } from "./extract.ts";

/** Settings that are no secret files, but in which people put tokens. */
const PROJECT_SETTINGS = [
  ...[".mcp.json", ".npmrc", ".yarnrc.yml", ".git/config", ".cursor/mcp.json", ".vscode/mcp.json"],
  ...[".claude/settings.local.json", ".codex/config.toml", ".gemini/settings.json", "opencode.json"],
];
const HOME_SETTINGS = [
  ...[".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".zprofile", ".gitconfig", ".env"],
  ...[".claude.json", ".claude/settings.json", ".codex/config.toml", ".gemini/settings.json", ".cursor/mcp.json"],
  ...[".copilot/mcp-config.json", ".config/opencode/opencode.json"],
];
/** These are encrypted, or are a browser's whole profile. */
const UNREADABLE_STORE = /gnupg|password-store|keyrings|Library|mozilla|chrom|mylogin/;
const NOT_SEARCHED =
  /^(?:node_modules|vendor|venv|dist|build|target|coverage|__pycache__|Library|\.(?!config$|secrets?$|devcontainer$).*)$/;
/** A history holds no value by name, and a state file far more ids than secrets. */
const SETTINGS_LIKE = /_history$|\.tfstate|\.npmrc$|\.yarnrc\.yml$|gradle\.properties$|\/gcloud\/|\/\.azure\//;

const MAX_FOLDERS = 10_000;
/** One search looks again at the folders nearest the top, and at as many of the others. It lists as many new ones. */
const FOLDERS_AT_ONCE = 200;
const MAX_DEPTH = 12;
const MAX_FILES = 200;
const MAX_BYTES = 2 ** 20;
/** The disk's clock ticks coarsely, so what has just changed could change again under the same stamp. */
const SETTLED_MS = 50;

/** `~/.claude.json` is large and is rewritten all the time, so such settings are read again only now and then. */
const LARGE_BYTES = 32 * 1024;
const LARGE_EVERY_MS = 30_000;

interface SourceFile {
  stamp: string;
  readAt: number;
  values: NamedValue[];
}

interface Listing {
  stamp: string;
  files: string[];
  folders: string[];
}

/** What cannot be looked at holds no secret that a command of this user could print. */
function stampOf(path: string): { stamp: string; isFolder: boolean; isReadable: boolean; size: number } | undefined {
  const stats = orAbsent(() => statSync(path, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  const stamp = Date.now() - stats.ctimeMs > SETTLED_MS ? `${stats.ino}:${stats.size}:${stats.ctimeMs}` : "";
  return {
    stamp,
    size: stats.size,
    isFolder: stats.isDirectory(),
    isReadable: stats.isFile() && stats.size <= MAX_BYTES,
  };
}

/** Some files and folders, kept up to date by looking at as little as possible. */
export class Sources {
  /** By absolute path. Also the secret files in which no value was found. */
  readonly files = new Map<string, SourceFile>();
  /** Goes up whenever the values change. */
  version = 0;
  /** There are folders that no search has got to yet. */
  isPartial = false;
  readonly #settings: string[];
  readonly #stores: string[];
  readonly #tree: string | undefined;
  #listings = new Map<string, Listing>();
  #searches = 0;

  private constructor(settings: string[], stores: string[], tree?: string) {
    this.#settings = settings;
    this.#stores = stores;
    this.#tree = tree;
  }

  static ofProject(root: string): Sources {
    return new Sources(
      PROJECT_SETTINGS.map((name) => join(root, name)),
      [],
      root,
    );
  }

  static ofHome(home: string): Sources {
    const stores = CREDENTIAL_STORES.filter((name) => !UNREADABLE_STORE.test(name));
    return new Sources(
      HOME_SETTINGS.map((name) => join(home, name)),
      stores.map((name) => join(home, name)),
    );
  }

  /** Looks at the top folder and at the files that hold values. If anything there has changed, it looks at all. */
  glance(): void {
    const top = this.#tree === undefined ? undefined : this.#listings.get(this.#tree);
    let isCurrent = !top || (top.stamp !== "" && top.stamp === stampOf(this.#tree as string)?.stamp);
    for (const [path, { stamp }] of this.files) isCurrent &&= stamp !== "" && stamp === stampOf(path)?.stamp;
    if (!isCurrent) this.search(0);
  }

  /** Folders below `depth` are taken to be as they were last found. */
  search(depth = MAX_DEPTH): void {
    const before = this.#listings;
    this.#listings = new Map();
    const wanted = new Map(this.#settings.map((path) => [path, path.endsWith("/.env")]));
    for (const store of this.#stores) {
      const files = stampOf(store)?.isFolder ? (this.#list(store, before, true)?.files ?? []) : [store];
      for (const path of files) wanted.set(path, !SETTINGS_LIKE.test(path));
    }
    const folders = this.#tree === undefined ? [] : [{ folder: this.#tree, level: 0 }];
    const turns = Math.ceil(before.size / FOLDERS_AT_ONCE);
    const turn = depth > 0 ? this.#searches++ % turns : -1;
    let unlisted = 0;
    for (const [at, { folder, level }] of folders.entries()) {
      const known = before.get(folder);
      if (!known && ++unlisted > FOLDERS_AT_ONCE) continue;
      const isDue = level <= depth && (at < FOLDERS_AT_ONCE || at % turns === turn);
      const listing = known && !isDue ? known : this.#list(folder, before, false);
      if (!listing) continue;
      this.#listings.set(folder, listing);
      for (const path of listing.files) if (wanted.size < MAX_FILES) wanted.set(path, !SETTINGS_LIKE.test(path));
      for (const below of level < MAX_DEPTH ? listing.folders : []) {
        if (folders.length < MAX_FOLDERS) folders.push({ folder: below, level: level + 1 });
      }
    }
    this.isPartial = unlisted > FOLDERS_AT_ONCE && this.#listings.size > before.size;
    for (const path of this.files.keys()) if (!wanted.has(path)) this.#forget(path);
    for (const [path, isAllSecret] of wanted) this.#read(path, isAllSecret);
  }

  #list(folder: string, before: Map<string, Listing>, isStore: boolean): Listing | undefined {
    const stamp = stampOf(folder)?.stamp;
    if (stamp === undefined) return undefined;
    let listing = before.get(folder);
    if (!stamp || listing?.stamp !== stamp) {
      const entries = orAbsent(() => readdirSync(folder, { withFileTypes: true })) ?? [];
      const isSecret = (name: string): boolean =>
        isStore ? !/\.pub$|^(?:known_hosts|authorized_keys)/.test(name) : secretAt(`/${name}`) !== undefined;
      const pathOf = ({ name }: { name: string }): string => join(folder, name);
      listing = {
        stamp,
        files: entries.filter((entry) => !entry.isDirectory() && isSecret(entry.name)).map(pathOf),
        folders: entries.filter((entry) => entry.isDirectory() && !NOT_SEARCHED.test(entry.name)).map(pathOf),
      };
    }
    this.#listings.set(folder, listing);
    return listing;
  }

  #read(path: string, isAllSecret: boolean): void {
    const found = stampOf(path);
    const known = this.files.get(path);
    const canWait =
      !isAllSecret && known && found && found.size > LARGE_BYTES && Date.now() - known.readAt < LARGE_EVERY_MS;
    if (!found?.isReadable) this.#forget(path);
    else if (!canWait && (!found.stamp || known?.stamp !== found.stamp)) {
      const text = orAbsent(() => readFileSync(path, "utf8")) ?? "";
      const values = text.includes("\0") ? [] : valuesIn(path, text, isAllSecret);
      if (values.join("\n") !== (known?.values ?? []).join("\n")) this.version++;
      this.files.set(path, { stamp: found.stamp, readAt: Date.now(), values });
    }
  }

  #forget(path: string): void {
    if (this.files.get(path)?.values.length) this.version++;
    this.files.delete(path);
  }
}
