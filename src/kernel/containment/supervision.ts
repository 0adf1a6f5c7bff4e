// The kernel's end of the line to each sandbox's supervisor. `supervisor/kernel.pl` is the other.
import { once } from "node:events";
import { closeSync, openSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { basename, dirname, join } from "node:path";
import { messageOf } from "../../platform/errors.ts";
import { RecentMap } from "../../platform/recent.ts";
import { bubblewrapArguments } from "./bubblewrap.ts";
import type { Confinement } from "./confinement.ts";
import { formatAnswer, parseQuery } from "./dns.ts";
import type { Failure } from "./failures.ts";
import type { Variables } from "./network.ts";
import { findProgram, SYSTEM_PATH } from "./programs.ts";
import { compileFilter, STEP_CALL, systemCallNumbers } from "./seccomp.ts";
import { markOf, markPath } from "./suspension.ts";

/** A step that may run apart from the sandbox that asked for it: in one of its own if it has a ticket. */
export interface Departure {
  program: string;
  ticket?: string;
  variables: Variables;
}

export interface Uncontained {
  variables: Variables;
}

export interface Supervised {
  /** Throws for a ticket that is not there. */
  start(ticket: string, script: string, cwd: string, env: Variables): Confinement | Uncontained;
  step(from: Confinement, words: string[], cwd: string, env: Variables): Promise<Departure | undefined>;
  /** Returns what to tell of its refusals. */
  end(confinement: Confinement, hasFailed: boolean): Promise<string | undefined>;
  /** Whether its host shows the model its output while it runs. */
  masksOutput?(confinement: Confinement): boolean;
  /** Undefined when there is nothing to mask. */
  maskOutput?(confinement: Confinement, output: string): string | undefined;
  /** Its last process has gone. */
  close(confinement: Confinement): Promise<void>;
}

const MAX_SOCKETS = 10_000;
/** No program of the steps that run apart exits with this. */
const NOT_A_STEP = 251;

const toVariables = (pairs: string[]): Variables =>
  Object.fromEntries(pairs.map((pair) => [pair.split("=", 1)[0], pair.slice(pair.indexOf("=") + 1)]));
const toChanges = (variables: Variables): string[] =>
  Object.entries(variables).map(([name, value]) => (value === undefined ? name : `${name}=${value}`));
const toFields = (lists: Record<string, string[]>): string[] =>
  Object.entries(lists).flatMap(([name, list]) => [name, String(list.length), ...list]);
const toTruth = (answer: boolean): string[] => [answer ? "1" : "0"];

/** Shell functions, on the command's own first line, that ask for each step that may run apart. */
function preambleFor({ apart }: Confinement): string {
  const perl = findProgram("perl", SYSTEM_PATH) ?? "perl";
  const ask = `PERL_BADLANG=0 ${perl} -e '$_ = syscall ${STEP_CALL}; exit($_ < 0 ? ${NOT_A_STEP} : $_)' --`;
  const orInside = `set -- $? "$@"; [ $1 = ${NOT_A_STEP} ] || return $1; shift; command`;
  return [...new Set(apart.map(({ words }) => words[0]))]
    .map((program) => `${program}() { ${ask} ${program} "$@" || { ${orInside} ${program} "$@"; }; }; `)
    .join("");
}

async function* messagesFrom(socket: Socket): AsyncIterable<string[]> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of socket.iterator({ destroyOnReturn: false })) {
    bytes = Buffer.concat([bytes, chunk]);
    while (bytes.length >= 4 && bytes.length >= 4 + bytes.readUInt32BE()) {
      const end = 4 + bytes.readUInt32BE();
      yield bytes.toString("utf8", 4, end).split("\0").slice(0, -1);
      bytes = bytes.subarray(end);
    }
  }
}

function send(socket: Socket, fields: string[]): void {
  const body = Buffer.from(`....${fields.map((field) => `${field}\0`).join("")}`);
  body.writeUInt32BE(body.length - 4);
  socket.write(body);
}

export class Supervision {
  readonly #path: string;
  readonly #resolverFile: string;
  readonly #supervised: Supervised;
  readonly #onFailure?: (failure: Failure) => void;
  /** The Unix sockets that contained processes listen on. A daemon that one command starts serves the next. */
  readonly #containedSockets = new RecentMap<string, string>(MAX_SOCKETS);
  #seccomp?: { filter: string[]; numbers: string[] };

