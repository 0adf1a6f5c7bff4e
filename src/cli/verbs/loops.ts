import { asOperator } from "../../commands/operator.ts";
import { plural } from "../../commands/wording.ts";
import { isScheduled, LOOP_AGENTS, type LoopSummary, type NewLoop } from "../../ledgers/loops.ts";
import { VantaError } from "../../platform/errors.ts";
import { visibleLine } from "../../platform/visible.ts";
import { countIn, SESSION_FLAGS } from "../agent/flags.ts";
import { exitSoon } from "../agent/signals.ts";
import { paint, print, printResult, warn } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta loops [list] [--json]
vanta loops add GOAL --check COMMAND [--id ID] [--max-iterations N] [--agent vanta|claude|codex]
                [--cron SCHEDULE | --every INTERVAL]
vanta loops run ID [--once] [--wait] [--max-steps N] [--permission-mode MODE]
vanta loops pause | resume | kill ID
vanta loops clear ID ESCALATION      clearing the last open one resumes a paused loop

A run repeats an agent on the goal until the check passes. When it is stuck, refused or at its
limit, it raises an escalation and pauses. With --wait, an Ask waits in the queue for your answer.
It exits with 0 when the check passed, and with 2 when it stopped before that.

With --cron "0 3 * * *" or --every 30m, vanta loops run stays, and makes a run each time one is due.
--once makes one run now. Claude Code and Codex are started only when Vanta's hook is live in them.`;

const MINUTES_IN = { m: 1, h: 60, d: 1440 };

function scheduleOf({ trigger, status, nextRunAt, inProgress }: LoopSummary): string[] {
  if (!isScheduled(trigger)) return [];
  const rule = trigger.kind === "cron" ? `cron ${trigger.expr}` : `every ${trigger.everyTicks} min`;
  if (nextRunAt) return [`${rule}, next at ${new Date(nextRunAt).toLocaleString("sv")}`];
  return [status === "active" && !inProgress ? `${rule}, not started` : rule];
}

function describe(loop: LoopSummary): string {
  const { id, agent, status, inProgress, goal, iterations, escalations } = loop;
  const facts = [inProgress ? "running" : status, plural(iterations, "iteration"), ...scheduleOf(loop)];
  if (agent !== "vanta") facts.push(`with ${agent}`);
  return [
    `${paint("bold", id)}  ${visibleLine(`${facts.join(", ")}  ${goal}`)}`,
    ...escalations
      .filter((escalation) => escalation.status === "open")
      .map((escalation) => paint("yellow", visibleLine(`  ${escalation.id}: ${escalation.reason}`))),
  ].join("\n");
}

async function triggerOf({ cron, every }: { cron?: string; every?: string }): Promise<NewLoop["trigger"]> {
  if (cron !== undefined && every !== undefined) throw new VantaError("invalid", "give --cron or --every, not both");
  if (cron !== undefined) {
    const trigger = { kind: "cron", expr: cron };
    const { nextRunOf } = await import("../../agent/loops/schedule.ts");
    // Throws for a schedule that could not be kept.
    nextRunOf({ trigger, lastRunAt: null });
    return trigger;
  }
  if (every === undefined) return undefined;
  const [, count, unit] = /^([1-9]\d{0,4})([mhd])$/.exec(every) ?? [];
  if (!unit) throw new VantaError("invalid", `--every takes a time such as 30m, 2h or 1d, and got "${every}"`);
  return { kind: "heartbeat", everyTicks: Number(count) * MINUTES_IN[unit as keyof typeof MINUTES_IN] };
}

async function add(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, {
    json: { type: "boolean" },
    id: { type: "string" },
    check: { type: "string" },
    "max-iterations": { type: "string" },
    agent: { type: "string" },
    cron: { type: "string" },
    every: { type: "string" },
  });
  const { id, check, json } = values;
  if (positionals.length === 0 || check === undefined) throw usageError("vanta loops add GOAL --check COMMAND");
  const agent = LOOP_AGENTS.find((each) => each === values.agent);
  if (agent !== values.agent) {
    throw new VantaError("invalid", `--agent takes vanta, claude or codex, and got "${values.agent}"`);
  }
  const maxIterations = countIn(values, "max-iterations");
  const loop: NewLoop = {
    id,
    goal: positionals.join(" "),
    check,
    maxIterations,
    agent,
    trigger: await triggerOf(values),
  };
  return asOperator(async (client) =>
    printResult(
      await client.post<LoopSummary>("/api/loops/add", loop),
      json,
      (added) => `Added. Start it with: vanta loops run ${added.id}`,
    ),
  );
}

async function runOne(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, { ...SESSION_FLAGS, once: { type: "boolean" } });
  const [id] = positionals;
  if (!id || positionals.length > 1) throw usageError("vanta loops run ID");
  const { runUnattended } = await import("../agent/unattended.ts");
  const loop = await runUnattended(id, values);
  print(describe(loop));
  exitSoon();
  return loop.passed && (values.once || loop.status === "done") ? 0 : 2;
}

export function run(args: string[]): Promise<number | undefined> {
  if (args[0] === "add") return add(args.slice(1));
  if (args[0] === "run") return runOne(args.slice(1));
  const { values, positionals } = parseFlags(args, { json: { type: "boolean" } });
  const [verb = "list", id, escalation, ...extra] = positionals;
  if (verb === "list" && !id) {
    return asOperator(async (client) => {
      for (const problem of (await client.status()).problems ?? []) warn(problem);
      return printResult(
        await client.loops(),
        values.json,
        (loops) => loops.map(describe).join("\n") || "No loops yet.",
      );
    });
  }
  if (id && !escalation && (verb === "pause" || verb === "resume" || verb === "kill")) {
    return asOperator(async (client) =>
      printResult(await client.steerLoop(id, verb), values.json, ({ status }) => `${id} is ${status}.`),
    );
  }
  if (id && escalation && extra.length === 0 && verb === "clear") {
    return asOperator(async (client) =>
      printResult(await client.clearEscalation(id, escalation), values.json, ({ resumed }) =>
        resumed ? `Cleared, and ${id} is active again.` : "Cleared.",
      ),
    );
  }
  throw usageError(
    "vanta loops list | add GOAL --check COMMAND | run ID | pause ID | resume ID | kill ID | clear ID ESCALATION",
  );
}
