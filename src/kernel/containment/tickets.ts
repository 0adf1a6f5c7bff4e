// A ticket carries the gate's verdict to the wrapper that runs the command, and can be taken once.
import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../../platform/files.ts";
import { sha256 } from "../../platform/hash.ts";
import { RecentMap } from "../../platform/recent.ts";
import type { Judgement } from "./grants.ts";
import { isScriptOf, resembling } from "./host-script.ts";
import type { Opening } from "./openings.ts";
import type { Actor, Asker } from "./questions.ts";
import { ticketFolder } from "./wrapper.ts";

export interface Ticket extends Asker {
  id: string;
  command: string;
  /** What questions call the command. */
  name: string;
  cwd: string;
  verdict: Judgement;
  contain: "always" | "unread";
  /** It is read in full and runs outside, except for the hooks that its git runs. */
  onlyHooks?: boolean;
  /** It is one program of a line, which a shell does not run. */
  isStep?: boolean;
  openings: Opening[];
  /** What the host's prompt is asking about. That the ticket is taken shows that the person said yes. */
  prompted?: Opening[];
}

const MAX_WAITING = 512;
/** A host's prompt can stay open over a weekend. */
const KEPT_MS = 7 * 24 * 60 * 60_000;

export const isBy = (ticket: Ticket, { agent, session }: Actor): boolean =>
  ticket.agent === agent && ticket.session === session;

const keyOf = ({ agent, session }: Actor, command: string): string => sha256(JSON.stringify([agent, session, command]));

/** No quoting changes this part of a command, so the wrapper can look for it without asking the kernel. */
const longestWord = (command: string): string =>
  (command.match(/[\w./-]+/g) ?? []).reduce((best, word) => (word.length > best.length ? word : best), "").slice(0, 80);

/** Those of hosts are on disk too: there the wrapper sees that one waits, and they outlast a restart of the kernel. */
export class Tickets {
  readonly #folder: string;
  readonly #waiting = new RecentMap<string, Ticket>(MAX_WAITING, ({ id }) => this.#unfile(id));
  /** How many have been taken, by session and command, of which the host has not yet reported the result. */
  readonly #taken = new RecentMap<string, number>(MAX_WAITING);

  constructor(vantaHome: string) {
    this.#folder = ticketFolder(vantaHome);
  }

  load(): void {
    for (const id of statSync(this.#folder, { throwIfNoEntry: false }) ? readdirSync(this.#folder) : []) {
      const path = join(this.#folder, id);
      // One that a crash cut short lacks its last newline.
      const [, json = "", end] = readFileSync(path, "utf8").split("\n");
      if (end === "" && Date.now() - statSync(path).mtimeMs < KEPT_MS) this.#waiting.set(id, JSON.parse(json));
      else this.#unfile(id);
    }
  }

  issue({ verdict: { effects, findings }, ...rest }: Omit<Ticket, "id">): string {
    const ticket = { ...rest, id: randomUUID(), verdict: { effects, findings } };
    if (ticket.contain === "unread") {
      const text = `${longestWord(ticket.command)}\n${JSON.stringify(ticket)}\n`;
      writeFileSync(join(makePrivateFolder(this.#folder), ticket.id), text, { mode: 0o600 });
    }
    this.#waiting.set(ticket.id, ticket);
    return ticket.id;
  }

  take(id: string): Ticket | undefined {
    const ticket = this.#waiting.get(id);
    if (!ticket) return undefined;
    this.drop(id);
    const key = keyOf(ticket, ticket.command);
    this.#taken.set(key, (this.#taken.get(key) ?? 0) + 1);
    return ticket;
  }

  drop(id: string): void {
    if (this.#waiting.get(id)?.contain === "unread") this.#unfile(id);
    this.#waiting.delete(id);
  }

  /** After a command has run: its ticket, if it took none. That of an equal command, which is yet to start, stays. */
  dropUnused(actor: Actor, command: string): Ticket | undefined {
    const key = keyOf(actor, command);
    const taken = this.#taken.get(key) ?? 0;
    if (taken > 0) return void this.#taken.set(key, taken - 1);
    const [ticket] = this.waiting((each) => each.command === command && isBy(each, actor));
    if (ticket) this.drop(ticket.id);
    return ticket;
  }

  /** The ticket of the command in a host's script. Of equal commands, the newest in that folder. */
  takeFor(script: string, cwd: string): Ticket | undefined {
    const ofHosts = [...this.#waiting.values()].filter(({ contain }) => contain === "unread");
    const best = (found: Ticket[]): Ticket | undefined => found.findLast((each) => each.cwd === cwd) ?? found.at(-1);
    const exact = best(ofHosts.filter(({ command }) => isScriptOf(command, script)));
    if (exact) return this.take(exact.id);
    // It is not used up, as another command can have the same skeleton, and must not take the sandbox from this one.
    return best(resembling(script, ofHosts));
  }

  waiting(isWanted: (ticket: Ticket) => boolean): Ticket[] {
    return [...this.#waiting.values()].filter(isWanted);
  }

  #unfile(id: string): void {
    rmSync(join(this.#folder, id), { force: true });
  }
}
