import { changePause } from "../../commands/pause.ts";
import { printResult } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

const USAGE = "vanta pause [--project | --session ID] [--note TEXT] [--json]";

export const help = `${USAGE}

Stops all agents, this project's, or one session. Every tool call is refused, and the model is told to stop and wait.
On Linux, commands in the sandbox are suspended. Others run to their end. It holds until vanta resume.`;

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, {
    project: { type: "boolean" },
    session: { type: "string" },
    note: { type: "string" },
    json: { type: "boolean" },
  });
  if (positionals.length > 0 || (values.project && values.session !== undefined)) throw usageError(USAGE);
  const { value, text } = await changePause("pause", values);
  printResult(value, values.json, () => text);
}
