import { asOperator } from "../../commands/operator.ts";
import { describePaused } from "../../commands/pause.ts";
import type { Status } from "../../kernel/protocol.ts";
import { visibleLine } from "../../platform/visible.ts";
import { paint, printResult } from "../output.ts";
import { wantsJson } from "../verb.ts";

export const help = `vanta status [--json]

Shows the kernel's address and this project's counts. It starts the kernel if need be.`;

const describe = ({ url, pid, version, root, counts, problems = [], pauses = [] }: Status): string =>
  [
    `Kernel   ${paint("green", "ready")} at ${url} (pid ${pid}, ${version})`,
    `Project  ${visibleLine(root ?? "")}`,
    ...Object.entries(counts).map(([name, count]) => `${String(count).padStart(7)}  ${name.replace("_", " ")}`),
    ...[...pauses.map(describePaused), ...problems].map((problem) => paint("yellow", visibleLine(problem))),
  ].join("\n");

export async function run(args: string[]): Promise<undefined> {
  const json = wantsJson("status", args);
  printResult(await asOperator((client) => client.status()), json, describe);
}
