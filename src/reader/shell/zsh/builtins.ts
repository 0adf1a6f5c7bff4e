// The builtins that only zsh has, and those of bash that take other arguments there.
import { ANY, concat, derive, known, literal, show, unknown, type Value } from "../../value.ts";
import { BUILTINS, builtinsOf, declare, read, set } from "../builtins.ts";
import { changeFolder } from "../cd.ts";
import { splitFlags } from "../flags.ts";
import type { Builtin, Invocation } from "../interpreter.ts";
import { optionName, withOption } from "../options.ts";
import { echoed, formatted } from "../printf.ts";
import { type Exits, either } from "../state.ts";

/** Options under which text means something that is not followed. Those of the second kind do so when they are off. */
const NOT_FOLLOWED_ON =
  /^(?:autocd|braceccl|cshjunkie\w+|cshnullglob|globassign|globstarshort|histsubstpattern|ignore(?:close)?braces|ksh(?:arrays|glob|zerosubscript)|magicequalsubst|markdirs|pathdirs|physical|posix\w+|promptsubst|promptvars|pushdtohome|rcquotes|sh(?:fileexpansion|glob|instdin|nullcmd)|stdin)$/;
const NOT_FOLLOWED_OFF = /^(?:glob|braceexpand|multios|shortloops|equals|interactivecomments)$/;
/** These are put back when a function returns, if it says so, and that is not followed. */
const CHANGES_WORDS = /^(?:no)?(?:shwordsplit|globsubst|rcexpandparam|chase\w+)$/;
const HARMLESS_MODULE = /^zsh\/(?:datetime|mathfunc|parameter|pcre|regex|terminfo|zutil)$/;

/** For each builtin that both shells have, the arguments that only zsh knows or that mean something else there. */
const ZSH_ARGUMENTS: Record<string, RegExp> = {
  cd: /^-\w*[qs]|\0/,
  pushd: /^-\w*[qs]|\0/,
  read: /(?:^|\0)-\w*[AkqeEnpz]|\?/,
  set: /^(?!(?:[-+][aeuxv]*(?:o\0(?:allexport|pipefail|errexit|nounset|xtrace))?(?:\0|$))*(?:--|[^-+]|$))/,
  unset: /^-\w*m/,
  alias: /^-\w*[gs]/,
  hash: /=/,
  shift: /\D/,
};
const ZSH_DECLARATION = /(?:^|\0)[-+]\w*[mTLRZ]/;

/** Whether a builtin that both shells have is used in a way that they read differently. */
export function isZshOnly({ name, args }: Invocation): boolean {
  return (ZSH_ARGUMENTS[name] ?? ZSH_DECLARATION).test(args.map(({ text }) => text).join("\0"));
}

const asInBash = (invocation: Invocation, name = invocation.name): Exits | undefined =>
  BUILTINS.get(name)?.({ ...invocation, name });

function notFollowed({ context, name, args, expander }: Invocation): Exits {
  context.unreadable(`uses ${show(concat([literal(name), ...args], " "))}, whose meaning in zsh is not followed`);
  return either([expander.state]);
}

/** As in bash, unless it is given one of these options. */
const refusing =
  (refused: RegExp): Builtin =>
  (invocation) =>
    refused.test(splitFlags(invocation.args)[0]) ? notFollowed(invocation) : asInBash(invocation);

function setOption(invocation: Invocation, word: Value | undefined, turnsOn: boolean): void {
  const { expander } = invocation;
  const option = optionName(word?.text ?? "");
  const isOn = turnsOn !== option.startsWith("no");
  const isFollowed =
    /^[a-z]*$/.test(option) &&
    !(isOn ? NOT_FOLLOWED_ON : NOT_FOLLOWED_OFF).test(option.replace(/^no/, "")) &&
    !(expander.shell.calls.length > 0 && CHANGES_WORDS.test(option));
  if (isFollowed) expander.state = withOption(expander.analysis, expander.state, option, turnsOn);
  else notFollowed(invocation);
}

function setOptions(invocation: Invocation): undefined {
  const { args, name } = invocation;
  if (args.some(({ text }) => /^[-+]/.test(text))) notFollowed(invocation);
  else for (const word of args) setOption(invocation, word, name === "setopt");
}

function setInZsh(invocation: Invocation): Exits | undefined {
  const { args, expander } = invocation;
  const [flags, rest, values] = splitFlags(args, "oA");
  // In zsh, -E, -H, -h and -m only concern messages, a prompt, the history and job control.
  if (/[^-aeuxvoAfCnEHhm]/.test(flags) || args[0]?.text === "+A") return notFollowed(invocation);
  if (values.A) return void expander.assignArray(values.A.text, rest);
  for (const [at, { text }] of args.slice(0, args.length - rest.length).entries())
    if (/^[-+]\w*o$/.test(text)) setOption(invocation, args[at + 1], text[0] === "-");
  return set(invocation);
}

