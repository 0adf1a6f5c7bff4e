import { type Client, connect } from "../../client/client.ts";
import { unknownFlag } from "../../commands/nearest.ts";
import { workingFolderIn } from "../../commands/working-folder.ts";
import type { GateAnswer } from "../../kernel/protocol.ts";
import { messageOf } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/quote.ts";
import { NOT_STARTED, Sandbox } from "../../sandbox/sandbox.ts";
import { missingPart, type NoSandbox } from "../../sandbox/status.ts";
import { requestedMode } from "../../settings/mode.ts";
import { warn } from "../output.ts";
import { usageError } from "../verb.ts";

export const help = `vanta exec [--wait] -- PROGRAM [ARGS]
vanta exec [--wait] -c SCRIPT

Gates a command, keeps a copy for vanta undo, and runs it in the sandbox, which opens only what its effects name.
An Ask is queued: approve it and run the command again, or let --wait wait for the answer.

Exits with the command's code. When it did not run: 2 refused, 3 waiting for approval, 4 no sandbox.`;

const AGENT = "exec";
const [REFUSED, WAITING, NO_SANDBOX] = [2, 3, 4];

/** Flags end where the command starts, so that none of its own is taken for one. */
function parse(args: string[]): { command: string; wait: boolean } {
  const wait = args[0] === "--wait";
  const [first = "-", ...rest] = args.slice(wait ? 1 : 0);
  if (first === "-c" && rest.length === 1 && rest[0]?.trim()) return { command: rest[0], wait };
  if (/^--\w/.test(first) && first !== "--wait") throw unknownFlag(first, ["--wait", "-c"]);
  const words = first === "--" ? rest : first.startsWith("-") ? [] : [first, ...rest];
  if (words.length === 0) throw usageError("vanta exec [--wait] -- PROGRAM [ARGS], or vanta exec [--wait] -c SCRIPT");
  return { command: words.map(shellQuote).join(" "), wait };
}

async function pass(client: Client, action: { command: string; cwd: string }, wait: boolean): Promise<GateAnswer> {
  const options = { agent: AGENT, mode: requestedMode(undefined, process.env), contain: "always" } as const;
  const answer = await client.gate(action, options);
  if (answer.notice) warn(answer.notice);
  if (answer.decision !== "ask" || !answer.approval) return answer;
  const { id } = answer.approval;
  warn(`needs approval: ${answer.reason}`);
  warn(`${wait ? "waiting for" : "to run it, try again after"}: vanta approvals approve ${id}`);
  if (!wait) return answer;
  // Not the gate's own wait: a denial that came before that began would go unheard, and the request be queued anew.
  const { status, answer: given } = await client.waitFor(id);
  if (status === "approved") return pass(client, action, wait);
  const denial = `denied by the operator${given?.note ? `: ${given.note}` : ""}`;
  return { ...answer, decision: "deny", reason: status === "denied" ? denial : "nobody answered in time" };
}

function refuseWithout({ why, install }: NoSandbox): number {
  warn(`not run, because there is no sandbox: ${why}. To get one: ${install}`);
  return NO_SANDBOX;
}

export async function run(args: string[]): Promise<number> {
  const { command, wait } = parse(args);
  const missing = missingPart();
  if (missing) return refuseWithout(missing);
  const client = await connect();
  const sandbox = new Sandbox(client);
  try {
    const action = { command, cwd: workingFolderIn(client.root) };
    const verdict = await pass(client, action, wait);
    if (verdict.decision === "ask") return WAITING;
    if (verdict.decision === "deny") {
      warn(`refused: ${verdict.reason}`);
      return REFUSED;
    }
    const interrupt = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupt.abort());
    const { ticket } = verdict;
    const { code, told } = await sandbox.run({ ...action, ticket, env: process.env, signal: interrupt.signal });
    // The command has run, and a script must learn its exit code whatever has become of the kernel.
    await client
      .post("/api/undo/done", { ...action, agent: AGENT })
      .catch((error: unknown) => warn(`undo may miss this command's changes: ${messageOf(error)}`));
    if (told) warn(told);
    if (code !== NOT_STARTED) return code;
    // A command can exit with that code too. Only a trial tells, and it is too slow to make before every command.
    const status = await (await import("../../sandbox/trial.ts")).trySandbox();
    return status.available ? code : refuseWithout(status);
  } finally {
    await sandbox.close();
    client.close();
  }
}
