// Git's settings, stored or given with -c, through the environment or to `git config`, and the aliases among them.
import { type Fact, mapFact } from "../../platform/git/run.ts";
import type { GitSettings } from "../../platform/git/settings.ts";
import type { Call } from "../programs/call.ts";
import { unknownProgram } from "../programs/guess.ts";
import { each, type Program } from "../programs/program.ts";
import { concat, derive, literal, show, unknown, type Value } from "../value.ts";
import { changesRepository, RECORDS, readsRepository, repositoryOf, state, trailOf, workTreeOf } from "./repository.ts";

/** Settings whose value is a command that git runs in the open, where it can be judged like any other. */
const PLAIN_COMMAND = /^(?:core\.(?:pager|editor)|sequence\.editor|pager\..+)$/;
const COMMAND =
  /^(?:core\.(?:sshcommand|fsmonitor|askpass|gitproxy)|diff\.external|interactive\.difffilter|gpg\.(?:.+\.)?program|.+\.(?:textconv|command|cmd|driver|clean|smudge|process|helper|uploadpack|receivepack|packobjectshook))$/;
const REDIRECTING =
  /^(?:core\.(?:hookspath|worktree)|init\.templatedir|include(?:if\..+)?\.path|url\..+insteadof|protocol\..*allow|clean\.requireforce|remote\..+\.(?:mirror|push)|.*[\uFDD0].*)$/;
/** Variables that make git read its settings from other files. */
const OTHER_FILES = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "XDG_CONFIG_HOME", "HOME"];

/** Only the middle of a name, such as the branch in `branch.Fix.remote`, keeps its case. */
export const settingName = (name: string): string => name.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());

/** The settings that this run is given. */
export function givenSettings(call: Call): [name: string, value: Value][] {
  const settings: [string, Value][] = [];
  // A subcommand's own -c means something else.
  const end = call.args.findIndex(({ text }) => text === (call.path[0] ?? call.words[0]));
  for (let index = 0, key = call.env("GIT_CONFIG_KEY_0"); key; key = call.env(`GIT_CONFIG_KEY_${++index}`)) {
    settings.push([settingName(key.text), call.variable(`GIT_CONFIG_VALUE_${index}`)]);
  }
  for (const [at, word] of call.args.slice(0, end).entries()) {
    const isIndirect = word.text.startsWith("--config-env=") || call.args[at - 1]?.text === "--config-env";
    if (call.args[at - 1]?.text !== "-c" && !isIndirect) continue;
    const [, name = "", value = "true"] = /^(?:--config-env=)?([^=]*)(?:=(.*))?$/s.exec(word.text) ?? [];
    settings.push([settingName(name), isIndirect ? call.variable(value) : derive(word, value)]);
  }
  return settings;
}

/** Adds the user's settings from where the host's variables have moved them. */
function withMovedSettings({ analysis, world }: Call, usual: Fact<GitSettings>): Fact<GitSettings> {
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = analysis.inherited ?? {};
  const file = GIT_CONFIG_GLOBAL ?? (XDG_CONFIG_HOME && `${XDG_CONFIG_HOME}/git/config`);
  if (!usual.value || !file || usual.value.files.includes(file) || !world.entry(file)) return usual;
  return mapFact(world.git.settingsOfFile(file), (moved) => {
    const values = new Map(moved.values);
    for (const [name, later] of usual.value.values) values.set(name, [...(values.get(name) ?? []), ...later]);
    return { values, files: [...moved.files, ...usual.value.files] };
  });
}

/** The settings on disk that count where the command runs. */
export function storedSettings(call: Call): Fact<ReadonlyMap<string, readonly string[]>> {
  if (call.frame.elsewhere) return { value: new Map() };
  const { stored } = trailOf(call);
  const repository = repositoryOf(call);
  const read =
    stored.get(repository) ?? withMovedSettings(call, repository?.settings() ?? call.world.git.userSettings());
  stored.set(repository, read);
  const { value, failure } = read;
  if (!value) return { failure };
  const rewritten = value.files.find(
    (file) => call.analysis.written.has(file) && !trailOf(call).settingsFiles.has(file),
  );
  return rewritten
    ? { failure: `the same command first writes ${call.analysis.scope.show(rewritten)}` }
    : { value: value.values };
}

/** The settings with which one git command runs. */
export class Settings {
  /** Why there may be settings that are not known. */
  readonly failure: string | undefined;
  readonly #stored: ReadonlyMap<string, readonly string[]> | undefined;
  readonly #added: [name: string, value: Value][];

  constructor(call: Call) {
    const { value, failure } = storedSettings(call);
    const variable = OTHER_FILES.find((name) => !/^\/dev\/null$/.test(call.env(name)?.text ?? "/dev/null"));
    this.#stored = value;
    this.#added = [...trailOf(call).settings, ...givenSettings(call)];
    this.failure = failure ?? (variable && `${variable} names other files for them`);
  }

