import { changePause } from "../../commands/pause.ts";
import { printResult } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

const USAGE = "vanta resume [--project | --session ID] [--json]";

export const help = `${USAGE}

Ends every pause, or only that of this project or of one session.`;

export async function run(args: string[]): Promise<undefined> {
  const options = { project: { type: "boolean" }, session: { type: "string" }, json: { type: "boolean" } } as const;
  const { values, positionals } = parseFlags(args, options);
  if (positionals.length > 0 || (values.project && values.session !== undefined)) throw usageError(USAGE);
  const { value, text } = await changePause("resume", values);
  printResult(value, values.json, () => text);
}
