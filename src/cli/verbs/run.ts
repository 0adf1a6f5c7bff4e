import { asOperator } from "../../commands/operator.ts";
import { visible } from "../../platform/visible.ts";
import { requestedMode } from "../../settings/mode.ts";
import { printResult } from "../output.ts";
import { splitText, usageError } from "../verb.ts";

export const help = `vanta run [--json] [--wait] INSTRUCTION

Gates an instruction, then does it if it is one of the kernel's own:
  status | goals | approvals | read file PATH | list files [PATH]
Anything else is "unsupported"; nothing is handed to a shell. --wait waits for the answer to an Ask.

Exits with 0 when executed, 2 when blocked, 3 when it needs approval, 4 when unsupported.`;

const EXIT_CODES = { executed: 0, blocked: 2, needs_approval: 3, unsupported: 4 } as const;

export async function run(args: string[]): Promise<number> {
  const { flags, words } = splitText(args, ["--json", "--wait"]);
  if (words.length === 0) throw usageError("vanta run INSTRUCTION");
  const options = { wait: flags.has("--wait"), mode: requestedMode(undefined, process.env) };
  const result = await asOperator((client) => client.run(words.join(" "), options));
  printResult(result, flags.has("--json"), ({ executed, decision, output }) =>
    visible(executed ? output.trimEnd() : `${decision.replace("_", " ")}: ${output}`),
  );
  return EXIT_CODES[result.decision];
}
