// `vanta pause` and `vanta resume`.
import type { Pause, Standing } from "../kernel/protocol.ts";
import { asOperator } from "./operator.ts";
import { type Report, report } from "./report.ts";

export interface PauseChoice {
  project?: boolean;
  session?: string;
  note?: string;
}

export function describePaused({ project, session, note }: Pause): string {
  const who = session ? `the session ${session}` : project ? `the agents in ${project}` : "all agents";
  return `Paused: ${who}${note ? ` (${note})` : ""}`;
}

export async function changePause(verb: "pause" | "resume", { project, session, note }: PauseChoice): Promise<Report> {
  const standing = await asOperator((client) => client.post<Standing>(`/api/${verb}`, { project, session, note }));
  const paused = standing.pauses.map(describePaused);
  if (verb === "pause")
    return report(standing, [...paused, "No tool call of theirs passes until you run vanta resume."]);
  return report(standing, ["Resumed. An agent that has stopped goes on at your next prompt.", ...paused]);
}
