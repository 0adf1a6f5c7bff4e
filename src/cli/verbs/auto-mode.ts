import { autoModeConfig, autoModeDefaults } from "../../commands/auto-mode.ts";
import { asOperator } from "../../commands/operator.ts";
import { print, printJson } from "../output.ts";
import { splitText } from "../verb.ts";

export const help = `vanta auto-mode defaults                          the built-in classification
vanta auto-mode config                            what is in force here
vanta auto-mode config on|off                     use auto mode where no flag or variable chooses
vanta auto-mode config preset own-branch|off      also allow pushes to branches other than the default, and pull requests
vanta auto-mode config soft-deny on|off           off: ask where it would refuse
vanta auto-mode config allow|ask|soft-deny RULE   add a rule, written as for vanta permissions
vanta auto-mode config remove N                   take out one of your rules
vanta auto-mode config reset                      back to the built-in classification

  vanta auto-mode config soft-deny shell_cmd terraform
  vanta auto-mode config allow --rule new-package

--json prints JSON.`;

export async function run(args: string[]): Promise<undefined> {
  const { flags, words } = splitText(args, ["--json"]);
  const { value, text } =
    words.join(" ") === "defaults"
      ? autoModeDefaults()
      : await asOperator((operator) => autoModeConfig(operator, words[0] === "config" ? words.slice(1) : words));
  // Text in a pipe too: scripts of the reference implementation read these lines.
  if (flags.has("--json")) printJson(value);
  else print(text);
}
