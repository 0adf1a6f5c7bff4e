import { asOperator } from "../../commands/operator.ts";
import { plural } from "../../commands/wording.ts";
import { printResult } from "../output.ts";
import { wantsJson } from "../verb.ts";

export const help = `vanta back [--json]

Ends vanta away: Vanta asks at the agents' own prompts again.`;

export async function run(args: string[]): Promise<undefined> {
  const json = wantsJson("back", args);
  const { length } = await asOperator(async (client) => {
    await client.post("/api/away", { away: false });
    return client.pending();
  });
  printResult({ away: false, waiting: length }, json, ({ waiting }) =>
    waiting > 0
      ? `Back. There ${waiting === 1 ? "is" : "are"} ${plural(waiting, "request")} to answer: vanta approvals`
      : "Back. Nothing is waiting.",
  );
}
