import { completionsIn } from "../completion.ts";
import { print } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";
import { loadVerb, VERB_NAMES } from "../verb-list.ts";

export const help = `vanta completions bash | zsh | fish   print the script that makes Tab complete verbs and flags
vanta completions words -- WORDS      what the scripts call: the choices for the last word

Put the line for your shell in its start-up file:
  eval "$(vanta completions bash)"
  eval "$(vanta completions zsh)"      after compinit
  vanta completions fish | source`;

const SCRIPTS: Record<string, string> = {
  bash: `_vanta() {
  COMPREPLY=($(vanta completions words -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _vanta vanta`,
  zsh: `_vanta() {
  local -a choices
  choices=($(vanta completions words -- "\${(@)words[2,CURRENT]}" 2>/dev/null))
  if (( $#choices )); then compadd -a choices; else _files; fi
}
compdef _vanta vanta`,
  fish: `function __vanta_choices
  set -l current (commandline -ct)
  set -l before (commandline -opc)
  set -e before[1]
  set -l choices (vanta completions words -- $before "$current" 2>/dev/null)
  if set -q choices[1]; string join \\n -- $choices; else; __fish_complete_path "$current"; end
end
complete -c vanta -f -a '(__vanta_choices)'`,
};

function choicesFor(words: string[]): string[] {
  const [first, ...rest] = words.slice(0, -1);
  const current = words.at(-1) ?? "";
  const within = (verb: string, before: string[]): string[] =>
    completionsIn(verb, loadVerb(verb).help, before, current);
  if (first === undefined)
    return current.startsWith("-") ? [...within("agent", []), "--version"] : [...VERB_NAMES, "help"];
  if (first === "help") return rest.length === 0 ? VERB_NAMES : [];
  if (first.startsWith("-")) return within("agent", [first, ...rest]);
  return VERB_NAMES.includes(first) ? within(first, rest) : [];
}

export function run(args: string[]): undefined {
  const [shell = "", ...words] = parseFlags(args, {}).positionals;
  if (shell === "words") {
    for (const choice of new Set(choicesFor(words))) if (choice.startsWith(words.at(-1) ?? "")) print(choice);
    return;
  }
  if (!Object.hasOwn(SCRIPTS, shell) || words.length > 0) throw usageError("vanta completions bash | zsh | fish");
  print(SCRIPTS[shell]);
}