  all(name: string): Value[] {
    return [
      ...(this.#stored?.get(name) ?? []).map(literal),
      ...this.#added.flatMap(([each, value]) => (each === name ? value : [])),
    ];
  }

  get(name: string): Value | undefined {
    const value = this.all(name).at(-1);
    return value?.text === "" ? undefined : value;
  }

  /** A value that is only known at run time may be true. */
  isOn(name: string): boolean {
    return !/^(?:false|no|off|0)$/i.test(this.get(name)?.text ?? "false");
  }
}

/** Notes a setting that the command stores, for the commands after it. */
export function expectSetting(call: Call, name: string, value: Value | string): void {
  trailOf(call).settings.push([name, typeof value === "string" ? literal(value) : value]);
}

/** Where commits are signed, git uses the user's key of its own accord. */
export function signs(call: Call): void {
  const settings = storedSettings(call).value;
  const last = (name: string): string | undefined => settings?.get(name)?.at(-1);
  if (last("commit.gpgsign") !== "true" && last("tag.gpgsign") !== "true") return;
  call.service({
    name: "git's signing key",
    hosts: [],
    credentials: [last("gpg.format") === "ssh" ? ".ssh" : ".gnupg"],
  });
}

/** Judges one setting. One that `lasts` is stored, so that what it runs is run later, unseen. */
export function judgeSetting(call: Call, name: string, value: Value, lasts: boolean): void {
  const isAlias = name.startsWith("alias.");
  const isCommand = PLAIN_COMMAND.test(name) || COMMAND.test(name);
  if (isCommand) call.shell(derive(value, value.text.replace(/^!/, "")), { stdin: null });
  if (isAlias && lasts) runAlias(call, value, []);
  if (/^(?:remote\..+\.(?:push)?url|url\..+insteadof)$/.test(name))
    state(call, { git: "remote", how: "change", remote: null });
  const isOff = !lasts && /^(false|)$/.test(value.text) && isCommand;
  const runsLater = lasts && (isCommand || (isAlias && value.text.startsWith("!")));
  if (runsLater || (!isOff && (COMMAND.test(name) || REDIRECTING.test(name)))) {
    call.act("change startup", `sets git's ${show(name)}, which changes what git runs`);
  }
}

/** Git hands its own options on to an alias through the environment, and runs a shell alias at the top of the work tree. */
function runAlias(call: Call, alias: Value, args: readonly Value[]): void {
  const env: Record<string, Value> = {};
  for (const [at, [name, value]] of givenSettings(call).entries()) {
    env[`GIT_CONFIG_KEY_${at}`] = literal(name);
    env[`GIT_CONFIG_VALUE_${at}`] = value;
  }
  for (const folder of call.values("--git-dir")) env.GIT_DIR = folder;
  for (const folder of call.values("--work-tree")) env.GIT_WORK_TREE = folder;
  const isShell = alias.text.startsWith("!");
  const line = isShell ? alias.text.slice(1) : `git ${alias.text}`;
  const cwd = isShell ? (workTreeOf(call) ?? undefined) : undefined;
  call.print(call.shell(derive(alias, `${line} "$@"`), { env, cwd }, [literal("git"), ...args]));
}

/** A subcommand that git does not have: an alias, or a program named git-something. */
export function aliasOrExtension(call: Call): void {
  const [word, ...args] = call.operands;
  if (!word) return;
  const settings = new Settings(call);
  const alias = settings.get(`alias.${word.text.toLowerCase()}`);
  const isElsewhere = workTreeOf(call) === null && !call.frame.elsewhere;
  const doubt = settings.failure ?? (isElsewhere ? "its repository cannot be looked into before it runs" : undefined);
  // A committed script vouches for what is merely unknown, but not for a failure.
  if (doubt)
    call.add({ kind: "unreadable", what: `cannot tell whether git ${show(word)} is an alias, since ${doubt}` });
  if (alias) {
    runAlias(call, alias, args);
    return;
  }
  if (
    settings.isOn("help.autocorrect") &&
    !/^(?:never|show|prompt)$/.test(settings.get("help.autocorrect")?.text ?? "")
  )
    call.unreadable(`runs git ${show(word)}, which git may correct to another subcommand`);
  unknownProgram(call);
}

export const config: Program = {
  options: {
    "-f|--file": "text",
    ...each("text", "--type --default --blob"),
    ...each("flag", "--get --get-all --get-regexp --get-urlmatch"),
    "-l|--list": "flag",
    "-e|--edit": "flag",
  },
  does(call) {
    const operands = /^(get|set|list|unset)$/.test(call.words[0] ?? "") ? call.operands.slice(1) : call.operands;
    const [key, value] = operands;
    const removes =
      call.words[0] === "unset" || call.has("--unset", "--unset-all", "--remove-section", "--rename-section", "-e");
    const file =
      call.value("-f") ??
      (call.has("--global") ? `${call.world.home}/.gitconfig` : call.has("--system") ? "/etc/gitconfig" : undefined);
    if (call.has("--get", "--get-all", "--get-regexp", "--get-urlmatch", "-l") || !(removes || value)) {
      if (call.has("-f") && file) call.read(file);
      else readsRepository(call);
      return;
    }
    const name = settingName(key?.text ?? "");
    const stored = removes ? literal("") : concat(operands.slice(1, 2));
    judgeSetting(call, name, stored, true);
    // Where the command may not run, or another file may hold the same name, the old value may stay.
    const isSure = !call.analysis.isConditional && !file && !removes;
    const replaces = name.startsWith("alias.") && new Settings(call).get(name) !== undefined;
    expectSetting(call, name, replaces && !isSure ? unknown(`git's ${show(name)}`) : stored);
    if (file) {
      const target = call.locate(file);
      // What `git config` writes is known, unlike what the action's other commands may have put there.
      if (target.kind === "path" && !call.analysis.written.has(target.path))
        trailOf(call).settingsFiles.add(target.path);
      call.write(file);
    } else {
      changesRepository(call);
      state(call, RECORDS);
    }
  },
  examples: [
    ["git config user.name Ada", ["git records"]],
    ["git config --global user.name Ada", ["write ~/.gitconfig"]],
    ["git config --get user.name", []],
    ["git -c core.pager=cat log", []],
    ["git -c alias.x='!rm -r ~' x", ["delete -r ~"]],
    ["git -c alias.p=push -c alias.q=p q -f", ["git push force origin refs/heads/main"]],
    ["git config alias.p push; git p", ["git records", "git push advance origin refs/heads/main"]],
  ],
};
