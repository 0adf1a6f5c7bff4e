import { resolve } from "node:path";
import { asOperator } from "../../commands/operator.ts";
import type { ProjectIdentity } from "../../kernel/routes/kernel.ts";
import { visibleLine } from "../../platform/visible.ts";
import { printResult } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta project [--json]          show this project's root, and whether it may have been moved here
vanta project same [OLD_ROOT]   it is the project that was there: its rules, trust, undo and log follow it
vanta project new               it is another project

Vanta follows a renamed folder by itself. A folder that was moved to another disk cannot be told from a copy, so
every action in it asks until you have said which it is.`;

const ROUTE = "/api/projects/identity";

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, { json: { type: "boolean" } });
  const [word, oldRoot] = positionals;
  if (![undefined, "same", "new"].includes(word) || positionals.length > (word === "same" ? 2 : 1)) {
    throw usageError("vanta project [same [OLD_ROOT] | new]");
  }
  const answer = { same: word === "same", from: oldRoot && resolve(oldRoot) };
  const identity = await asOperator<ProjectIdentity>((client) =>
    word ? client.post(ROUTE, answer) : client.get(ROUTE),
  );
  printResult(identity, values.json ?? false, ({ root, maybe_moved_from: from }) => {
    if (word === "same") return visibleLine(`${root} now has the rules, trust, undo and log of its old root.`);
    if (word === "new") return visibleLine(`${root} is a project of its own.`);
    return visibleLine(from ? `${root} may be the project that was in ${from}; see vanta project --help` : root);
  });
}
