import { existsSync } from "node:fs";
import type { Host } from "../hosts/host.ts";
import { HOSTS } from "../hosts/index.ts";
import { formatTime, hostStatuses } from "../hosts/setup/health.ts";
import type { HostStatus } from "../hosts/status.ts";
import { canScreenFailures } from "../kernel/containment/wrapper.ts";
import type { Check } from "../kernel/protocol.ts";
import { findHomes } from "../platform/home.ts";
import { MANAGED_HOME } from "../platform/managed.ts";
import { fileOf, isOnMachine } from "./changes.ts";

function maskingIn({ answers, keepsFailures, streamsOutput }: Host, isContained: boolean): string {
  if (!answers.replace) return "it cannot mask secrets in results, so printing one asks";
  if (streamsOutput)
    return "it masks secrets in results, except while a command is still running outside Vanta's sandbox";
  if (!keepsFailures) return "it masks secrets in results";
  return `it masks secrets in results, except in the error of ${isContained && canScreenFailures ? "an MCP tool" : "a command or an MCP tool"}`;
}

function checkOf({ name, state, lastHeard, remedy, ...status }: HostStatus): Check {
  const heard = lastHeard === null ? "never heard from" : `last heard from ${formatTime(lastHeard)}`;
  const sandbox = status.contained
    ? "; unread code is contained"
    : `; its commands are not contained${name === "cursor" ? "" : " (vanta install tries the sandbox)"}`;
  const isWhole = state === "live" || state === "waiting";
  const detail =
    state === "absent"
      ? status.detail
      : `${status.detail}; ${heard}${isWhole ? `${sandbox}; ${maskingIn(HOSTS[name], status.contained)}` : ""}`;
  if (remedy === undefined) return { name, state: "ok", detail };
  // A managed policy binds only the agents that call the hook.
  const isProblem = state === "broken" || (state === "unguarded" && existsSync(MANAGED_HOME));
  return { name, state: isProblem ? "problem" : "note", detail, remedy };
}

/** One line of `vanta doctor` for each host. It needs no kernel. */
export const checkHosts = (root: string, env: NodeJS.ProcessEnv = process.env): Check[] =>
  hostStatuses(findHomes(env), [root], {
    isOnMachine: (host) => isOnMachine(host, env),
    fileOf: (host) => fileOf(host, env),
  }).map(checkOf);
