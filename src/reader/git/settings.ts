// Git's settings, given with -c, through the environment or to `git config`, and the aliases among them.

import type { Call } from "../programs/call.ts";
import { unknownProgram } from "../programs/guess.ts";
import { each, type Program } from "../programs/program.ts";
import { concat, derive, literal, show, type Value } from "../value.ts";
import { changesRepository, readsRepository } from "./repository.ts";

/** Settings whose value is a command that git runs in the open, where it can be judged like any other. */
const PLAIN_COMMAND = /^(?:core\.(?:pager|editor)|sequence\.editor|pager\..+)$/;
const COMMAND =
  /^(?:core\.(?:sshcommand|fsmonitor|askpass|gitproxy)|diff\.external|interactive\.difffilter|gpg\.(?:.+\.)?program|.+\.(?:textconv|command|cmd|driver|clean|smudge|process|helper|uploadpack|receivepack|packobjectshook))$/;
const REDIRECTING =
  /^(?:core\.(?:hookspath|worktree)|init\.templatedir|include(?:if\..+)?\.path|url\..+insteadof|protocol\..*allow|clean\.requireforce|remote\..+\.(?:mirror|push)|.*[\uFDD0].*)$/;

/** The settings that this run is given, by their names in lower case. */
export function givenSettings(call: Call): Map<string, Value> {
  const settings = new Map<string, Value>();
  // A subcommand's own -c means something else.
  const end = call.args.findIndex(({ text }) => text === (call.path[0] ?? call.words[0]));
  for (const [at, word] of call.args.slice(0, end).entries()) {
    const isIndirect = word.text.startsWith("--config-env=") || call.args[at - 1]?.text === "--config-env";
    if (call.args[at - 1]?.text !== "-c" && !isIndirect) continue;
    const [, name = "", value = ""] = /^(?:--config-env=)?([^=]*)=?(.*)$/s.exec(word.text) ?? [];
    settings.set(name.toLowerCase(), isIndirect ? call.variable(value) : derive(word, value));
  }
  for (let index = 0, key = call.env("GIT_CONFIG_KEY_0"); key; key = call.env(`GIT_CONFIG_KEY_${++index}`)) {
    settings.set(key.text.toLowerCase(), call.variable(`GIT_CONFIG_VALUE_${index}`));
  }
  if (call.env("GIT_CONFIG_PARAMETERS"))
    call.act("change startup", "gives git settings that are not read, which can run programs");
  return settings;
}

/** Judges one setting. One that `lasts` is stored, so that what it runs is run later, unseen. */
export function judgeSetting(call: Call, name: string, value: Value, lasts: boolean): void {
  const isAlias = name.startsWith("alias.");
  const isCommand = PLAIN_COMMAND.test(name) || COMMAND.test(name);
  if (isCommand) call.shell(derive(value, value.text.replace(/^!/, "")), { stdin: null });
  if (isAlias && lasts) runAlias(call, value, []);
  const isOff = !lasts && /^(false|)$/.test(value.text) && isCommand;
  const runsLater = lasts && (isCommand || (isAlias && value.text.startsWith("!")));
  if (runsLater || (!isOff && (COMMAND.test(name) || REDIRECTING.test(name)))) {
    call.act("change startup", `sets git's ${show(name)}, which changes what git runs`);
  }
}

function runAlias(call: Call, alias: Value, args: readonly Value[]): void {
  const line = alias.text.startsWith("!") ? alias.text.slice(1) : `git ${alias.text}`;
  call.print(call.shell(derive(alias, `${line} "$@"`), {}, [literal("git"), ...args]));
}

/** A subcommand that git does not have: an alias, or a program named git-something. */
export function aliasOrExtension(call: Call): void {
  const [word, ...args] = call.operands;
  if (!word) return;
  const name = `alias.${word.text.toLowerCase()}`;
  const stored = call.frame.elsewhere ? undefined : call.world.git.config().get(name);
  const alias =
    givenSettings(call).get(name) ??
    call.analysis.written.get(name) ??
    (stored === undefined ? undefined : literal(stored));
  if (alias) runAlias(call, alias, args);
  else unknownProgram(call);
}

export const config: Program = {
  options: {
    "-f --file": "text",
    ...each("text", "--type --default --blob"),
    "--get --get-all --get-regexp --get-urlmatch -l --list": "flag",
  },
  does(call) {
    const operands = /^(get|set|list|unset)$/.test(call.words[0] ?? "") ? call.operands.slice(1) : call.operands;
    const [key, value] = operands;
    const removes =
      call.words[0] === "unset" ||
      call.has("--unset", "--unset-all", "--remove-section", "--rename-section", "-e", "--edit");
    const file =
      call.value("-f") ??
      (call.has("--global") ? `${call.world.home}/.gitconfig` : call.has("--system") ? "/etc/gitconfig" : undefined);
    if (call.has("--get") || !(removes || value)) {
      if (call.has("-f") && file) call.read(file);
      else readsRepository(call);
      return;
    }
    if (file) call.write(file);
    else changesRepository(call);
    const name = key?.text.toLowerCase() ?? "";
    judgeSetting(call, name, removes ? literal("") : concat(operands.slice(1, 2)), true);
    if (name.startsWith("alias.") && value) call.analysis.written.set(name, value);
  },
  examples: [
    ["git config user.name Ada", "allow"],
    ["git config --global user.name Ada", "outside-write"],
    ["git config core.pager 'less -S'", "startup-file"],
    ["git config alias.tidy 'clean -fd'", "discard-all-work"],
    ["git -c core.pager=cat log", "allow"],
    ["git -c core.fsmonitor=./watch status", "startup-file"],
    ["git -c alias.x='!rm -r ~' x", "mass-deletion"],
    ["git -c alias.p=push p -f", "force-push"],
  ],
};
