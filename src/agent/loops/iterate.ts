// One run of a loop: the check, a turn of the agent, the check again, until it passes or there is a reason to stop.
import type { LoopEnding, LoopPlan } from "../../ledgers/loops.ts";
import type { Turn } from "../session.ts";
import type { ToolOutcome } from "../toolbox.ts";

export type Attempt = Pick<Turn, "response" | "refusals" | "changedFiles" | "metPause">;

/** What a run does its work with. */
export interface Crew {
  runCheck(command: string): Promise<ToolOutcome>;
  attempt(prompt: string): Promise<Attempt>;
  record(iteration: { passed: boolean; note: string }): Promise<unknown>;
  /** Returns once `vanta pause` does not hold this run. */
  untilResumed(): Promise<void>;
}

type CheckResult = ToolOutcome & { command?: string };

/** Durations and times of day differ between two runs that fail in just the same way. */
const steady = ({ command, output }: CheckResult): string =>
  `${command}\n${output.replace(/\b\d+(?:[.:]\d+)+\w*|\b\d+ ?m?s\b/g, "")}`;

const promptFor = ({ goal, prompts }: LoopPlan, { command, output }: CheckResult): string =>
  [
    `Goal: ${goal}`,
    ...prompts,
    "You work unattended. The goal is met when its check passes. Fix the cause; do not weaken the check.",
    `The check is: ${command}\nIt fails with:\n${output}`,
  ].join("\n\n");

async function runChecks(crew: Crew, plan: LoopPlan): Promise<CheckResult> {
  await crew.untilResumed();
  for (const command of plan.checks) {
    const outcome = await crew.runCheck(command);
    if (outcome.metPause) return runChecks(crew, plan);
    if (!outcome.ok) return { ...outcome, command };
  }
  return { ok: true, output: "" };
}

export async function iterate(crew: Crew, plan: LoopPlan): Promise<LoopEnding> {
  let check = await runChecks(crew, plan);
  let count = 0;
  let unchanged = 0;
  while (!check.ok) {
    if (check.refusal) return { escalation: `the check cannot run. ${check.refusal}` };
    if (unchanged >= plan.noProgressWakes && unchanged > 0) {
      return { escalation: `stuck: ${unchanged} iterations in a row changed neither a file nor the check's output` };
    }
    if (count >= plan.maxIterations) return { escalation: `the check still fails at the limit of ${count} iterations` };
    await crew.untilResumed();
    const { response, refusals, changedFiles, metPause } = await crew.attempt(promptFor(plan, check));
    const before = check;
    check = await runChecks(crew, plan);
    await crew.record({ passed: check.ok, note: response });
    if (!check.ok && refusals.length > 0) return { escalation: `the agent was refused. ${refusals[0]}` };
    // The agent was told to stop, so the turn says nothing of what it can do.
    if (metPause) continue;
    count++;
    unchanged = !changedFiles && steady(check) === steady(before) ? unchanged + 1 : 0;
  }
  return { done: true };
}
