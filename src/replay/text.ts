// A replay in words. Whatever came from a transcript is escaped here.

import { safeText } from "../commands/report.ts";
import { formatCount, plural } from "../commands/wording.ts";
import type { Proposal, Replay } from "./replay.ts";
import type { Change, Shown } from "./shown.ts";
import { LONGEST_LINE_MIB } from "./transcripts/transcript.ts";

const SOURCES: Record<keyof Replay["sources"], string> = { claude: "Claude Code", codex: "Codex", log: "Vanta's log" };
const MAX_PROBLEMS = 10;

const dayOf = (time: string | undefined): string | undefined => time?.slice(0, 10);

function summary({ actions, sources, files, projects, from, to, refusals }: Replay): string[] {
  const days = [...new Set([dayOf(from), dayOf(to)])].filter(Boolean).join(" to ");
  const shares = Object.entries(SOURCES).flatMap(([source, title]) => {
    const share = sources[source as keyof typeof SOURCES];
    return share > 0 ? `${formatCount(share)} from ${title}` : [];
  });
  return [
    `${plural(actions, "action")} in ${plural(projects, "project")}, from ${plural(files, "file")}${days && `, ${days}`}.`,
    `${shares.join(", ")}. You refused ${refusals === 0 ? "none" : formatCount(refusals)}.`,
  ];
}

function table({ modes, actions }: Replay): string[] {
  const cell = (number: number): string => `${formatCount(number)} (${((100 * number) / actions).toFixed(1)}%)`;
  const row = ([name = "", ...cells]: string[]): string =>
    name.padEnd(9) + cells.map((each) => each.padStart(20)).join("");
  const rows = Object.entries(modes).map(([mode, { allowed, asked, blocked }]) => [
    mode,
    ...[allowed, asked, blocked].map(cell),
  ]);
  return [["mode", "allowed", "asked", "blocked"], ...rows].map(row);
}

function whereAndWhen({ times, agent, project, at }: Shown): string {
  return [times > 1 && plural(times, "time"), agent, project, dayOf(at)].filter(Boolean).join(", ");
}

const risky = (action: Shown): string[] => [
  `  ${action.risk.padEnd(7)}${action.text}`,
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
    [leftOut.repeats, "call", "seen twice, as in a resumed session, and counted once"],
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
      : [summary(report), table(report), riskiest, proposals(report)];
  return [...sections, notes(report)]
    .filter((lines) => lines.length > 0)
    .map(safeText)
    .join("\n\n");
}
