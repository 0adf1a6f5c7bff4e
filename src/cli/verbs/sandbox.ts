import { resolve } from "node:path";
import type { Client } from "../../client/client.ts";
import { asOperator } from "../../commands/operator.ts";
import { asWanted, type Opening } from "../../kernel/containment/openings.ts";
import type { ProjectSwitches } from "../../kernel/containment/switches.ts";
import { realPath } from "../../platform/world.ts";
import { printResult, warn } from "../output.ts";
import { idIn, splitText, usageError } from "../verb.ts";

export const help = `vanta sandbox [--json]                  what the sandbox lets through in this project
vanta sandbox off | on                  whether hosts' commands are contained here
vanta sandbox always ID                 approve a question of the sandbox, for good
vanta sandbox allow connect HOST:PORT
vanta sandbox allow read | write | socket PATH
vanta sandbox allow variable NAME
vanta sandbox allow git history | settings
vanta sandbox outside COMMAND           never contain commands that start with these words
vanta sandbox forget WHAT               take one back, in the words that followed allow or outside

These are kept in ~/.vanta/sandbox.json, for one project each. Nothing in a project can change them.`;

const usage = (): Error =>
  usageError("vanta sandbox [on | off | always ID | allow KIND WHAT | outside COMMAND | forget WHAT]");

function openingIn([kind, what = "", ...more]: string[]): Opening | undefined {
  if (what === "" || more.length > 0) return undefined;
  if (kind === "read" || kind === "write" || kind === "socket") return { kind, what: realPath(resolve(what)) };
  if (kind === "connect" && /^(?:[\w*.-]+|\[[\da-f:]+\])(?::\d{1,5})?$/i.test(what))
    return { kind, what: what.toLowerCase() };
  if (kind === "variable" && /^\w+$/.test(what)) return { kind, what };
  if (kind === "git" && (what === "history" || what === "settings")) return { kind, what };
  return undefined;
}

function send(client: Client, [verb, ...rest]: string[]): Promise<ProjectSwitches & { problem?: string }> {
  const change = (body: object): Promise<ProjectSwitches> => client.post("/api/sandbox", body);
  if (verb === undefined) return client.get("/api/sandbox");
  if ((verb === "on" || verb === "off") && rest.length === 0) return change({ contain: verb === "on" });
  if (verb === "always") return client.post(`/api/sandbox/always/${idIn(rest)}`);
  const opening = openingIn(rest);
  if (verb === "allow" && opening) return change({ allow: opening });
  if (verb === "forget" && opening) return change({ forget: `${opening.kind} ${opening.what}` });
  if ((verb === "outside" || verb === "forget") && rest.length > 0) return change({ [verb]: rest.join(" ") });
  throw usage();
}

/** The words for git's parts do not show the name that `forget` takes. */
const describeOpening = (opening: Opening): string =>
  `  allowed: ${asWanted(opening, (path) => path)}${opening.kind === "git" ? ` (git ${opening.what})` : ""}`;

const describe = ({ contain, allow, outside }: ProjectSwitches): string =>
  [
    contain
      ? "On in this project. `vanta doctor` says which hosts use it."
      : "Off in this project for hosts. `vanta exec` and Vanta's agent still use it.",
    ...allow.map(describeOpening),
    ...outside.map((command) => `  outside: ${command}`),
  ].join("\n");

export function run(args: string[]): Promise<undefined> {
  const { flags, words } = splitText(args, ["--json"]);
  return asOperator(async (client) => {
    const switches = await send(client, words);
    if (switches.problem) warn(switches.problem);
    return printResult(switches, flags.has("--json"), describe);
  });
}
