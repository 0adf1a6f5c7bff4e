import type { Client } from "../../client/client.ts";
import { asOperator } from "../../commands/operator.ts";
import { answerCommand, DETAIL_LOST, detailLines } from "../../commands/request-words.ts";
import { workingFolderIn } from "../../commands/working-folder.ts";
import type { ApprovalRequest } from "../../kernel/protocol.ts";
import type { Approval } from "../../ledgers/approvals.ts";
import { VantaError } from "../../platform/errors.ts";
import { visibleLine } from "../../platform/visible.ts";
import { paint, printResult, type Style, warn } from "../output.ts";
import { idIn, parseFlags, splitText, usageError } from "../verb.ts";

export const help = `vanta approvals                       what is waiting, in every project
vanta approvals list [--pending]      this project's requests, oldest first
vanta approvals approve ID            release that exact action, in that folder, once
vanta approvals deny ID [--note TEXT] refuse it; the agent receives the note
vanta approvals propose [--wait] TEXT queue an Ask; with --wait, exit 0 once approved and 2 otherwise

Ids count within a project. --root PATH names it, and is needed when a request with the same id waits in another.
--json prints JSON.`;

const SHOWN_OF_A_CHOICE = 80;

const COLOURS: Record<Approval["status"], Style> = {
  pending: "yellow",
  approved: "green",
  denied: "red",
  expired: "dim",
};

const describe = ({ id, status, text, reason }: Approval): string =>
  `${String(id).padStart(4)}  ${paint(COLOURS[status], status.padEnd(8))}  ${visibleLine(text)}\n` +
  paint("dim", `${" ".repeat(16)}${visibleLine(reason)}`);

function describeWaiting(request: ApprovalRequest): string {
  const minutes = Math.ceil((request.expiresAt - Date.now()) / 60_000);
  const facts = `${request.agent ?? "someone"} in ${request.cwd}, ${minutes} min left: ${answerCommand("approve", request)}`;
  return [
    describe(request),
    ...(request.detail ? detailLines(request.detail).map((line) => `│ ${line}`) : []),
    ...(request.isDetailLost ? [paint("yellow", DETAIL_LOST)] : []),
    paint("dim", visibleLine(facts)),
  ].join(`\n${" ".repeat(16)}`);
}

/** A bare id means the working folder's project, and so is refused while a request of another has it. */
async function refuseAmbiguous(client: Client, verb: "approve" | "deny", id: number): Promise<void> {
  const [{ root }, waiting] = await Promise.all([client.status(), client.pending()]);
  const same = waiting.filter((request) => request.id === id);
  if (same.every(({ project }) => project === root)) return;
  const cause =
    same.length > 1 ? `${same.length} waiting requests have the id ${id}` : `request ${id} waits in another project`;
  const choices = same.map(
    (request) => `${answerCommand(verb, request)} (${request.text.slice(0, SHOWN_OF_A_CHOICE)})`,
  );
  for (const choice of choices) warn(visibleLine(choice));
  throw new VantaError("conflict", `nothing was answered, as ${cause}; name its project with --root, as above`);
}

async function propose(client: Client, args: string[]): Promise<number> {
  const { flags, words } = splitText(args, ["--json", "--wait"]);
  if (words.length === 0) throw usageError("vanta approvals propose TEXT");
  const queued = await client.propose({ text: words.join(" "), cwd: workingFolderIn(client.root) });
  if (flags.has("--wait")) warn(`waiting for approval ${queued.id}`);
  const approval = flags.has("--wait") ? await client.waitFor(queued.id) : queued;
  printResult(approval, flags.has("--json"), describe);
  return approval.status === "denied" || approval.status === "expired" ? 2 : 0;
}

export function run(args: string[]): Promise<number | undefined> {
  if (args[0] === "propose") return asOperator((client) => propose(client, args.slice(1)));
  const { values, positionals } = parseFlags(args, {
    json: { type: "boolean" },
    pending: { type: "boolean" },
    note: { type: "string" },
    root: { type: "string" },
  });
  const [verb, ...rest] = positionals;
  const isAnswer = verb === "approve" || verb === "deny";
  if (!isAnswer && ((verb ?? "list") !== "list" || rest.length > 0)) {
    throw usageError("vanta approvals [list | approve ID | deny ID | propose TEXT]");
  }
  return asOperator(async (client) => {
    if (isAnswer) {
      if (values.root === undefined) await refuseAmbiguous(client, verb, idIn(rest));
      return printResult(await client.answer(idIn(rest), verb, values.note), values.json, describe);
    }
    const { problems = [] } = await client.status();
    for (const problem of problems) warn(problem);
    if (verb === "list") {
      const rows = await client.approvals(values.pending ? "pending" : undefined);
      return printResult(rows, values.json, () => rows.map(describe).join("\n") || "No requests.");
    }
    const waiting = await client.pending();
    const lines = waiting.map(describeWaiting);
    return printResult(waiting, values.json, () => lines.join("\n") || "Nothing is waiting.");
  }, values.root);
}
