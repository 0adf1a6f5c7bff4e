// A replay in words. Whatever came from a transcript is escaped here.

import { safeText } from "../commands/report.ts";
import { formatCount, plural } from "../commands/wording.ts";
import { isRuleId, RULES } from "../core/policy/index.ts";
import type { Proposal, Replay } from "./replay.ts";
import { byScenario, type Cause, SCENARIOS, type Scenario } from "./scenarios.ts";
import type { Change, Risky, Shown } from "./shown.ts";
import { LONGEST_LINE_MIB } from "./transcripts/transcript.ts";

const SOURCES: Record<keyof Replay["sources"], string> = { claude: "Claude Code", codex: "Codex", log: "Vanta's log" };
const MAX_PROBLEMS = 10;
const MAX_CAUSES = 10;

const dayOf = (time: string | undefined): string | undefined => time?.slice(0, 10);

function summary({ actions, sources, files, projects, from, to, hours, refusals }: Replay): string[] {
  const days = [...new Set([dayOf(from), dayOf(to)])].filter(Boolean).join(" to ");
  const shares = Object.entries(SOURCES).flatMap(([source, title]) => {
    const share = sources[source as keyof typeof SOURCES];
    return share > 0 ? `${formatCount(share)} from ${title}` : [];
  });
  return [
    `${plural(actions, "action")} in ${plural(projects, "project")}, from ${plural(files, "file")}${days && `, ${days}`}.`,
    `${shares.join(", ")}${hours > 0 ? `, in ${hours.toFixed(1)} hours of work` : ""}. You refused ${refusals === 0 ? "none" : formatCount(refusals)}.`,
  ];
}

const row = (name: string, cells: string[], widths: { name: number; cell: number }): string =>
  name.padEnd(widths.name) + cells.map((each) => each.padStart(widths.cell)).join("");

function modeTable({ modes, chosen, actions }: Replay): string[] {
  const widths = { name: 12, cell: 17 };
  const share = (count: number): string => `${formatCount(count)} (${((100 * count) / actions).toFixed(1)}%)`;
  const rows = SCENARIOS.map((scenario) => {
    const { allowed, asked, blocked, askedPerHour } = modes[scenario];
    const cells = [...[allowed, asked, blocked].map(share), askedPerHour?.toFixed(1) ?? "-"];
    return row(scenario === chosen ? `${scenario} *` : scenario, cells, widths);
  });
  return [
    row("mode", ["allowed", "asked", "blocked", "asked per hour"], widths),
    ...rows,
    "* The mode that the rest is about. own-branch is auto mode with that preset.",
  ];
}

const LAYER_CAUSES: Partial<Record<Cause, string>> = {
  rules: "your own ask and deny rules",
  "auto-mode": "your rules for auto mode",
  profile: "your operator profile",
  config: "a settings file that is broken",
};

function causeTable({ causes }: Replay): string[] {
  if (causes.length === 0) return [];
  const widths = { name: 26, cell: 11 };
  const line = (name: string, asked: Record<Scenario, number>, summary = ""): string =>
    `${row(
      `  ${name}`,
      SCENARIOS.map((scenario) => formatCount(asked[scenario])),
      widths,
    )}  ${summary}`.trimEnd();
  const rest = causes.slice(MAX_CAUSES);
  const others = byScenario((scenario) => rest.reduce((sum, { asked }) => sum + asked[scenario], 0));
  return [
    row("Prompts by cause", [...SCENARIOS], widths),
    ...causes
      .slice(0, MAX_CAUSES)
      .map(({ cause, asked }) => line(cause, asked, isRuleId(cause) ? RULES[cause].summary : LAYER_CAUSES[cause])),
    ...(rest.length > 0 ? [line(plural(rest.length, "other cause"), others)] : []),
  ];
}

function whereAndWhen({ times, agent, project, at }: Shown): string {
  return [times > 1 && plural(times, "time"), agent, project, dayOf(at)].filter(Boolean).join(", ");
}

const risky = (action: Risky): string[] => [
  `  ${(action.decision === "deny" ? "block" : "ask").padEnd(7)}${action.text}`,
  `         ${action.reason} [${action.rule}]`,
  `         ${whereAndWhen(action)}${action.refused ? "; you refused it" : ""}`,
];

export function refusalLines({ refused, refusedExamples }: Change): string[] {
  if (refused === 0) return ["It would have allowed nothing that you refused."];
  const examples = refusedExamples.map(({ text, at }) => `  ${text}${at ? `  (${dayOf(at)})` : ""}`);
  return [`WARNING: it would have allowed ${plural(refused, "action")} that you refused:`, ...examples];
}

function proposed(proposal: Proposal): string[] {
  const { command, spared, sparedWithOthers } = proposal;
  const more = sparedWithOthers > 0 ? `, and ${formatCount(sparedWithOthers)} more together with the other rules` : "";
  const lines = [`Spares ${plural(spared, "prompt")}${more}.`, ...refusalLines(proposal)];
  return [`  ${command}`, ...lines.map((line) => `      ${line}`)];
}

function proposals({ proposals: all, spared }: Replay): string[] {
  if (all.length === 0) return ["No narrow rule would have spared more than one prompt."];
  return [
    `${plural(all.length, "rule")} would have spared ${plural(spared, "prompt")}. Run a line to save its rule.`,
    ...all.flatMap(proposed),
  ];
}

function notes({ goneProjects, leftOut, problems }: Replay): string[] {
  const counted: [number, noun: string, rest: string][] = [
    [leftOut.repeats, "repeat", "left out: the log and resumed sessions hold copies of calls"],
    [goneProjects, "project", "no longer on this disk, and judged without the files"],
    [leftOut.computedCalls, "call", "left out: a script computed the arguments"],
    [leftOut.damagedLines, "damaged line", "left out"],
    [leftOut.longLines, "line", `left out: longer than ${LONGEST_LINE_MIB} MiB`],
    [leftOut.otherFiles, "file", "left out: no session or log in it"],
  ];
  return [
    ...counted.flatMap(([number, noun, rest]) => (number > 0 ? `${plural(number, noun)} ${rest}.` : [])),
    ...problems.slice(0, MAX_PROBLEMS).map((problem) => `Not read: ${problem}`),
    ...(problems.length > MAX_PROBLEMS ? [`${plural(problems.length - MAX_PROBLEMS, "more file")} not read.`] : []),
  ];
}

export function describeReplay(report: Replay): string {
  const riskiest = report.riskiest.length > 0 ? ["The riskiest", ...report.riskiest.flatMap(risky)] : [];
  const sections =
    report.actions === 0
      ? [["No past actions were found. vanta replay --help says where it looks."]]
      : [summary(report), modeTable(report), causeTable(report), riskiest, proposals(report)];
  return [...sections, notes(report)]
    .filter((lines) => lines.length > 0)
    .map(safeText)
    .join("\n\n");
}