  /** `path` is in a folder that only the operator can enter. */
  constructor(path: string, supervised: Supervised, onFailure?: (failure: Failure) => void) {
    this.#onFailure = onFailure;
    this.#path = path;
    this.#resolverFile = join(dirname(path), "resolv.conf");
    this.#supervised = supervised;
  }

  async listen(): Promise<Server> {
    writeFileSync(this.#resolverFile, "nameserver 127.0.0.1\n");
    rmSync(this.#path, { force: true });
    const server = createServer((socket) => void this.#serve(socket));
    // By way of its folder, as the address of a socket holds only 108 bytes.
    const folder = openSync(dirname(this.#path), "r");
    server.on("close", () => closeSync(folder)).listen(`/proc/self/fd/${folder}/${basename(this.#path)}`);
    await once(server, "listening");
    return server;
  }

  async #serve(socket: Socket): Promise<void> {
    socket.on("error", () => socket.destroy());
    let confinement: Confinement | undefined;
    let isRunning = false;
    try {
      for await (const [verb = "", ...fields] of messagesFrom(socket)) {
        if (confinement) {
          const answer = await this.#answer(confinement, verb, fields);
          if (answer) send(socket, answer);
          continue;
        }
        if (verb === "failed") {
          const [outputFile = "", inode, cwd = "", script = ""] = fields;
          this.#onFailure?.({ outputFile, inode: Number(inode), cwd, script });
          break;
        }
        const [ticket = "", cwd = "", script = "", ...env] = fields;
        const started = this.#supervised.start(ticket, script, cwd, toVariables(env));
        if ("ticket" in started) confinement = started;
        send(socket, toFields("ticket" in started ? this.#plan(started) : { variables: toChanges(started.variables) }));
        isRunning = true;
      }
    } catch (error) {
      // Later on, a supervisor would take any answer for that to its question. With none, it refuses.
      if (!isRunning && socket.writable) send(socket, toFields({ error: [messageOf(error)] }));
    }
    socket.end();
    if (confinement) await this.#supervised.close(confinement).catch((error) => console.error(messageOf(error)));
  }

  /** The fields of the answer, for a message that has one. */
  async #answer(confinement: Confinement, verb: string, fields: string[]): Promise<string[] | undefined> {
    const [first = "", second = "", third = ""] = fields;
    const { refusals, network, world } = confinement;
    switch (verb) {
      case "connect":
        return toTruth(await confinement.mayConnect(first, Number(second), third));
      case "socket":
        return toTruth(this.#containedSockets.get(second) === world.root || confinement.mayUseSocket(first));
      case "resolve": {
        const query = parseQuery(Buffer.from(first, "hex"));
        return query ? [formatAnswer(query, await network.resolve(query.name)).toString("hex")] : [];
      }
      case "step": {
        const [words, env] = [fields.slice(2, 2 + Number(second)), fields.slice(2 + Number(second))];
        const step = await this.#supervised.step(confinement, words, first, toVariables(env));
        return step ? [step.program, step.ticket ?? "", ...toChanges(step.variables)] : [];
      }
      case "output": {
        const masked = this.#supervised.maskOutput?.(confinement, Buffer.from(first, "hex").toString());
        return masked === undefined ? [] : [Buffer.from(masked).toString("hex")];
      }
      case "ended": {
        const told = await this.#supervised.end(confinement, first !== "0");
        return [told ? `vanta: ${told}\n` : ""];
      }
      case "listens":
        this.#containedSockets.set(first, world.root);
        return undefined;
      default:
        if (first === "signal") refusals.signal(second);
        else if (second) refusals.write(second, third);
        return undefined;
    }
  }

  #plan(confinement: Confinement): Record<string, string[]> {
    const { layout, network, ticket, world } = confinement;
    const mark = markPath(world.vantaHome);
    const variables = toChanges(confinement.prepare());
    this.#seccomp ??= { filter: [compileFilter()], numbers: systemCallNumbers() };
    return {
      variables,
      mounts: bubblewrapArguments(layout, this.#resolverFile, [markOf(ticket), mark]),
      preamble: [preambleFor(confinement)],
      ...this.#seccomp,
      guarded: layout.guarded,
      narrowed: layout.narrowed.map(({ folder }) => folder),
      wanted: layout.narrowed.flatMap(({ paths }) => paths),
      repository: layout.repository ? [layout.repository] : [],
      closedPorts: network.closedPorts.map(String),
      mark: [mark],
      needsTidying: toTruth(confinement.needsTidying),
      masksOutput: toTruth(this.#supervised.masksOutput?.(confinement) === true),
    };
  }
}
