import { randomUUID } from "node:crypto";
import { appendFileSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { ModelMessage } from "ai";
import { VantaError } from "../platform/errors.ts";
import { makePrivateFolder, readText } from "../platform/files.ts";
import { sha256 } from "../platform/hash.ts";
import { findHomes } from "../platform/home.ts";
import { redact } from "../secrets/redact.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { mapOutputs, withoutImages } from "./history.ts";

const KEPT_SESSIONS = 100;

/** Outside the project, because a transcript that came with a stranger's repository would speak as the user. */
const folderOf = (vantaHome: string, root: string): string =>
  makePrivateFolder(join(vantaHome, "sessions", sha256(root).slice(0, 16)));

function newestFirst(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".jsonl"))
    .map((name) => join(folder, name))
    .map((path) => ({ path, time: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.time - a.time)
    .map(({ path }) => path);
}

/** One session's messages, a JSON line each. The file appears with the first of them. */
export class Transcript {
  readonly id: string;
  readonly path: string;

  readonly #root: string;

  private constructor(path: string, root: string) {
    this.#root = root;
    this.path = path;
    this.id = basename(path, ".jsonl");
  }

  static start(vantaHome: string, root: string): Transcript {
    const folder = folderOf(vantaHome, root);
    for (const old of newestFirst(folder).slice(KEPT_SESSIONS)) rmSync(old, { force: true });
    return new Transcript(join(folder, `${randomUUID()}.jsonl`), root);
  }

  static latest(vantaHome: string, root: string): Transcript {
    const [path] = newestFirst(folderOf(vantaHome, root));
    if (!path) throw new VantaError("missing", `there is no session to continue in ${root}`);
    return new Transcript(path, root);
  }

  /** Captures are left out, and secrets are masked: by markers, which a resumed session cannot write over a value. */
  append(message: ModelMessage): void {
    const masked = secretsOf({ root: this.#root, home: findHomes().home }).refresh().maskDeep(withoutImages(message));
    const line = JSON.stringify({ at: new Date().toISOString(), ...mapOutputs(masked, redact) });
    appendFileSync(this.path, `${line}\n`, { mode: 0o600 });
  }

  /** A line that a crash cut short is passed over, and closed so that the next starts afresh. */
  resume(): ModelMessage[] {
    const text = readText(this.path) ?? "";
    if (!text.endsWith("\n")) appendFileSync(this.path, "\n");
    return text.split("\n").flatMap((line) => {
      try {
        const { role, content } = JSON.parse(line);
        return role && content ? { role, content } : [];
      } catch {
        return [];
      }
    });
  }
}
