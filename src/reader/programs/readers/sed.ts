// sed, whose scripts can write files and run commands.
import { concat } from "../../value.ts";
import type { Call } from "../call.ts";
import { editInPlace } from "./editors.ts";
import { inputOf, printSomeLines, takeScripts } from "./text.ts";

const delimited = (group: number): string => String.raw`(?:\\[^]|(?!\k<d${group}>)[^\\])*\k<d${group}>`;
const SED_ADDRESS = String.raw`(?:[\s;{}!,\d$~+\uFDD0-\uFDD5]|\/(?:\\[^]|\[[^\]\n]*\]|[^\\/[])*\/[IM]*|\\(?<d0>.)${delimited(0)}[IM]*)*`;
const SED_COMMAND = new RegExp(
  String.raw`${SED_ADDRESS}(?:[sy](?<d1>[^\n\\])${delimited(1)}${delimited(1)}(?<flags>[gpiImMe\d]*)|(?<name>[rRwWe])[ \t]*(?<rest>.*)|[aic](?:\\[^]|[^\\\n])*|#.*|[:btTv][^;\n]*|[dDgGhHlnNpPqQxzF=]|$)`,
  "y",
);

/** Judges the commands of a sed script that reach beyond its input. */
function readSed(call: Call, script: string): void {
  for (SED_COMMAND.lastIndex = 0; SED_COMMAND.lastIndex < script.length; ) {
    const groups = SED_COMMAND.exec(script)?.groups;
    const { name, rest = "", flags } = groups ?? {};
    const resumeAt = SED_COMMAND.lastIndex;
    call.analysis.spend(1);
    if (!groups) {
      // What sed cannot parse it does not run, but its dialects differ.
      if (/(?:^|[^a-zA-Z])[wWrRe](?:\s|$)/.test(script)) call.unreadable("runs a sed script that cannot be read");
      return;
    }
    if (flags?.includes("e") || (name === "e" && rest === "")) call.unreadable("has sed run its input as commands");
    else if (name === "e") call.shell(rest);
    else if (name === "w" || name === "W") call.write(rest);
    else if (name) call.read(rest);
    SED_COMMAND.lastIndex = resumeAt;
  }
}

export function sed(call: Call): void {
  const operands = [...call.operands];
  // BSD's -i takes its suffix as a word of its own.
  const after = call.args[call.args.findIndex(({ text }) => /^-\w*i$/.test(text)) + 1];
  const bsdSuffix =
    call.has("-i") &&
    after &&
    /^(\.\w+|)$/.test(after.text) &&
    after === operands[0] &&
    (operands.length > 2 || after.text === "")
      ? operands.shift()
      : undefined;
  const scripts = takeScripts(call, operands, "sed", readSed);
  const input = inputOf(call, operands);
  if (/^[\d,$]+[pdq]$/.test(concat(scripts).text)) printSomeLines(call, input);
  if (call.has("-i")) editInPlace(call, operands, (bsdSuffix ?? call.value("-i"))?.text);
}
