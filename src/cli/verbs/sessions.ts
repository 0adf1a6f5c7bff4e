import { asOperator } from "../../commands/operator.ts";
import { answerCommand } from "../../commands/request-words.ts";
import { describeChanges, describeCounts, describeState, STORY_PARTS } from "../../commands/session-words.ts";
import { formatCount, plural } from "../../commands/wording.ts";
import type { SessionPage, SessionSummary, Story, StoryLine, Turn } from "../../kernel/story/protocol.ts";
import { shellQuote } from "../../platform/quote.ts";
import { visibleLine } from "../../platform/visible.ts";
import { paint, printResult, type Style } from "../output.ts";
import { localTime, timeOf } from "../times.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta sessions [--since WHEN] [--limit N] [--json]   the agents' sessions, in every project
vanta sessions show ID [--json]                      one session by turn; the start of its id will do

Sessions with an open question come first. WHEN is such as 12h, 7d or 2027-03-01.`;

const LINES_ON_A_TERMINAL = 20;
const SHOWN_OF_A_PART = 10;
const SHOWN_OF_AN_ID = 13;
const COLOURS: Record<SessionSummary["state"], Style> = {
  working: "green",
  waiting: "yellow",
  paused: "red",
  ended: "dim",
};

function heading(session: SessionSummary, id: string): string {
  const { agent, project, branch, state, questions } = session;
  const where = `${agent ?? "an agent"} in ${project}${branch ? ` on ${branch}` : ""}`;
  return `${visibleLine(id)}  ${paint(questions > 0 ? "yellow" : COLOURS[state], describeState(session))}  ${visibleLine(where)}`;
}

function describePage({ sessions, total }: SessionPage): string {
  const starts = sessions.map(({ id }) => id.slice(0, SHOWN_OF_AN_ID));
  const areDistinct = new Set(starts).size === starts.length;
  const rows = sessions.map((session, index) =>
    [
      heading(session, (areDistinct && starts[index]) || session.id),
      ...(session.firstPrompt ? [visibleLine(session.firstPrompt)] : []),
      paint("dim", `${localTime(session.lastAt)}  ${describeCounts(session)}`),
    ].join("\n    "),
  );
  if (total > sessions.length) rows.push(`${formatCount(total - sessions.length)} more; --limit shows them.`);
  return rows.join("\n") || "No sessions.";
}

function describeLine({ text, reason, answer, approval }: StoryLine, project: string): string {
  const remedy = answer === "open" && approval !== undefined && answerCommand("approve", { id: approval, project });
  const notes = visibleLine([reason, remedy].filter(Boolean).join("; "));
  const outcome = answer ? `${paint(answer === "approved" ? "green" : "yellow", answer)}  ` : "";
  return `    ${outcome}${visibleLine(text)}${notes && paint("dim", `  (${notes})`)}`;
}

function describeTurn({ at, prompt, calls, lines, counts, undo }: Turn, project: string): string {
  const parts = STORY_PARTS.filter(([part]) => counts[part] > 0).flatMap(([part, title]) => [
    `  ${title}${counts[part] > SHOWN_OF_A_PART ? `, the last ${SHOWN_OF_A_PART} of ${formatCount(counts[part])}` : ""}`,
    ...lines[part].slice(-SHOWN_OF_A_PART).map((line) => describeLine(line, project)),
  ]);
  const how = undo && `in ${shellQuote(project)}: vanta undo diff ${undo.id}, vanta undo ${undo.id}`;
  const changes = undo && [
    `  Changed${undo.undone ? `, and ${undo.partly ? "partly " : ""}undone` : ""}`,
    `    ${visibleLine(describeChanges(undo))}${undo.undone ? "" : paint("dim", `  (${visibleLine(how ?? "")})`)}`,
  ];
  const title = `${paint("dim", localTime(at))}  ${visibleLine(prompt ?? "Without a prompt")}`;
  return [`${title}  ${paint("dim", plural(calls, "call"))}`, ...parts, ...(changes ?? [])].join("\n");
}

const describeStory = ({ session, turns, earlierTurns }: Story): string =>
  [
    `${heading(session, session.id)}\n${paint("dim", describeCounts(session))}`,
    ...(earlierTurns > 0 ? [`${plural(earlierTurns, "earlier turn")} left out; vanta audit --session has them.`] : []),
    ...turns.map((turn) => describeTurn(turn, session.project)),
  ].join("\n\n");

export function run(args: string[]): Promise<undefined> {
  const text = { type: "string" } as const;
  const { values, positionals } = parseFlags(args, { since: text, limit: text, json: { type: "boolean" } });
  const [verb = "list", id, ...rest] = positionals;
  if (verb === "show" && id !== undefined && rest.length === 0) {
    const path = `/api/sessions/story?${new URLSearchParams({ id })}`;
    return asOperator(async (client) => printResult(await client.getAll<Story>(path), values.json, describeStory));
  }
  if (verb !== "list" || id !== undefined) throw usageError("vanta sessions [show ID]; see vanta sessions --help");
  const since = String(values.since === undefined ? 0 : timeOf(values.since, "00:00:00"));
  const limit = values.limit ?? String(process.stdout.isTTY ? LINES_ON_A_TERMINAL : Number.MAX_SAFE_INTEGER);
  return asOperator(async (client) => {
    const page = await client.getAll<SessionPage>(`/api/sessions?${new URLSearchParams({ since, limit })}`);
    return printResult(page.sessions, values.json, () => describePage(page));
  });
}