function changeFolderInZsh(invocation: Invocation): Exits {
  const name = invocation.name === "chdir" ? "cd" : invocation.name;
  const args = invocation.args.filter(({ text }) => !/^-[qs]+$/.test(text));
  const [, [from, to]] = splitFlags(args);
  if (!from || !to) return changeFolder({ ...invocation, name, args });
  // `cd old new` replaces a part of the working folder's path.
  const path = known(invocation.expander.lookUp("PWD")[0]);
  const isKnown = path?.includes(from.text) && known(to) !== undefined;
  const folder = isKnown
    ? literal(path?.replace(from.text, () => to.text) ?? "")
    : unknown(`cd ${show(from)} ${show(to)}`);
  return changeFolder({ ...invocation, name, args: [folder] });
}

function declareInZsh(invocation: Invocation): Exits | undefined {
  const { name, args, expander } = invocation;
  const isNumber = name === "integer" || name === "float";
  const [flags, words] = splitFlags(args);
  if (/[mT]/.test(flags)) return notFollowed(invocation);
  declare(isNumber ? { ...invocation, name: "typeset", args: [literal("-i"), ...args] } : invocation);
  if (!/[ALRZ]/.test(flags)) return undefined;
  // Keys and padding are not followed.
  for (const variable of words.map(({ text }) => text.replace(/=.*/s, ""))) {
    expander.assign(variable, [derive(concat(expander.lookUp(variable)), ANY)]);
    expander.shell.fixed.add(variable);
  }
  return undefined;
}

function readInZsh(invocation: Invocation): Exits {
  const [flags, words, values] = splitFlags(invocation.args, "du");
  const names = words
    .filter(({ text }) => !/^[\d.]+$/.test(text))
    .map((word) => literal(word.text.replace(/\?.*/s, "") || "REPLY"));
  if (flags.includes("A")) return read({ ...invocation, args: [literal("-a"), names[0] ?? literal("reply")] });
  if (/[eE]/.test(flags)) invocation.streams.out.push(unknown(undefined, invocation.streams.stdin?.taint));
  const given = Object.entries(values).flatMap(([letter, value]) => [literal(`-${letter}`), value]);
  const isPartial = /[kqpz]/.test(flags) ? [literal("-n"), literal("1")] : [];
  return read({
    ...invocation,
    args: [...(flags.includes("r") ? [literal("-r")] : []), ...given, ...isPartial, ...names],
  });
}

function print(invocation: Invocation): Exits | undefined {
  const { args, context, expander, streams } = invocation;
  const [flags, given, values] = splitFlags(args, "vfuCxX");
  const words = given[0]?.text === "-" ? given.slice(1) : given;
  // `-s` and `-z` leave text for zsh to run later.
  if (/[sSz]/.test(flags)) return notFollowed(invocation);
  if (flags.includes("P")) for (const word of words) expander.evaluatesAsPrompt(word);
  const line = (parts: Value[]): Value => echoed(context, [literal(/[rR]/.test(flags) ? "-E" : "-e"), ...parts]);
  let output = values.f
    ? formatted(context, [values.f, ...words])
    : /[lN]/.test(flags)
      ? concat(words.map((word) => line([word])))
      : line(words);
  if (/[^-rRlNnfvue]/.test(flags)) output = derive(output, ANY);
  if (flags.includes("n") || values.v) output = derive(output, output.text.replace(/\n$/, ""));
  if (values.v) expander.assign(values.v.text, [output]);
  else streams.out.push(output);
  return undefined;
}

export const ZSH_BUILTINS = builtinsOf({
  "cd chdir pushd": changeFolderInZsh,
  "export declare typeset local readonly integer float": declareInZsh,
  "setopt unsetopt": setOptions,
  set: setInZsh,
  read: readInZsh,
  print,
  unset: refusing(/m/),
  alias: refusing(/[gs]/),
  hash: (invocation) => (invocation.args.some(({ text }) => text.includes("=")) ? notFollowed(invocation) : undefined),
  shift: (invocation) =>
    invocation.args.every(({ text }) => !/^-|^[a-z_]\w*$/i.test(text)) ? asInBash(invocation) : notFollowed(invocation),
  unfunction: (invocation) => asInBash({ ...invocation, args: [literal("-f"), ...invocation.args] }, "unset"),
  bye: (invocation) => asInBash(invocation, "exit"),
  "-": ({ args, run }) => run(args),
  functions: (invocation) => (/[cMuU]/.test(splitFlags(invocation.args)[0]) ? notFollowed(invocation) : undefined),
  emulate: (invocation) =>
    invocation.args.every(({ text }) => /^(?:-[LR]+|zsh)$/.test(text)) ? undefined : notFollowed(invocation),
  zmodload: (invocation) =>
    invocation.args.every(({ text }) => text === "-i" || HARMLESS_MODULE.test(text))
      ? undefined
      : notFollowed(invocation),
  autoload: (invocation) =>
    invocation.args.every(({ text }) => /^(?:-[Uz]+|colors|is-at-least)$/.test(text))
      ? undefined
      : notFollowed(invocation),
  // The last four are functions that come with zsh, and that start-up files often load.
  "disable fc sched vared getln pushln zle zcompile zstyle zparseopts zformat zregexparse zpty ztcp zsocket zftp sysopen sysread syswrite zmv zcp zln zargs":
    notFollowed,
});
