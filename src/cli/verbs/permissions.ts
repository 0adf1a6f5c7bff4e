import { asOperator } from "../../commands/operator.ts";
import { permissionsCommand, type Review } from "../../commands/permissions.ts";
import { printResult } from "../output.ts";
import { splitText } from "../verb.ts";

export const help = `vanta permissions [list]                   every rule, and where it came from
vanta permissions allow TOOL [PATTERN]     let it through without asking
vanta permissions ask TOOL [PATTERN]       always ask about it
vanta permissions deny TOOL [PATTERN]      refuse it
vanta permissions remove N                 take out a rule, by its number in the list
vanta permissions roots [add|remove DIR]   folders that count as inside every project

TOOL is shell_cmd, read_file, write_file, edit_file, web_fetch, another tool's name, or '*'. PATTERN is a command's
first words for shell_cmd, a path for a file tool, and a host for web_fetch. Or say exactly what the rule narrows to:

  --command WORDS   the first words of a parsed command; with --exact, all of them
  --path PATH       a file, a folder or a glob
  --host HOST       a host that is contacted
  --method METHOD   a request's method: GET,HEAD or !GET
  --branch BRANCH   the branch that a push reaches or git changes: 'fix/*' or '!main'
  --rule ID         a rule of the kernel, as vanta explain names it
  --pattern TEXT    part of the action's text
  --project         only in this project

  vanta permissions allow shell_cmd "git push"
  vanta permissions deny '*' --path ~/Documents

Deny beats ask beats allow, and no rule lifts a Block. Before an allow rule is saved, it is tried on past actions;
if it would have allowed one that you refused, you are asked, unless you give --yes. --json prints JSON.`;

export async function run(args: string[]): Promise<undefined> {
  const { flags, words } = splitText(args, ["--json", "--yes"]);
  const review: Review = async ({ text, allowsRefused }) => {
    process.stderr.write(`${text}\n`);
    if (!allowsRefused || flags.has("--yes") || !process.stdin.isTTY) return true;
    const { confirm } = await import("@clack/prompts");
    return (await confirm({ message: "Save it anyway?", initialValue: false, output: process.stderr })) === true;
  };
  const { value, text } = await asOperator((operator) => permissionsCommand(operator, words, review));
  return printResult(value, flags.has("--json"), () => text);
}
