// Stating what a command does to something other than a local file, in words that name the command and its target.

import type { Act } from "../../core/effect.ts";
import { show } from "../value.ts";
import type { Call } from "./call.ts";
import { followsFlag } from "./conventions.ts";
import { acceptPackages, packagesNamed } from "./installs.ts";
import { targetOf } from "./targets.ts";

export type Statable = Act | "unreadable";

const FOR_GOOD = "destroys data for good; if that is meant, run it yourself";

const CONSEQUENCES: Partial<Record<Statable, string>> = {
  "use privilege": "gives control of this machine",
  "use secret": "prints secrets",
  "use credentials": "uses or changes stored credentials",
  "use browser": "acts on a web page",
  "use screen": "captures the screen",
  "use network": "contacts another host",
  "use unfamiliar-tool": "is not known to only read",
  "execute download": "runs code from another host",
  "change guard": "only the operator may do",
  "change system": "changes this machine's set-up",
  "change startup": "sets up programs that run later",
  "change processes": "stops other programs",
  "change global-packages": "changes what is installed outside the project",
  "change dependencies": "brings in a package that the project does not declare",
  "change containers": "removes what may not come back",
  "change registry": "publishes",
  "change deployment": "deploys",
  "change schema": "changes a database's schema or data",
  "change cloud": "changes remote resources",
  "change database": "changes stored data",
  "change forge": "changes something on the forge",
  "change remote-branch": "pushes to a remote",
  "change history": "rewrites history",
  "change secret": "hands a secret to a service that keeps it",
  "change work": "discards work",
  "destroy disk": "wipes a disk",
  "destroy cloud": FOR_GOOD,
  "destroy database": FOR_GOOD,
  "destroy forge": FOR_GOOD,
  "destroy remote-branch": "overwrites the remote's history",
  unreadable: "takes commands that cannot be seen",
};

/** How many words after the deciding ones a reason quotes, where it is not one. Those after a sign-in may be passwords. */
const NAMES_QUOTED: Partial<Record<Statable, number>> = {
  "use credentials": 0,
  "use secret": 0,
  "change secret": 0,
  "change cloud": 2,
  "change dependencies": 6,
  "change global-packages": 6,
};

/** A person's yes to one of these may cover more calls of the same tool. */
const ABOUT_THE_TOOL = /^use (?:browser|unfamiliar-tool)$/;
const HAPPENS_AT_TARGET = / (?:cloud|deployment|schema|database|containers)$/;
/** A setting, a sign-in or a sentence, any of which may hold a password. */
const NOT_A_NAME = /[=\s]|:.*@/;

/** The subcommands and operands, without the operands that may be an unlisted option's value. */
export const plainWords = (call: Call): string[] => [
  ...call.path,
  ...call.operands
    .slice(0, 12)
    .filter((operand) => !followsFlag(call, call.args.indexOf(operand)))
    .map(({ text }) => text),
];

/** A command's words, and how many of them say what is done. The rest say what it is done to. */
export interface Wording {
  words: string[];
  deciding: number;
}

export const wordingOf = (call: Call): Wording => ({ words: plainWords(call), deciding: call.path.length });

/** The command as a reason quotes it: the words that decided, and the name of what they are about. */
export function quote(call: Call, fact: Statable | undefined, { words, deciding }: Wording): string {
  const more = (fact && NAMES_QUOTED[fact]) ?? 1;
  const names = words.slice(0, deciding + more).filter((word) => !NOT_A_NAME.test(word));
  const flag = names.length === 0 ? call.options.find(({ value }) => !value)?.names.slice(0, 1) : undefined;
  return show([call.name, ...(flag ?? names)].join(" "));
}

/** `says` is a whole clause, "sets the clock". Without it, the reason quotes the command. */
export function state(call: Call, fact: Statable, says?: string, wording = wordingOf(call)): void {
  const target = HAPPENS_AT_TARGET.test(fact) ? targetOf(call) : undefined;
  const at = target ? ` (${target})` : "";
  const consequence = CONSEQUENCES[fact] ?? "may not be possible to take back";
  const what = says
    ? says + at
    : `${call.tool ? "calls" : "runs"} ${quote(call, fact, wording)}${at}, which ${consequence}`;
  if (fact === "unreadable") call.unreadable(what);
  else if (fact === "change dependencies") {
    const names = packagesNamed(call, [...call.path, ...call.words].slice(wording.deciding));
    call.act(fact, what, { where: names.join(" ") || undefined });
    acceptPackages(call, names);
  } else call.act(fact, what, { where: ABOUT_THE_TOOL.test(fact) ? call.tool : target });
}
