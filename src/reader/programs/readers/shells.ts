// Shells, and the builtins that change nothing in the shell that runs them.

import { SHELLS } from "../../../catalog/index.ts";
import { echoed, formatted } from "../../shell/printf.ts";
import { judgeAssignment } from "../../shell/variables.ts";
import { concat, derive, known, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { printsVariable } from "../environment.ts";

const PLAIN_ZSH_OPTION = /^(?:-[cefnsuvx]|errexit|nounset|pipefail|xtrace|norcs|version)$/i;

/** Runs a shell whose commands come from its input. */
export function shellOnInput(call: Call, args: Value[] = []): void {
  const { stdin } = call;
  const shell = SHELLS.has(call.program) ? call.program : "$SHELL";
  if (stdin === undefined) call.unreadable("starts a shell, whose commands cannot be seen");
  else call.print(call.shell(stdin, { stdin: null, shell }, [literal(call.name), ...args]));
  const isFed =
    stdin?.file !== undefined ? call.entry(stdin.file) === "file" : stdin !== undefined && !stdin.taint?.fetched;
  if (call.has("-i") || !isFed) call.absorb({ shell: "a shell" });
}

/** zsh has some two hundred options, and many change what a command means. */
function judgeZshOptions(call: Call): void {
  const given = call.options.map(({ names, value }) => value?.text ?? names[0] ?? "");
  const other = given.find((name) => !PLAIN_ZSH_OPTION.test(name.replace(/^--|(?<=\w)[-_]/g, "")));
  if (other !== undefined) call.unreadable(`starts zsh with ${show(other)}, which may change what commands mean`);
}

export function shell(call: Call): void {
  const operands = call.words[0] === "-" ? call.operands.slice(1) : call.operands;
  const [first, ...rest] = operands;
  const script = call.value("--command") ?? (call.has("-c") ? first : undefined);
  const nesting = { shell: call.program };
  if (call.program === "zsh") judgeZshOptions(call);
  // `+x` and `+o name` turn options off, and more options can follow them.
  if (first?.text[0] === "+")
    call.print(
      call.run([call.name, ...(call.has("-c") ? ["-c"] : []), ...rest.slice(/[oO]$/.test(first.text) ? 1 : 0)]),
    );
  else if (call.has("-n", "--version")) for (const file of script ? [] : operands.slice(0, 1)) call.read(file);
  else if (script) call.print(call.shell(script, nesting, rest.length > 0 ? rest : [literal(call.name)]));
  else if (first && !call.has("-s")) call.print(call.shell(call.read(first), nesting, operands));
  else shellOnInput(call, operands);
}

export function env(call: Call): void {
  const unset = call.values("-u").map(known);
  const dropsAll = call.has("-i") || call.words[0] === "-" || unset.includes(undefined);
  const variables = new Map([...call.frame.variables].filter(([name]) => !dropsAll && !unset.includes(name)));
  call.frame = { ...call.frame, variables };
  const split = call.value("-S");
  if (split) {
    call.print(
      call.shell(concat([derive(split, `env ${split.text}`), literal('"$@"')], " "), {}, [
        literal("env"),
        ...call.operands,
      ]),
    );
    return;
  }
  const words = call.operands.filter(({ text }) => text !== "-");
  if (!runWithAssignments(call, words) && !call.has("-i")) printsVariable(call);
}

/** Runs `NAME=value… command…`. False when there is no command. */
export function runWithAssignments(call: Call, words: Value[]): boolean {
  const variables: Record<string, Value> = {};
  for (const [at, word] of words.entries()) {
    const [, name, value = ""] = /^([\w%.-]+)=(.*)$/s.exec(word.text) ?? [];
    if (name === undefined) {
      call.print(call.run(words.slice(at), { env: variables }));
      return true;
    }
    variables[name] = derive(word, value);
    call.signsInBy(word);
    judgeAssignment(() => call, name, derive(word, value));
  }
  return false;
}

export function printenv(call: Call): void {
  if (call.operands.length === 0) printsVariable(call);
  for (const name of call.words) printsVariable(call, name);
}

export function echo(call: Call): void {
  call.print(echoed(call, call.args));
}

export function printf(call: Call): void {
  call.print(formatted(call, call.args));
}

export function pwd(call: Call): void {
  call.print(`${call.frame.cwd}\n`);
}

export function shopt(call: Call): void {
  call.analysis.disk.globsMatchDotFiles ||= call.words.some((word) => /dot/i.test(word));
  call.analysis.disk.globsIgnoreCase ||= call.words.includes("nocaseglob");
  if (!call.has("-u") && call.words.some((word) => /^(?:auto_?cd|cdable_?vars|expand_aliases)$/i.test(word)))
    call.unreadable(`changes what later commands mean: ${call.shown}`);
}
