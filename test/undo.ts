// A scratch project with a kernel, in which commands are gated and then really run.
import { isUtf8 } from "node:buffer";
import { execFileSync, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { listSteps, planUndo, restore } from "../src/commands/undo.ts";
import type { UndoChoice, UndoRequest } from "../src/undo/protocol.ts";
import { type Call, claude, configure, sessionOf } from "./hosts.ts";
import { serve } from "./kernel.ts";
import { run, scratch, writeTree } from "./scratch.ts";

/** Every path below a folder, with its mode and content. Names are read as bytes, so that any name will do. */
export function snapshot(folder: string | Buffer, prefix = ""): Record<string, string> {
  const entries = readdirSync(folder, "buffer").flatMap((bytes) => {
    const name = prefix + (isUtf8(bytes) ? bytes.toString() : `hex:${bytes.toString("hex")}`);
    if ([".git", ".vanta"].includes(name) || name.endsWith("/.git")) return [];
    const path = Buffer.concat([Buffer.from(folder), Buffer.from("/"), bytes]);
    const stats = lstatSync(path);
    const mode = (stats.mode & 0o7777).toString(8);
    if (stats.isSymbolicLink()) return [[name, `link ${readlinkSync(path)}`]];
    if (stats.isFile()) return [[name, `${mode} ${createHash("md5").update(readFileSync(path)).digest("hex")}`]];
    return [[name, `${mode} folder`], ...Object.entries(snapshot(path, `${name}/`))];
  });
  return Object.fromEntries(entries);
}

/** What git says of a repository's HEAD, refs, index and stashes, each under a key of its own. */
export function gitSnapshot(root: string, env: NodeJS.ProcessEnv): Record<string, string> {
  const script = `echo "git:HEAD	$(git symbolic-ref -q HEAD || git rev-parse HEAD)"
    git for-each-ref --format='git:%(refname)	%(objectname)' refs/heads refs/tags
    git stash list --format='git:stash %H	%gs'
    git ls-files --stage -v | sed -E 's/(.*)\\t(.*)/git:index \\2\\t\\1/'`;
  const lines = execFileSync("bash", ["--norc", "-c", script], { cwd: root, env, encoding: "utf8" }).trim().split("\n");
  // A file in conflict has a line for each stage.
  const values: Record<string, string> = {};
  for (const [key, value] of lines.map((line) => line.split("\t"))) values[key] = (values[key] ?? "") + value;
  return values;
}

/** The bytes that a folder's files take, without those that have another name elsewhere. */
export function bytesIn(folder: string) {
  const stats = readdirSync(folder, { recursive: true }).map((name) => lstatSync(join(folder, String(name))));
  return stats.reduce((sum, each) => sum + (each.isFile() && each.nlink === 1 ? each.size : 0), 0);
}

export async function undoBox(files?: Record<string, string>, limits?: Record<string, number>) {
  const box = scratch(files);
  configure(box, { waitSeconds: 0.01 }, { undo: limits });
  // `generator` stands for a program that the kernel cannot read. It does what the test has put in its variable.
  writeTree(box.home, {
    "bin/generator": '#!/bin/bash\n[ -z "$HELD" ] || exec <&3\neval "$WORK"\n',
    ".gitconfig": "[user]\nname = test\nemail = test@example.com\n",
  });
  chmodSync(join(box.home, "bin/generator"), 0o755);
  const env = { ...box.env, SHLVL: "1", PATH: `${box.env.PATH}:${box.home}/bin` };
  let kernel = await serve(box);
  const bash = (command: string, WORK = "", cwd = box.root) =>
    run("bash", ["-c", command], { cwd, env: { ...env, WORK } });
  let installed: Promise<unknown> | undefined;

  /** A session of Claude Code, played through its installed hook. An Ask is approved at its prompt. */
  async function agent(root = box.root) {
    installed ??= box.vanta(["install", "claude", "--yes"]);
    await installed;
    const { send, session } = sessionOf(box, claude, root);
    async function gate(call: Call) {
      const id = { tool_use_id: randomUUID() };
      const { permissionDecision, permissionDecisionReason } =
        (await send("tool", call, id)).json?.hookSpecificOutput ?? {};
      return {
        decision: permissionDecision ?? "allow",
        reason: permissionDecisionReason ?? "",
        report: (duration_ms: number) => send("result", call, { ...id, duration_ms }),
      };
    }
    /** Starts a gated command, and gives what ends and reports it. The `read` of its generator waits for `release`. */
    async function start(command: string, WORK = "", input = {}) {
      const gated = await gate(["Bash", { command, ...input }]);
      if (gated.decision === "deny") throw new Error(`${command}: ${gated.reason}`);
      const startedAt = Date.now();
      const child = spawn("bash", ["-c", command], {
        cwd: root,
        env: { ...env, WORK, HELD: "1" },
        stdio: ["ignore", "pipe", "ignore", "pipe"],
      });
      const [exited, spoke] = [once(child, "exit"), once(child.stdout, "data")];
      child.stdio[3].on("error", () => {}).resume();
      child.stdout.resume();
      return {
        spoke,
        /** Resolves when the process that printed its id first has gone, also one that was left in the background. */
        async ended() {
          const stat = `/proc/${Number.parseInt(String(await spoke), 10)}/stat`;
          while (/\) [^Z] /.test(await readFile(stat, "utf8").catch(() => ""))) await sleep(5);
        },
        release: () => child.stdio[3].write("\n"),
        kill: () => child.kill("SIGKILL"),
        report: () => gated.report(Date.now() - startedAt),
        exited,
      };
    }
    return {
      session,
      gate,
      start,
      prompt: (prompt = "Tidy up") => send("prompt", undefined, { prompt }),
      answered: () => send("stop"),
      async run(command: string, work = "") {
        const { exited, report } = await start(command, work);
        await exited;
        await report();
      },
      async write(name: string, content: string) {
        const { report } = await gate(claude.write(join(root, name), content));
        writeTree(root, { [name]: content });
        await report(1);
      },
      undoTurn: (request: UndoRequest = {}) => restore(kernel.operator.at(root), "turn", { session, ...request }),
      planTurn: (request: UndoRequest = {}) => planUndo(kernel.operator.at(root), "turn", { session, ...request }),
    };
  }

  /** Approves an Ask, as a person would. Only commands that stay inside the scratch folder may be given. */
  async function gate(command: string) {
    const answer = await kernel.agent.gate({ command });
    if (answer.decision !== "ask" || !answer.approval) return answer;
    await kernel.operator.answer(answer.approval.id, "approve");
    return kernel.agent.gate({ command });
  }

  return {
    ...box,
    get kernel() {
      return kernel;
    },
    bash,
    agent,
    gate,
    async act(command: string, { reports = true } = {}) {
      const answer = await gate(command);
      if (answer.decision !== "allow") throw new Error(`${command}: ${answer.reason}`);
      await bash(command);
      if (reports) await kernel.agent.post("/api/undo/done", { command });
    },
    async restart() {
      await kernel.kill();
      kernel = await serve(box);
    },
    prompt: (prompt = "Tidy up") => kernel.agent.post("/api/undo/turn", { prompt }),
    answered: () => kernel.agent.post("/api/undo/turn/end", {}),
    list: () => listSteps(kernel.operator),
    plan: (choice: UndoChoice = "last") => planUndo(kernel.operator, choice),
    undo: (choice: UndoChoice = "last", later?: UndoRequest["later"]) => restore(kernel.operator, choice, { later }),
    tree: () => snapshot(box.root),
    /** The files, and all that git says. */
    state: (root = box.root) => ({ ...snapshot(root), ...gitSnapshot(root, env) }),
  };
}

export type UndoBox = Awaited<ReturnType<typeof undoBox>>;
export type Agent = Awaited<ReturnType<UndoBox["agent"]>>;
