import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { ModelMessage } from "ai";
import { fieldsOf } from "../core/phrase.ts";
import { unquoted } from "../hosts/tools.ts";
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
    this.#write(mapOutputs(masked, redact));
  }

  /** The file keeps what came before, but a resumed session starts from here. */
  markCleared(): void {
    if (existsSync(this.path)) this.#write({ cleared: true });
  }

  /** A line that a crash cut short is passed over, and closed so that the next starts afresh. */
  resume(): ModelMessage[] {
    const text = readText(this.path) ?? "";
    if (!text.endsWith("\n")) appendFileSync(this.path, "\n");
    const messages: ModelMessage[] = [];
    for (const line of text.split("\n")) {
      const { role, content, cleared } = fieldsOf(unquoted(line));
      if (cleared) messages.length = 0;
      if (role && content) messages.push({ role, content } as ModelMessage);
    }
    return messages;
  }

  #write(record: object): void {
    appendFileSync(this.path, `${JSON.stringify({ at: new Date().toISOString(), ...record })}\n`, { mode: 0o600 });
  }
}
