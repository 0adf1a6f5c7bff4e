import { HostAgent } from "../../agent/loops/host-agent.ts";
import { loopOf, runOnce, runOnSchedule } from "../../agent/loops/run.ts";
import type { SessionOptions } from "../../agent/session.ts";
import { asOperator } from "../../commands/operator.ts";
import { isScheduled, LOOP_AGENTS, type LoopAgent, type LoopSummary } from "../../ledgers/loops.ts";
import { VantaError } from "../../platform/errors.ts";
import type { SessionFlags } from "./flags.ts";
import { sessionOptions } from "./options.ts";
import { Screen } from "./screen.ts";
import { onEnding } from "./signals.ts";

const OWN_AGENT_FLAGS = ["max-steps", "permission-mode", "wait"] as const;

function agentOf({ id, agent }: LoopSummary, flags: SessionFlags): LoopAgent {
  const known = LOOP_AGENTS.find((each) => each === agent);
  if (!known) throw new VantaError("invalid", `loop ${id} names the agent "${agent}", which Vanta cannot drive`);
  const idle = known === "vanta" ? undefined : OWN_AGENT_FLAGS.find((flag) => flags[flag] !== undefined);
  if (idle) throw new VantaError("invalid", `--${idle} is for Vanta's own agent, and loop ${id} drives ${agent}`);
  return known;
}

export function runUnattended(
  id: string,
  flags: SessionFlags & { once?: boolean },
): Promise<LoopSummary & { passed?: boolean }> {
  const surface = new Screen(process.stderr, "Ctrl-C stops");
  // Taken before the keys are withdrawn: a host signs in with them, and the check must not see them.
  const env = { ...process.env };
  const common: SessionOptions = { ...sessionOptions(flags), surface, sessionType: "one-shot" };
  return asOperator(async (operator) => {
    const loop = await loopOf(operator, id);
    const agent = agentOf(loop, flags);
    const host = agent === "vanta" ? undefined : new HostAgent(agent, operator, surface, env);
    if (host) await host.requireLiveHook();
    else common.model();
    const options = { ...common, hasNoModel: host !== undefined };
    const job = { operator, id, options, host, interrupted: onEnding() };
    const ended = await (isScheduled(loop.trigger) && !flags.once ? runOnSchedule(job) : runOnce(job));
    surface.gap();
    return ended;
  });
}
