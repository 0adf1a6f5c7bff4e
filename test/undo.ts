// A scratch project with a kernel, in which commands are gated and then really run.
import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { listSteps, planUndo, restore } from "../src/commands/undo.ts";
import type { UndoChoice, UndoRequest } from "../src/undo/protocol.ts";
import { serve } from "./kernel.ts";
import { run, scratch, writeTree } from "./scratch.ts";

/** Every path below a folder, with its mode and content. */
export function snapshot(folder: string, prefix = ""): Record<string, string> {
  const entries = readdirSync(folder)
    .filter((name) => prefix !== "" || ![".git", ".vanta"].includes(name))
    .flatMap((name) => {
      const path = join(folder, name);
      const stats = lstatSync(path);
      const mode = (stats.mode & 0o7777).toString(8);
      if (stats.isSymbolicLink()) return [[prefix + name, `link ${readlinkSync(path)}`]];
      if (stats.isFile())
        return [[prefix + name, `${mode} ${createHash("md5").update(readFileSync(path)).digest("hex")}`]];
      return [[prefix + name, `${mode} folder`], ...Object.entries(snapshot(path, `${prefix}${name}/`))];
    });
  return Object.fromEntries(entries);
}

export async function undoBox(files?: Record<string, string>, limits?: Record<string, number>) {
  const box = scratch(files);
  if (limits) writeTree(box.vantaHome, { "settings.json": JSON.stringify({ undo: limits }) });
  let kernel = await serve(box);
  const bash = (command: string) => run("bash", ["-c", command], { cwd: box.root, env: { ...box.env, SHLVL: "1" } });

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
  };
}

export type UndoBox = Awaited<ReturnType<typeof undoBox>>;
