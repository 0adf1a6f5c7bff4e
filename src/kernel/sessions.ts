// Every agent's sessions, each in a file of its own, so that they survive a restart.
import { existsSync, utimesSync } from "node:fs";
import { readdir, rm, stat } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { messageOf, VantaError } from "../platform/errors.ts";
import { makePrivateFolder, readText, writeAtomic } from "../platform/files.ts";
import { sha256 } from "../platform/hash.ts";
import { findRoot } from "../platform/project.ts";
import { RecentMap } from "../platform/recent.ts";
import type { Checkout } from "./project.ts";
import { Session, type StoredSession } from "./session.ts";

const KEPT_IN_MEMORY = 1000;
const KEPT_ON_DISK_MS = 90 * 24 * 3_600_000;
/** A burst of edits is saved once. What a crash loses of them makes later verdicts stricter, never looser. */
const SAVE_DELAY_MS = 1000;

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
    return this.#findOrStart(host.name, id, () => {
      const folder = workspace ?? cwd ?? "";
      if (!isAbsolute(folder)) throw new VantaError("invalid", "the payload names no working folder");
      return findRoot(folder);
    });
  }

  /** The session of a caller of the API. No name that it gives reaches a host's session, or another project's. */
  inProject({ project, root }: Checkout, id: string | undefined): Session {
    return this.#findOrStart(project.id, id, () => root);
  }

  #findOrStart(owner: string, id: string | undefined, rootOf: () => string): Session {
    if (id === undefined) return new Session({ root: rootOf(), handed: [] });
    const key = `${owner} ${id}`;
    const open = this.#open.get(key);
    if (open && existsSync(open.root)) return open;
    const file = join(makePrivateFolder(this.#dir), `${owner}-${sha256(id).slice(0, 32)}.json`);
    const stored = open?.toJSON() ?? this.#load(file);
    // A session whose root has gone, as a removed work tree has, finds a new one.
    const root = stored && existsSync(stored.root) ? stored.root : rootOf();
    const session = new Session({ handed: [], ...stored, root }, (changed, when) => this.#save(changed, file, when));
    if (open) this.#unsaved.delete(open);
    if (root !== stored?.root) session.save("now");
    this.#open.set(key, session);
    return session;
  }

  #load(file: string): StoredSession | undefined {
    const text = readText(file);
    if (text === undefined) return undefined;
    utimesSync(file, new Date(), new Date());
    return JSON.parse(text);
  }

  #save(session: Session, file: string, when: "now" | "soon"): void {
    if (when === "now") {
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
