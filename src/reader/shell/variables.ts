// Variables that mean something before the action sets them, or whose value is itself run.

import { nameOf } from "../../core/scope/paths.ts";
import type { Context } from "../context.ts";
import { derive, literal, NAME, type Value } from "../value.ts";
import { fails } from "./failures.ts";

const NUMBER_OR_NAME =
  /^(?:[$?!#-]|S?RANDOM|BASHPID|PPID|E?UID|LINENO|SECONDS|EPOCH\w+|PIPESTATUS|pipestatus|HOSTNAME|OSTYPE|OPTIND)$/;
const HOLDS_COMMAND =
  /^(?:(?:GIT_|GH_|MAN|SYSTEMD_|AWS_)?PAGER|(?:GIT_|GIT_SEQUENCE_|GH_|KUBE_|SUDO_)?EDITOR|VISUAL|BROWSER|GIT_(?:SSH|SSH_COMMAND|EXTERNAL_DIFF|PROXY_COMMAND)|(?:GIT|SSH|SUDO)_ASKPASS|PROMPT_COMMAND|LESS(?:OPEN|CLOSE)|RSYNC_RSH|(?:READ)?NULLCMD)$/;

/** The value of a variable that the action has not set. */
export function standardVariable(context: Context, name: string): Value {
  const { world, frame } = context;
  if (name === "PWD") return literal(frame.cwd);
  if (name === "IFS") return literal(" \t\n");
  if (NUMBER_OR_NAME.test(name)) return literal(NAME);
  if (name === "HOME") return literal(frame.elsewhere ? "~" : world.home);
  if (name === "USER" || name === "LOGNAME") return literal(nameOf(world.home) || NAME);
  // On macOS it ends in a slash, as `${TMPDIR}name` expects. On Linux it is often not set at all.
  if (name === "TMPDIR") return literal(fails(context.analysis, frame, "$TMPDIR") ? "" : "/tmp/");
  return context.variable(name);
}

/** Some variables make later programs run what they hold. */
export function judgeAssignment(context: () => Context, name: string, value: Value): void {
  if (value.text === "") return;
  if (HOLDS_COMMAND.test(name)) {
    context().shell({ ...value, text: value.text.replace(/^\|+-?/, "") }, { stdin: null });
  } else if (name === "PATH") {
    // Anyone can put a program into the temp folder.
    const shell = context();
    for (const folder of value.text.split(":", 20)) if (shell.analysis.scope.isTemp(folder)) shell.list(folder);
  } else if (name === "GLOBIGNORE") {
    context().analysis.disk.globsMatchDotFiles = true;
  } else if (name === "BASH_ENV") {
    const startUp = context();
    startUp.shell(startUp.read(value));
  } else if (name === "ZDOTDIR") {
    const startUp = context();
    const file = derive(value, `${value.text}/.zshenv`);
    if (startUp.entry(file)) startUp.shell(startUp.read(file), { shell: "zsh" });
  } else if (/^PS[0-4]$/.test(name) && /\$\(|`/.test(value.text)) {
    context().shell(`: <<${NAME}\n${value.text}\n${NAME}`);
  } else if (/^(?:LD_(?:PRELOAD|AUDIT)|DYLD_INSERT_LIBRARIES|BASH_FUNC_.*)$/.test(name)) {
    context().act("change system", `sets ${name}, which loads other code into programs`);
  }
}
