import type { Client } from "../../client/client.ts";
import { asOperator } from "../../commands/operator.ts";
import { answerCommand, DETAIL_LOST, describeAsker, detailLines } from "../../commands/request-words.ts";
import { workingFolderIn } from "../../commands/working-folder.ts";
import { describeRule } from "../../core/permissions/describe.ts";
import type { Rule } from "../../core/permissions/shapes.ts";
import type { ApprovalRequest, SessionGrants } from "../../kernel/protocol.ts";
import type { Approval } from "../../ledgers/approvals.ts";
import { VantaError } from "../../platform/errors.ts";
import { shellQuote } from "../../platform/quote.ts";
import { visibleLine } from "../../platform/visible.ts";
import { paint, printResult, type Style, warn } from "../output.ts";
import { idIn, parseFlags, splitText, usageError } from "../verb.ts";

export const help = `vanta approvals                       what is waiting, in every project
vanta approvals list [--pending]      this project's requests, oldest first
vanta approvals approve ID            release that exact action, and for its session what its reason says a yes covers
  --once                              that exact action, in that folder, and nothing more
  --session, --always                 also allow its like for the rest of its session, or by a saved rule
vanta approvals deny ID [--note TEXT] refuse it; the agent receives the note
vanta approvals propose [--wait] TEXT queue an Ask; with --wait, exit 0 once approved and 2 otherwise
vanta approvals grants                what you have approved for the rest of a session
vanta approvals revoke KEY [GRANT]    take back one grant of a session, or all of them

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

export function describeWaiting(request: ApprovalRequest): string {
  const minutes = Math.ceil((request.expiresAt - Date.now()) / 60_000);
  const facts = `${request.agent ?? "someone"} in ${request.cwd}; the request expires in ${minutes} min: ${answerCommand("approve", request)}`;
  return [
    describe(request),
    ...(request.detail ? detailLines(request.detail).map((line) => `│ ${line}`) : []),
    ...(request.isDetailLost ? [paint("yellow", DETAIL_LOST)] : []),
    ...(request.asker ? [visibleLine(describeAsker(request) ?? "")] : []),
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

const REACHES = ["once", "session", "always"] as const;

type Answered = Approval & { rules?: Rule[] };

async function approve(client: Client, id: number, reach?: (typeof REACHES)[number], note?: string): Promise<Answered> {
  const { layer } = await client.waitFor(id, 0);
  if (layer === "sandbox" && reach === "always") {
    await client.post(`/api/sandbox/always/${id}`);
    return client.waitFor(id, 0);
  }
  // A plain yes to the sandbox already holds for the session.
  if (reach === undefined || reach === "once" || layer === "sandbox") {
    return client.post("/api/approvals", { id, decision: "approve", note, once: reach === "once" || undefined });
  }
  const body = { answer: reach, note };
  const { approval, rules } = await client.post<{ approval: Approval; rules: Rule[] }>(
    `/api/approvals/${id}/rules`,
    body,
  );
  return { ...approval, rules };
}

const describeGrants = (sessions: SessionGrants[]): string =>
  sessions
    .flatMap(({ key, agent = "someone", session, root, grants }) => [
      paint("bold", visibleLine(`${agent} in ${root}, session ${session ?? key}`)),
      ...grants.flatMap(({ id, what }) => [
        `  ${visibleLine(what)}`,
        paint("dim", `    ${visibleLine(`vanta approvals revoke ${key} ${shellQuote(id)}`)}`),
      ]),
    ])
    .join("\n") || "No session holds a grant.";

async function list(
  client: Client,
  isOwn: boolean,
  { json, pending }: { json?: boolean; pending?: boolean },
): Promise<undefined> {
  for (const problem of (await client.status()).problems ?? []) warn(problem);
  if (isOwn) {
    const rows = await client.approvals(pending ? "pending" : undefined);
    return printResult(rows, json, () => rows.map(describe).join("\n") || "No requests.");
  }
  const waiting = await client.pending();
  const byUrgency = waiting.toSorted((a, b) => Number(b.asker === "waits") - Number(a.asker === "waits"));
  return printResult(waiting, json, () => byUrgency.map(describeWaiting).join("\n") || "Nothing is waiting.");
}

export function run(args: string[]): Promise<number | undefined> {
  if (args[0] === "propose") return asOperator((client) => propose(client, args.slice(1)));
  const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
  const options = { json: flag, pending: flag, once: flag, session: flag, always: flag, note: text, root: text };
  const { values, positionals } = parseFlags(args, options);
  const [verb, ...rest] = positionals;
  const reaches = REACHES.filter((reach) => values[reach]);
  if (reaches.length > (verb === "approve" ? 1 : 0)) {
    throw usageError("vanta approvals approve ID [--once | --session | --always]");
  }
  const withClient = (work: (client: Client) => Promise<undefined>): Promise<undefined> =>
    asOperator(work, values.root);

  if (verb === "approve" || verb === "deny") {
    const id = idIn(rest);
    return withClient(async (client) => {
      if (values.root === undefined) await refuseAmbiguous(client, verb, id);
      const [before] = (await client.get<ApprovalRequest[]>("/api/approvals/pending")).filter((each) => each.id === id);
      const answered: Answered = await (verb === "deny"
        ? client.answer(id, verb, values.note)
        : approve(client, id, reaches[0], values.note));
      const kept = values.always ? "Saved" : "For this session";
      const rules = answered.rules?.map((rule) => `${kept}: ${visibleLine(describeRule(rule))}`) ?? [];
      const isUntaken = verb === "approve" && before?.asker !== undefined && before.asker !== "waits";
      const next = isUntaken ? [visibleLine(describeAsker(before) ?? "")] : [];
      return printResult(answered, values.json, () => [describe(answered), ...rules, ...next].join("\n"));
    });
  }
  if (verb === "revoke" && (rest.length === 1 || rest.length === 2)) {
    const [key, id] = rest;
    return withClient(async (client) =>
      printResult(await client.post<SessionGrants[]>("/api/grants/revoke", { key, id }), values.json, () => "Revoked."),
    );
  }
  if (rest.length > 0 || (verb !== undefined && verb !== "list" && verb !== "grants")) {
    throw usageError("vanta approvals [list | approve ID | deny ID | propose TEXT | grants | revoke KEY [GRANT]]");
  }
  return withClient(async (client) =>
    verb === "grants"
      ? printResult(await client.get<SessionGrants[]>("/api/grants"), values.json, describeGrants)
      : list(client, verb === "list", values),
  );
}
