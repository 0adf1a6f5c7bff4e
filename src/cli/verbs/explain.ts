import { STAGE_NAMES } from "../../commands/wording.ts";
import { describeEffect } from "../../core/describe.ts";
import type { Effect } from "../../core/effect.ts";
import { STAGES } from "../../core/policy/index.ts";
import type { Verdict } from "../../core/verdict.ts";
import { visibleLine } from "../../platform/visible.ts";
import { paint, print, printJson } from "../output.ts";
import { usageError } from "../verb.ts";
import { COLOURS, exitCodeOf, headline, judgeFor, parseRequest, summary } from "../verdicts.ts";

const USAGE = "vanta explain [--json] [--permission-mode MODE] TEXT";

export const help = `${USAGE}

Shows why a command or a sentence gets its verdict: the part that decides, every effect, and each stage's result.
Needs no kernel, runs nothing and writes nothing. Exits as vanta assess does.`;

/** The text, with carets under the part that decides. */
function marked(text: string, { risk, findings: [deciding] }: Verdict): string[] {
  const { start, end } = deciding ? (deciding.span ?? { start: 0, end: text.length }) : { start: 0, end: 0 };
  let lineStart = 0;
  return text.split("\n").flatMap((line) => {
    const [from, to] = [Math.max(start - lineStart, 0), Math.max(end - lineStart, 0)];
    const [before, part, rest] = [line.slice(0, from), line.slice(from, to), line.slice(to)].map(visibleLine) as [
      string,
      string,
      string,
    ];
    lineStart += line.length + 1;
    const carets =
      part === "" ? [] : [" ".repeat([...before].length) + paint(COLOURS[risk], "^".repeat([...part].length))];
    return [before + (part && paint("bold", part)) + rest, ...carets];
  });
}

/** Each effect, indented under the command that causes it. */
function effectLines(effects: Effect[]): string[] {
  const depths: number[] = [];
  return effects.map((effect) => {
    const depth = effect.by === undefined ? 0 : (depths[effect.by] ?? 0) + 1;
    depths.push(depth);
    return "  ".repeat(depth) + visibleLine(describeEffect(effect));
  });
}

const stageLines = ({ findings }: Verdict): string[] =>
  STAGES.flatMap((stage, index) => {
    const results = findings.filter((finding) => finding.stage === stage).map(headline);
    const title = `${index + 1}. ${STAGE_NAMES[stage]}`;
    return (results.length > 0 ? results : ["passed"]).map((result, at) => (at === 0 ? title : "").padEnd(28) + result);
  });

const section = (lines: string[]): string => lines.map((line) => `  ${line}`).join("\n");

export async function run(args: string[]): Promise<number> {
  const request = parseRequest(args, USAGE);
  const { text, json, batch } = request;
  if (text === undefined || batch) throw usageError(USAGE);
  const verdict = (await judgeFor(request, true))(text);
  if (json) printJson(verdict);
  else {
    print(`${summary(verdict)}\n\n${section(marked(text, verdict))}\n`);
    print(
      `${paint("bold", "Effects")}\n${section(verdict.effects.length > 0 ? effectLines(verdict.effects) : ["none"])}\n`,
    );
    print(`${paint("bold", "Stages")}\n${section(stageLines(verdict))}`);
  }
  return exitCodeOf(request.mode === undefined ? { risk: verdict.risk } : verdict);
}
