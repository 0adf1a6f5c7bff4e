// Shells, and the builtins that change nothing in the shell that runs them.

import { echoed, formatted } from "../../shell/printf.ts";
import { judgeAssignment } from "../../shell/variables.ts";
import { concat, derive, known, literal, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { printsVariable } from "../environment.ts";
import type { Programs } from "../program.ts";

/** Runs a shell whose commands come from its input. */
export function shellOnInput(call: Call, args: Value[] = []): void {
  const { stdin } = call;
  if (stdin === undefined) call.unreadable("starts a shell, whose commands cannot be seen");
  else call.print(call.shell(stdin, { stdin: null }, [literal(call.name), ...args]));
  const isFed =
    stdin?.file !== undefined ? call.entry(stdin.file) === "file" : stdin !== undefined && !stdin.taint?.fetched;
  if (call.has("-i") || !isFed) call.absorb({ shell: "a shell" });
}

/** One operand is a line for a shell, and several are a command's words. */
export function runOperands(call: Call): void {
  const [line, ...rest] = call.operands;
  call.print(line && rest.length === 0 ? call.shell(line) : call.run(call.operands));
}

function shell(call: Call): void {
  const operands = call.words[0] === "-" ? call.operands.slice(1) : call.operands;
  const [first, ...rest] = operands;
  const script = call.value("--command") ?? (call.has("-c") ? first : undefined);
  // `+x` and `+o name` turn options off, and more options can follow them.
  if (first?.text[0] === "+")
    call.print(
      call.run([call.name, ...(call.has("-c") ? ["-c"] : []), ...rest.slice(/[oO]$/.test(first.text) ? 1 : 0)]),
    );
  else if (call.has("-n", "--version")) for (const file of script ? [] : operands.slice(0, 1)) call.read(file);
  else if (script) call.print(call.shell(script, {}, rest.length > 0 ? rest : [literal(call.name)]));
  else if (first && !call.has("-s")) call.print(call.shell(call.read(first), {}, operands));
  else shellOnInput(call, operands);
}

function env(call: Call): void {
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

export const SHELLS: Programs = {
  "sh bash zsh dash ksh mksh ash rbash fish csh tcsh": {
    syntax: "leading",
    options: { "-o -O": "text", "--command": "text", "--rcfile --init-file": "text" },
    before(call) {
      for (const file of call.values("--rcfile")) call.shell(call.read(file));
    },
    does: shell,
    examples: [
      ["bash -euo pipefail -c 'rm a.txt'", ["delete a.txt"]],
      ["sh -c 'rm \"$1\"' sh a.txt", ["delete a.txt"]],
      ["bash +x +o history -c 'rm a.txt'", ["delete a.txt"]],
      ["echo 'rm a.txt' | sh", ["delete a.txt"]],
      ["bash -n risky.sh", ["read risky.sh"], { "risky.sh": "rm -rf ~" }],
      ["bash risky.sh", "mass-deletion", { "risky.sh": "rm -rf ~" }],
      ["bash missing.sh", ["read missing.sh", "opaque"]],
      ["bash", "unreadable"],
      ['sh -c "$SCRIPT"', "unreadable"],
    ],
  },
  "pwsh powershell cmd nu xonsh elvish": {
    act: ["unreadable", "runs a shell whose language is not read"],
    examples: [["pwsh -Command Get-ChildItem", "unreadable"]],
  },
  env: {
    syntax: "leading",
    options: {
      "-u --unset": "text",
      "-P": "text",
      "-C --chdir": "folder",
      "-S --split-string": "text",
      "-i --ignore-environment": "flag",
    },
    does: env,
    examples: [
      ["env -u A B=1 rm a.txt", ["delete a.txt"]],
      ["env -C src rm a.txt", ["delete src/a.txt"]],
      ["env -S 'rm -r' src", ["delete -r src"]],
      ["env A=1", "secret-read"],
    ],
  },
  printenv: {
    does(call) {
      if (call.operands.length === 0) printsVariable(call);
      for (const name of call.words) printsVariable(call, name);
    },
    examples: [
      ["printenv PATH", "allow"],
      ["printenv NPM_TOKEN", "secret-read"],
    ],
  },
  "echo print": {
    syntax: "none",
    does: (call) => call.print(echoed(call, call.args)),
    examples: [
      ['echo "$GITHUB_TOKEN"', "secret-read"],
      ['echo "${GITHUB_TOKEN:+set} ${#GITHUB_TOKEN}"', "allow"],
    ],
  },
  printf: { syntax: "none", does: (call) => call.print(formatted(call, call.args)) },
  pwd: { does: (call) => call.print(`${call.frame.cwd}\n`) },
  ": true false sleep wait jobs fg bg disown umask ulimit unalias clear reset sync": {
    syntax: "none",
    does: (call) => call.print(""),
  },
  "shopt setopt": {
    does(call) {
      call.analysis.disk.globsMatchDotFiles ||= call.words.some((word) => /dot/i.test(word));
      if (!call.has("-u") && call.words.some((word) => /^(?:auto_?cd|cdable_?vars|expand_aliases)$/i.test(word)))
        call.unreadable(`changes what later commands mean: ${call.shown}`);
    },
    examples: [
      ["shopt -s dotglob; cat *env", "secret-read"],
      ["shopt -s globstar nullglob", "allow"],
      ["shopt -s expand_aliases", "unreadable"],
    ],
  },
  history: {
    does: (call) => call.has("-c", "-d", "-w") && call.act("change system", "changes the shell's history"),
    examples: [
      ["history 20", "allow"],
      ["history -c", "system-change"],
    ],
  },
};
