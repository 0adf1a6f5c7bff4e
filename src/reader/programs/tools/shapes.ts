// What many tables have in common.
import type { Act } from "../../../core/effect.ts";
import { concat, derive, literal, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import type { Program } from "../program.ts";

/** Hosts and credential paths are separated by spaces. */
export const service = (name: string, hosts: string, credentials = ""): NonNullable<Program["service"]> => ({
  name,
  hosts: hosts ? hosts.split(" ") : [],
  credentials: credentials ? credentials.split(" ") : [],
});

/** Builds, tests or checks the project with code that is not read. */
export const BUILDS: Program = { opaque: true, operands: "guess" };

/** A wrapper that runs a command among the project's own tools. */
export const EXECS: Program = { operands: "command" };

/** Only prints, whatever its arguments. */
export const REPORTS: Program = { operands: "text" };

const CONSEQUENCES: Partial<Record<Act | "unreadable", string>> = {
  "destroy disk": "wipes a disk",
  "destroy database": "destroys data for good; if that is meant, run it yourself",
  "destroy cloud": "destroys data for good; if that is meant, run it yourself",
  "destroy forge": "destroys data for good; if that is meant, run it yourself",

  "destroy remote-branch": "overwrites the remote's history",
  "use privilege": "gives control of this machine",
  "change system": "changes this machine's set-up",
  "change startup": "sets up programs that run later",
  "change processes": "stops other programs",
  "change global-packages": "changes what is installed outside the project",
  "change dependencies": "brings in a package that the project does not declare",
  "use credentials": "uses or changes stored credentials",
  "use secret": "prints secrets",
  "use network": "contacts another host",
  "execute download": "runs code from another host",
  "use screen": "captures the screen",
  unreadable: "takes commands that cannot be seen",
  "change remote-branch": "pushes to a remote",
  "change registry": "publishes",
  "change deployment": "deploys",
  "change schema": "changes a database's schema or data",
  "change cloud": "changes remote resources",
  "change database": "changes stored data",
  "change forge": "changes something on the forge",
  "change history": "rewrites history",
  "change work": "discards work",
  "change containers": "removes what may not come back",
};

/** Trips a rule, with a reason that quotes the command as far as `words`. */
export function trip(call: Call, rule: Act | "unreadable", words = `${call.path.join(" ")} ${call.shown}`): void {
  const command = `${call.name} ${words.trim()}`.trim();
  call.state(rule, `runs ${command}, which ${CONSEQUENCES[rule] ?? "may not be possible to take back"}`);
}

/** A program or subcommand that always trips one rule. Its operands stay out of the reason: one may be a password. */
export const always = (rule: Act | "unreadable"): Program => ({
  does: (call) => trip(call, rule, call.path.join(" ")),
});

/** After `run`, `exec` or `ssh` the flag may be meant for another program. */
export function isDryRun(call: Call): boolean {
  const last = call.options.findLast(({ names }) => names.some((name) => /^--?(dry-?run|what-if)$/.test(name)));
  return (
    last !== undefined &&
    /^(true|client|server)$/.test(last.value?.text ?? "true") &&
    !call.has("--no-dry-run") &&
    !call.words.some((word) => /^(false|run|exec|ssh)$/.test(word))
  );
}

export const isUrl = (text: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(text);

/** The last part of a path or URL. */
export const lastName = (value: Value): Value =>
  derive(
    value,
    value.text
      .replace(/[?#].*/s, "")
      .split("/")
      .findLast(Boolean) ?? "",
  );

export const inside = (folder: Value | undefined, name: Value): Value =>
  folder ? concat([folder, literal("/"), name]) : name;
