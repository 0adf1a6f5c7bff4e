// awk, whose programs can write files and run commands.
import { ANY, literal, show, unknown, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { printsVariable } from "../environment.ts";
import { editInPlace } from "./editors.ts";
import { inputOf, takeScripts } from "./text.ts";

/** A string, a comment, or a regular expression, which starts where a division cannot. */
const LITERAL =
  /"(?:\\.|[^"\\\n])*"|#.*|(?<=(?:^|[-+*!~(){},;&|=<>?:\n]|\bprint)[ \t]{0,9})\/(?:\\.|\[[^\]\n]{0,99}\]|[^\\/[\n])+\//g;
const BRACKETS = /\([^()]*\)/g;

/** Judges what an awk program does besides printing: commands, files and the environment. */
function readAwk(call: Call, program: string): void {
  if (!/system|getline|ENVIRON|@|[|>]/.test(program)) return;
  call.analysis.spend((program.length * program.length) >> 14);
  const strings: string[] = [];
  const code = program.replace(LITERAL, (text) =>
    text[0] === '"' ? `"${strings.push(text.slice(1, -1).replace(/\\(["\\/])/g, "$1")) - 1}"` : " ",
  );
  /** Strings side by side are joined. All else in an expression is unknown. */
  const textOf = (expression: string): Value => {
    const parts =
      expression
        .trim()
        .replace(/^\((.*)\)$/, "$1")
        .match(/"\d+"|[^"\s][^"]*/g) ?? [];
    const text = parts.map((part) => (part[0] === '"' ? strings[Number(part.slice(1, -1))] : ANY)).join("");
    return text.includes("\\") ? unknown("an awk string") : { ...literal(text), source: "an awk value" };
  };

  for (const [, command = ""] of code.matchAll(/\bsystem\s*\(([^;}\n]*)/g))
    call.shell(textOf(command.replace(/\)[^)]*$/, "")));
  for (const [, command = ""] of code.matchAll(/([^(;{}\n|]*)\)?\s*\|&?\s*getline/g))
    call.shell(textOf(command || "?"));
  for (const [, file = ""] of code.matchAll(/\bgetline[^<;)}\n]*<\s*("\d+"|\w+)/g)) call.read(textOf(file));
  for (const [statement] of code.matchAll(/\bprintf?\b(?:[^;}\n]|(?<=[,\\])\n)*/g)) {
    // Within brackets, `>` compares.
    let flat = statement;
    for (let depth = 0; depth < 8; depth++) flat = flat.replace(BRACKETS, (text) => "_".repeat(text.length));
    const redirect = /(?<!\|)\|&?(?!\|)|>>?(?!=)/.exec(flat);
    const target = redirect && textOf(statement.slice(redirect.index + redirect[0].length));
    if (target && redirect[0][0] === "|") call.shell(target, { stdin: unknown("what awk prints", call.taint) });
    else if (target) call.write(target);
  }
  for (const [, index] of code.matchAll(/\bENVIRON\b(?:\["(\d+)"\])?/g)) {
    printsVariable(call, index === undefined ? undefined : strings[Number(index)]);
  }
  if (code.includes("@") || strings.some((text) => text.startsWith("/inet")))
    call.unreadable("runs an awk program that loads code or opens a socket");
}

export function awk(call: Call): void {
  const operands = [...call.operands];
  takeScripts(call, operands, "awk", readAwk);
  const files = operands.filter(({ text }) => !/^\w+=/.test(text));
  inputOf(call, files);
  for (const library of call.values("-i", "-l"))
    if (library.text !== "inplace") call.loadsUnread(`the library ${show(library)}`);
  if (call.text("-i") === "inplace") editInPlace(call, files);
}
