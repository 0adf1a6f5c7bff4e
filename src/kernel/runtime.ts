import { closeSync, constants, fstatSync, readdirSync, readFileSync } from "node:fs";
import type { Action } from "../core/action.ts";
import { judgedPath } from "../core/judged-path.ts";
import { codeOf, messageOf, VantaError } from "../platform/errors.ts";
import { openPlain } from "../platform/files.ts";
import { gate } from "./gate.ts";
import type { Checkout } from "./project.ts";
import type { GateAnswer, GateOptions, RunResult } from "./protocol.ts";
import { type StatusParts, statusOf } from "./status.ts";

const READ_LIMIT = 2 ** 20;

export type NativeParts = StatusParts & Parameters<typeof gate>[0];

interface Native {
  tool: string;
  pattern: RegExp;
  /** What is gated, where that is more exact than the instruction's words. */
  action?(path: string): Action;
  run(kernel: StatusParts, checkout: Checkout, answer: GateAnswer): string;
}

const NATIVES: Native[] = [
  {
    tool: "native.status",
    pattern: /^(?:runtime )?status$/i,
    run: (kernel, { project }) => JSON.stringify(statusOf(kernel, project)),
  },
  {
    tool: "native.goals",
    pattern: /^(?:list )?goals$/i,
    run: (_, { project }) => JSON.stringify(project.openLedgers().goals.rows()),
  },
  {
    tool: "native.approvals",
    pattern: /^(?:list )?approvals$/i,
    run: (kernel, { project }) => JSON.stringify(kernel.queue.overlay(project, project.openLedgers().approvals.all())),
  },
  {
    tool: "native.read_file",
    pattern: /^read file (.+)$/is,
    action: (path) => ({ tool: "read", path }),
    run: (_kernel, _checkout, answer) => readFile(judgedPath(answer, "read")),
  },
  {
    tool: "native.list_files",
    pattern: /^list (?:the )?(?:files|dir|directory|folder)(?: in)?(?: (.+))?$/is,
    action: (path) => ({ tool: "glob_files", input: { pattern: "*", path } }),
    run: (_kernel, _checkout, answer) =>
      readdirSync(judgedPath(answer, "list"), { withFileTypes: true })
        .map((entry) => entry.name + (entry.isDirectory() ? "/" : ""))
        .sort()
        .join("\n"),
  },
];

/** Gates an instruction, then does it if it is one of the kernel's own. Nothing here ever reaches a shell. */
export async function runNative(
  kernel: NativeParts,
  checkout: Checkout,
  instruction: string,
  options: GateOptions,
): Promise<RunResult> {
  const native = NATIVES.find(({ pattern }) => pattern.test(instruction));
  const action = native?.action?.(native.pattern.exec(instruction)?.[1] ?? ".") ?? { text: instruction };
  const answer = await gate(kernel, checkout, { ...options, action, changesNothing: true });
  const result = (decision: RunResult["decision"], tool: string, output: string): RunResult => ({
    decision,
    executed: decision === "executed",
    tool,
    output,
    fallback_used: false,
  });
  if (answer.decision === "deny") return result("blocked", "none", answer.reason);
  if (answer.decision === "ask") {
    return result("needs_approval", "native.approval_gate", `${answer.reason} (approval ${answer.approval?.id})`);
  }
  if (!native) {
    const known = "status, goals, approvals, read file PATH, list files [PATH]";
    return result("unsupported", "none", `not a native action; those are: ${known}`);
  }
  try {
    return result("executed", native.tool, native.run(kernel, checkout, answer));
  } catch (error) {
    if (error instanceof VantaError) throw error;
    throw new VantaError(codeOf(error) === "ENOENT" ? "missing" : "invalid", messageOf(error));
  }
}

function readFile(path: string): string {
  const fd = openPlain(path, constants.O_RDONLY);
  try {
    if (fstatSync(fd).size > READ_LIMIT) throw new VantaError("too-large", `${path} is over ${READ_LIMIT} bytes`);
    return readFileSync(fd, "utf8");
  } finally {
    closeSync(fd);
  }
}
