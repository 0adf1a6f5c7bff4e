import { asOperator } from "../../commands/operator.ts";
import type { NotifyView } from "../../notify/settings.ts";
import { printResult } from "../output.ts";
import { wantsJson } from "../verb.ts";

export const help = `vanta away [--json]

Until vanta back, no agent waits at its own prompt for Vanta's questions. They go to the queue and to your phone,
and an agent that gets no answer in time is told to carry on with other work.`;

export async function run(args: string[]): Promise<undefined> {
  const json = wantsJson("away", args);
  const { ntfy } = await asOperator(async (client) => {
    await client.post("/api/away", { away: true });
    return client.get<NotifyView>("/api/notify");
  });
  printResult({ away: true, phone: ntfy !== undefined }, json, ({ phone }) =>
    phone
      ? "Away. Vanta's questions go to the queue and to your phone, until vanta back."
      : "Away. Vanta's questions go to the queue, until vanta back. To get them on your phone: vanta notify setup",
  );
}
