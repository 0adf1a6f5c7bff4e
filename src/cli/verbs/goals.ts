import { describeGoals } from "../../commands/goals.ts";
import { asOperator } from "../../commands/operator.ts";
import type { Goal } from "../../ledgers/goals.ts";
import { printResult, warn } from "../output.ts";
import { idIn, splitText, usageError } from "../verb.ts";

export const help = `vanta goals [list] [--json]
vanta goals add TEXT
vanta goals complete ID
vanta goals reopen ID
vanta goals edit ID TEXT
vanta goals remove ID

The project's goals, kept in .vanta/goals.tsv. Vanta's agent is told of the active ones.`;

export function run(args: string[]): Promise<undefined> {
  const { flags, words } = splitText(args, ["--json"]);
  const [verb = "list", ...rest] = words;
  const json = flags.has("--json");
  if (verb === "list" && rest.length === 0) {
    return asOperator(async (client) => {
      printResult(await client.goals(), json, describeGoals);
      for (const problem of (await client.status()).problems ?? []) warn(problem);
      return undefined;
    });
  }
  if (!["add", "complete", "reopen", "edit", "remove"].includes(verb)) {
    throw usageError("vanta goals list | add TEXT | complete ID | reopen ID | edit ID TEXT | remove ID");
  }
  return asOperator(async (client) => {
    const [id, text] = verb === "edit" ? [rest.slice(0, 1), rest.slice(1)] : [rest, []];
    const goal = await (verb === "add"
      ? client.post<Goal>("/api/goals?via=cli", rest.join(" "))
      : client.post<Goal>(`/api/goals/${verb}/${idIn(id)}?via=cli`, text.join(" ")));
    return printResult(goal, json, () => (verb === "remove" ? `Removed goal ${goal.id}.` : describeGoals([goal])));
  });
}
