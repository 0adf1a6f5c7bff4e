import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { type AuditEntry, EVENT_KINDS } from "../../audit/event.ts";
import { type LogPlace, readHead } from "../../audit/head.ts";
import { exists, ID } from "../../audit/segments.ts";
import { verifyLog } from "../../audit/verify.ts";
import { asOperator } from "../../commands/operator.ts";
import { exportVariables } from "../../export/settings.ts";
import type { ExportStatus } from "../../kernel/export.ts";
import type { Struck } from "../../kernel/routes/secrets.ts";
import type { SessionSummary } from "../../kernel/story/protocol.ts";
import { holdsLedgers } from "../../ledgers/folder.ts";
import { VantaError } from "../../platform/errors.ts";
import { findHomes } from "../../platform/home.ts";
import { findRoot, mainRootOf } from "../../platform/project.ts";
import { formerRootOf } from "../../platform/project-identity.ts";
import { placeOf } from "../../platform/project-state.ts";
import { visibleLine } from "../../platform/visible.ts";
import { showAllLogs, showLog } from "../audit-view.ts";
import { printJson } from "../output.ts";
import { timeOf } from "../times.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta audit [FILTERS] [--limit N] [--follow] [--json]
vanta audit verify               check the chain; exits 1 and names the first bad line
vanta audit prune --before WHEN  delete the full segments that are older
vanta audit strike               mask a value in the log; it is asked for, or read from a pipe
vanta audit restart              set the log aside and begin a new chain
vanta audit export [on | off]    send events to the backend named in OTEL_EXPORTER_OTLP_*

