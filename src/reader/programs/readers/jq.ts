// jq and yq, whose filters can print the environment.
import type { Call } from "../call.ts";
import { printsVariable } from "../environment.ts";
import { editInPlace } from "./editors.ts";
import { inputOf } from "./text.ts";

export function jq(call: Call): void {
  const { args } = call;
  // These options take two words, of which the parser has seen one.
  const seconds = args.filter((_, at) => /^--(arg|argjson|slurpfile|rawfile)$/.test(args[at - 2]?.text ?? ""));
  for (const file of seconds) if (args[args.indexOf(file) - 2]?.text.endsWith("file")) call.read(file);
  const operands = call.operands.filter(
    (operand) => !seconds.includes(operand) && !/^(e|eval|ea|eval-all)$/.test(operand.text),
  );
  // yq needs no filter before a file.
  const first = operands[0]?.text ?? "";
  const isFile =
    call.name === "yq" &&
    operands.length === 1 &&
    (/^[^|\s]*[^.|\s]\.(ya?ml|json|toml|xml)$/.test(first) || (!call.stdin && call.entry(first) === "file"));
  const filter = call.has("-f") || isFile ? "" : (operands.shift()?.text ?? "");
  for (const [, name] of filter
    .replace(/"(?:\\[^(]|[^"\\])*"/g, "")
    .matchAll(/(?:\$ENV|(?<![\w.$]|[{,]\s*)env)\b(?!\s*:)(?:[.(](\w+))?/g)) {
    printsVariable(call, name);
  }
  if (!call.has("--args")) inputOf(call, operands);
  if (call.has("-i") && call.name === "yq") editInPlace(call, operands);
}
