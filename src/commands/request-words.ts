// What is said of a waiting request. Runs in the cockpit's page too, so it uses nothing of Node.
import type { ApprovalRequest, Detail } from "../kernel/protocol.ts";
import { shellQuote } from "../platform/quote.ts";
import { visibleLine } from "../platform/visible.ts";
import { plural } from "./wording.ts";

export const DETAIL_LOST =
  "Its content cannot be shown: the kernel has restarted, and stores none. It comes back when the agent makes the same call again; an approval now would be given unseen.";

export const describeCut = (characters: number): string =>
  `${plural(characters, "more character")} cannot be shown, and would be approved unseen.`;

export const describeOmitted = (fields: number): string =>
  `${plural(fields, "more field")} cannot be shown, and would be approved unseen.`;

/** Safe for a terminal. A value's further lines are indented, so that they cannot pass for another field. */
export function detailLines({ fields, omitted }: Detail): string[] {
  const lines = fields.flatMap(({ name, value, cut }) => {
    const own = value.includes("\n")
      ? [`${name}:`, ...value.split("\n").map((line) => `  ${line}`)]
      : [`${name}: ${value}`];
    return cut > 0 ? [...own, describeCut(cut)] : own;
  });
  return [...lines, ...(omitted > 0 ? [describeOmitted(omitted)] : [])].map(visibleLine);
}

/** With `--root`, it means the same request from any folder and at any time. */
export const answerCommand = (
  verb: "approve" | "deny",
  { id, project }: Pick<ApprovalRequest, "id" | "project">,
): string => `vanta approvals ${verb} ${id} --root ${shellQuote(project)}`;

const RESUME: Record<string, string> = {
  claude: "claude --resume",
  codex: "codex resume",
  copilot: "copilot --resume",
};

/** What a yes does, given whether the agent is still there to take it. */
export function describeAsker({ asker, agent = "", session = "", root }: ApprovalRequest): string | undefined {
  if (asker === "waits")
    return "Its agent is waiting for now. If it gives up, a yes holds for when it makes the same call again.";
  if (asker === "goes-on") return "Its agent is not waiting: a yes holds for when it makes the same call again.";
  if (asker === undefined) return undefined;
  const how = Object.hasOwn(RESUME, agent)
    ? `run cd ${shellQuote(root)} && ${RESUME[agent]} ${shellQuote(session)}`
    : `start it again in ${root}`;
  return `Its agent has gone, so a yes runs nothing by itself. To finish the job, ${how}, and have it make the same call.`;
}
