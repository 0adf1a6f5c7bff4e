import type { Client } from "../../client/client.ts";
import { asOperator } from "../../commands/operator.ts";
import { safeText } from "../../commands/report.ts";
import type { NotifyView } from "../../notify/settings.ts";
import { VantaError } from "../../platform/errors.ts";
import { printResult } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta notify                    show where notices go
vanta notify setup [SERVER]     get requests on your phone through ntfy, with Approve and Deny; by default https://ntfy.sh
vanta notify webhook URL        also POST each notice there, as JSON
vanta notify command TEXT       also run a shell command, with each notice as JSON on its input
vanta notify text full|cause    with "cause", send only the kind of action, and no name or command
vanta notify long-turn MINUTES  tell of a turn's end when it took this long; by default 5
vanta notify test               send a notice now
vanta notify off                forget all of this

For a server that wants a token, set NTFY_TOKEN while you run setup. --json prints JSON.`;

const USAGE =
  "vanta notify [setup [SERVER] | webhook URL | command TEXT | text full|cause | long-turn MINUTES | test | off]";

function changeFor(verb: string, value: string | undefined): object {
  if (verb === "setup")
    return { ntfy: { server: value ?? "https://ntfy.sh", token: process.env.NTFY_TOKEN || undefined } };
  if (verb === "off" && value === undefined) return { off: true };
  if (verb === "long-turn" && /^\d+(?:\.\d+)?$/.test(value ?? "")) return { longTurnMinutes: Number(value) };
  if (["webhook", "command", "text"].includes(verb) && value !== undefined) return { [verb]: value };
  throw usageError(USAGE);
}

function describe({ ntfy, webhook, command, text = "full", problems }: NotifyView): string[] {
  const channels = [
    ntfy && `Phone    in the ntfy app, subscribe to ${ntfy.server}/${ntfy.topic}`,
    webhook && `Webhook  ${webhook}`,
    command && `Command  ${command}`,
  ].filter((line) => line !== undefined);
  if (channels.length === 0) return [...problems, "Notices go nowhere. To get them on your phone: vanta notify setup"];
  return [
    ...channels,
    `Text     ${text === "full" ? "the action, with secrets masked" : "only the cause"}`,
    ...problems.map((problem) => `Problem  ${problem}`),
  ];
}

const TRUST = [
  "",
  "Keep that address to yourself. The server, and anybody who has the address, can read each request that is sent",
  "and can approve or deny it. They can do nothing else. To shut them out, run setup again, or vanta notify off.",
];

async function sendTest(client: Client): Promise<void> {
  const { failures } = await client.post<{ failures: string[] }>("/api/notify/test");
  if (failures.length > 0)
    throw new VantaError("unavailable", `a test notice was not delivered: ${failures.join("; ")}`);
}

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, { json: { type: "boolean" } });
  const [verb, value, ...extra] = positionals;
  if (extra.length > 0 || (verb === "test" && value !== undefined)) throw usageError(USAGE);
  const change = verb === undefined || verb === "test" ? undefined : changeFor(verb, value);
  await asOperator(async (client) => {
    const view = await (change
      ? client.post<NotifyView>("/api/notify", change)
      : client.get<NotifyView>("/api/notify"));
    printResult(view, values.json, () => safeText([...describe(view), ...(verb === "setup" ? TRUST : [])]));
    if (["setup", "webhook", "command", "test"].includes(verb ?? "")) await sendTest(client);
  });
}
