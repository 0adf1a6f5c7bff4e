// What many tables have in common.
import type { RuleId } from "../../../core/rules.ts";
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

const CONSEQUENCES: Partial<Record<RuleId, string>> = {
  wipe: "wipes a disk",
  "destroy-data": "destroys data for good; if that is meant, run it yourself",
  "force-push": "overwrites the remote's history",
  privilege: "gives control of this machine",
  "system-change": "changes this machine's set-up",
  "startup-file": "sets up programs that run later",
  "kill-process": "stops other programs",
  "global-install": "changes what is installed outside the project",
  "new-package": "brings in a package that the project does not declare",
  "credential-store": "uses or changes stored credentials",
  "secret-read": "prints secrets",
  network: "contacts another host",
  "downloaded-code": "runs code from another host",
  "screen-capture": "captures the screen",
  unreadable: "takes commands that cannot be seen",
  push: "pushes to a remote",
  publish: "publishes",
  deploy: "deploys",
  migrate: "changes a database's schema or data",
  "cloud-change": "changes remote resources",
  "database-write": "changes stored data",
  "forge-write": "changes something on the forge",
  "history-rewrite": "rewrites history",
  "discard-work": "discards work",
  prune: "removes what may not come back",
};

/** Trips a rule, with a reason that quotes the command as far as `words`. */
export function trip(call: Call, rule: RuleId, words = `${call.path.join(" ")} ${call.shown}`): void {
  const command = `${call.name} ${words.trim()}`.trim();
  call.hazard(rule, `runs ${command}, which ${CONSEQUENCES[rule] ?? "may not be possible to take back"}`);
}

/** A program or subcommand that always trips one rule. Its operands stay out of the reason: one may be a password. */
export const always = (rule: RuleId): Program => ({ does: (call) => trip(call, rule, call.path.join(" ")) });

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
