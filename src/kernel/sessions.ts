// Every agent's sessions, each in a file of its own, so that they survive a restart.
import { existsSync, statSync, utimesSync } from "node:fs";
import { readdir, readFile, rm, stat } from "node:fs/promises";
import { basename, isAbsolute, join } from "node:path";
import { messageOf, VantaError } from "../platform/errors.ts";
import { makePrivateFolder, readText, writeAtomic } from "../platform/files.ts";
import { sha256 } from "../platform/hash.ts";
import { findRoot } from "../platform/project.ts";
import { RecentMap } from "../platform/recent.ts";
import type { Checkout } from "./project.ts";
import type { SessionGrants } from "./protocol.ts";
import { grantsIn, Session, type StoredSession } from "./session.ts";

const KEPT_IN_MEMORY = 1000;
const KEPT_ON_DISK_MS = 90 * 24 * 3_600_000;
/** What was approved in a session that has been idle for this long is asked again. */
const GRANT_LIFETIME_MS = 7 * 24 * 3_600_000;
/** A burst of edits is saved once. What a crash loses of them makes later verdicts stricter, never looser. */
const SAVE_DELAY_MS = 1000;

const keyOf = (owner: string, id: string): string => `${owner}-${sha256(id).slice(0, 32)}`;

export class Sessions {
  readonly #dir: string;
  readonly #open = new RecentMap<string, Session>(KEPT_IN_MEMORY, () => this.#flush());
  readonly #unsaved = new Map<Session, string>();

  constructor(vantaHome: string) {
    this.#dir = join(vantaHome, "host-sessions");
    // What is left over is tried again by the next kernel.
    setTimeout(() => this.#prune().catch(() => {}), 60_000).unref();
    process.once("exit", () => this.#flush());
  }

  /** A host agent's session. Its root is the work tree of its first call. */
  of(
    host: { name: string },
    { session: id, workspace, cwd }: { session?: string; workspace?: string; cwd?: string },
  ): Session {
    return this.#findOrStart(host.name, { agent: host.name, id }, () => {
      const folder = workspace ?? cwd ?? "";
      if (!isAbsolute(folder)) throw new VantaError("invalid", "the payload names no working folder");
      return findRoot(folder);
    });
  }

  /** The session of a caller of the API. No name that it gives reaches a host's session, or another project's. */
  inProject({ project, root }: Checkout, id: string | undefined, agent?: string): Session {
    return this.#findOrStart(project.id, { agent, id }, () => root);
  }

  byKey(key: string): Session | undefined {
    const stored = this.#open.has(key) || !/^[\w-]+$/.test(key) ? undefined : this.#load(this.#fileOf(key));
    return stored ? this.#keep(key, stored) : this.#open.get(key);
  }

  /** The sessions of the last days in which a person has approved something, the latest first. */
  async withGrants(): Promise<SessionGrants[]> {
    return (await this.#recent()).flatMap(([key, stored]) => {
      const grants = grantsIn(stored);
      return grants.length > 0 ? { key, agent: stored.agent, session: stored.id, root: stored.root, grants } : [];
    });
  }

  /** How many Asks of a running host's session stand at its own prompt. */
  promptsOpenIn(agent: string | undefined, id: string): number {
    return this.#open.get(keyOf(agent ?? "", id))?.openPrompts ?? 0;
  }

  async #recent(): Promise<[key: string, stored: StoredSession][]> {
    this.#flush();
    const found: { key: string; stored: StoredSession; at: number }[] = [];
    for (const name of (await readdir(makePrivateFolder(this.#dir))).filter((each) => each.endsWith(".json"))) {
      const key = basename(name, ".json");
      const at = (await stat(this.#fileOf(key))).mtimeMs;
      if (at < Date.now() - GRANT_LIFETIME_MS && !this.#open.has(key)) continue;
      found.push({ key, at, stored: JSON.parse(await readFile(this.#fileOf(key), "utf8")) });
    }
    return found.sort((a, b) => b.at - a.at).map(({ key, stored }) => [key, stored]);
  }

  #findOrStart(owner: string, names: Pick<StoredSession, "agent" | "id">, rootOf: () => string): Session {
    if (names.id === undefined) return new Session({ root: rootOf(), handed: [] });
    const key = keyOf(owner, names.id);
    const known = this.byKey(key);
    if (known && existsSync(known.root)) return known;
    // A session whose root has gone, as a removed work tree has, finds a new one.
    if (known) this.#unsaved.delete(known);
    const session = this.#keep(key, { handed: [], ...known?.toJSON(), ...names, root: rootOf() });
    session.save("now");
    return session;
  }

  #keep(key: string, stored: StoredSession): Session {
    const session = new Session(stored, key, (changed, when) => this.#save(changed, this.#fileOf(key), when));
    this.#open.set(key, session);
    return session;
  }

  #fileOf(key: string): string {
    return join(this.#dir, `${key}.json`);
  }

  #load(file: string): StoredSession | undefined {
    const text = readText(file);
    if (text === undefined) return undefined;
    const stored: StoredSession = JSON.parse(text);
    if (statSync(file).mtimeMs < Date.now() - GRANT_LIFETIME_MS) {
      const expired = { ...stored, rules: [], opened: [], memory: stored.memory && { ...stored.memory, grants: [] } };
      writeAtomic(file, JSON.stringify(expired));
      return expired;
    }
    utimesSync(file, new Date(), new Date());
    return stored;
  }

  #save(session: Session, file: string, when: "now" | "soon"): void {
    if (when === "now") {
      makePrivateFolder(this.#dir);
      writeAtomic(file, JSON.stringify(session));
      this.#unsaved.delete(session);
      return;
    }
    if (this.#unsaved.size === 0) setTimeout(() => this.#flush(), SAVE_DELAY_MS).unref();
    this.#unsaved.set(session, file);
  }

  #flush(): void {
    for (const [session, file] of this.#unsaved) {
      try {
        this.#save(session, file, "now");
      } catch (error) {
        console.error(`a session could not be saved: ${messageOf(error)}`);
      }
    }
    this.#unsaved.clear();
  }

  async #prune(): Promise<void> {
    for (const name of await readdir(this.#dir)) {
      const file = join(this.#dir, name);
      if ((await stat(file)).mtimeMs < Date.now() - KEPT_ON_DISK_MS) await rm(file);
    }
  }
}