Shows this project's events, oldest first: the last 50 on a terminal, all of them in a pipe.

  --grep WORDS     all of these words, in any case
  --risk RISK      the verdict: allow, ask or block
  --decision WHAT  what the gate or a person answered: allow, ask or deny
  --kind KIND      ${EVENT_KINDS.join(", ")}
  --outcome WHAT   what came of it: allowed, asked, refused, approved, denied or expired
  --covers WHY     what auto mode let through for this reason; undo finds all that it allowed on the strength of undo
  --agent NAME, --rule RULE
  --since WHEN, --until WHEN    30m, 12h, 7d, 2027-03-01 or 2027-03-01T14:00
  -n, --limit N    only the last N
  -f, --follow     go on showing events as they come
  --json           one JSON object on each line`;

const text = { type: "string" } as const;

export function run(args: string[]): Promise<number | undefined> {
  const [first, ...rest] = args;
  if (first === "verify") return verify(rest);
  if (first === "prune") return prune(rest);
  if (first === "strike") return strike(rest);
  if (first === "restart") return restart(rest);
  if (first === "export") return setExport(rest);
  return show(args);
}

const projectRoot = (): string => mainRootOf(findRoot(process.cwd(), process.env));

/** In a project that the kernel has not opened yet, a log can only be in the project's own folder. */
function logOf(root: string, knownAs?: string): LogPlace {
  const place = placeOf(findHomes().vantaHome, root, knownAs);
  return exists(place.dir) ? place : { ...place, dir: join(root, ".vanta") };
}

/** The log also has sessions that are no longer listed, and those are looked for in this project. */
const sessionNamed = (id: string): Promise<SessionSummary | undefined> =>
  asOperator((client) => client.getAll<SessionSummary>(`/api/sessions/find?${new URLSearchParams({ id })}`)).catch(
    (error: unknown) => (error instanceof VantaError && error.fault === "missing" ? undefined : Promise.reject(error)),
  );

async function show(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, {
    ...{ grep: text, risk: text, decision: text, kind: text, agent: text, rule: text, since: text, until: text },
    ...{ covers: text, outcome: text, session: text },
    limit: { type: "string", short: "n" },
    all: { type: "boolean" },
    follow: { type: "boolean", short: "f" },
    json: { type: "boolean" },
  });
  if (positionals.length > 0)
    throw usageError("vanta audit [verify | prune | strike | restart | export]; see vanta audit --help");
  if (!/^\d+$/.test(values.limit ?? "0")) throw new VantaError("invalid", "--limit takes a whole number");
  const found = values.session === undefined ? undefined : await sessionNamed(values.session);
  const filter = {
    session: found?.id ?? values.session,
    q: values.grep,
    risk: choice("risk", values.risk, ["allow", "ask", "block"]),
    decision: choice("decision", values.decision, ["allow", "ask", "deny"]),
    kind: choice("kind", values.kind, EVENT_KINDS),
    covers: choice("covers", values.covers, [
      "undo",
      "fetch",
      "own-work",
      "nothing-lost",
      "containable",
      "browser",
      "own-branch",
      "approved",
    ]),
    outcome: choice("outcome", values.outcome, [
      "allowed",
      "asked",
      "refused",
      "approved",
      "denied",
      "expired",
      "assessed",
      "repeated",
    ]),
    agent: values.agent,
    rule: values.rule,
    since: values.since === undefined ? undefined : timeOf(values.since, "00:00:00"),
    until: values.until === undefined ? undefined : timeOf(values.until, "23:59:59"),
  };
  const limit = values.limit ? Number(values.limit) : process.stdout.isTTY ? 50 : undefined;
  const view = { filter, limit, follow: values.follow, json: values.json };
  if (values.all && !found) return asOperator((client) => showAllLogs(client, view));
  const root = found?.project ?? projectRoot();
  const { dir, stateDir } = logOf(root);
  const head = readHead(stateDir);
  // The kernel takes in a log that it has not seen yet: the reference implementation's, a moved one, or a spare.
  const isTakenIn = dir === join(root, ".vanta") && typeof head === "object" && head.facts.importFrom === undefined;
  const isNew = (!isTakenIn && holdsLedgers(root)) || (head !== "missing" && !exists(join(dir, ID)));
  if (isNew || formerRootOf(findHomes().vantaHome, root)) await asOperator((client) => client.get("/api/log?limit=1"));
  await showLog(() => logOf(root), view);
}

async function verify(args: string[]): Promise<number> {
  if (args.some((arg) => arg !== "--json")) throw usageError("vanta audit verify");
  const root = projectRoot();
  const state = await verifyLog(logOf(root, formerRootOf(findHomes().vantaHome, root)));
  if (state.intact) printJson({ audit_chain: "intact", events: state.events });
  else process.stderr.write(`audit chain BROKEN: ${visibleLine(state.problem)}\n`);
  return state.intact ? 0 : 1;
}

async function prune(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, { before: text });
  if (values.before === undefined || positionals.length > 0) throw usageError("vanta audit prune --before WHEN");
  const before = timeOf(values.before, "00:00:00");
  printJson(await asOperator((client) => client.post("/api/log/prune", { before })));
}

/** The value is never an argument, which the shell's history would keep. */
async function strike(args: string[]): Promise<undefined> {
  if (args.length > 0) throw usageError("vanta audit strike, with the value typed at its prompt or piped in");
  const value = process.stdin.isTTY
    ? await (await import("@clack/prompts")).password({ message: "The value to strike", output: process.stderr })
    : (await readAll(process.stdin)).replace(/\r?\n$/, "");
  if (typeof value !== "string") throw new VantaError("invalid", "nothing was struck");
  printJson(await asOperator<Struck>((client) => client.post("/api/log/strike", { value })));
}

async function restart(args: string[]): Promise<undefined> {
  if (args.length > 0) throw usageError("vanta audit restart");
  const { event } = await asOperator((client) => client.post<AuditEntry>("/api/log/restart"));
  printJson({ restarted: true, event });
}

async function setExport([word, ...rest]: string[]): Promise<undefined> {
  if (rest.length > 0 || !["on", "off", undefined].includes(word)) throw usageError("vanta audit export [on | off]");
  const variables = word === "on" ? exportVariables(process.env) : null;
  const path = "/api/log/export";
  printJson(await asOperator<ExportStatus>((client) => (word ? client.post(path, { variables }) : client.get(path))));
}

function choice<const Choice extends string>(
  flag: string,
  value: string | undefined,
  choices: readonly Choice[],
): Choice | undefined {
  const chosen = choices.find((each) => each === value);
  if (chosen !== value) throw new VantaError("invalid", `--${flag} takes one of ${choices.join(", ")}`);
  return chosen;
}
