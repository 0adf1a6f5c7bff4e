// A tool's own settings, looked at for the servers and targets that they name. They may hold passwords too, so only
// a host or a name ever leaves this way.

import type { Service } from "../../catalog/table.ts";
import { parseAddress } from "../../core/scope/address.ts";
import { withHome } from "../../core/scope/paths.ts";
import { absolute } from "../target.ts";
import type { Call } from "./call.ts";

const MAX_SETTINGS = 1 << 18;

const expressions = new Map<string, RegExp>();

/** What follows the key on each line that sets it, in INI, YAML, TOML, JSON or a `.env` file. `*` is any part of a key. */
export function settingsNamed(text: string, key: string): string[] {
  if (!expressions.has(key)) {
    const name = key.replace(/[^\w*]/g, "\\$&").replaceAll("*", "[\\w@:.-]{0,99}");
    expressions.set(key, new RegExp(`(?:^|[\\s{,])["']?${name}["']?[ \\t]*[=:][ \\t]*(.*)`, "gm"));
  }
  const live = text.replace(/^[ \t]*(?:#|;|\/\/).*/gm, "");
  return [...live.matchAll(expressions.get(key) as RegExp)].map(([, rest = ""]) => rest);
}

/** A file below the home folder (`~/`), or else below `folder`. Undefined when there is none. */
export function settingsText({ world, analysis }: Call, file: string, folder: string): string | undefined {
  const path = absolute(withHome(file, world.home), folder);
  const entry = world.entry(path);
  return entry && world.text(entry === "link" ? analysis.disk.resolve(path) : path, MAX_SETTINGS);
}

function hostAndPort(address: string): string[] {
  const { host, port } = parseAddress(address);
  return host === null ? [] : [port ? `${host}:${port}` : host];
}

/** The servers that the user's settings point a program to. */
function hostsInSettings(
  call: Call,
  { files = [], keys = [], variables = [] }: NonNullable<Service["addresses"]>,
): string[] {
  let settings = "";
  for (const file of files) {
    const text = settingsText(call, file, call.world.root);
    if (text) settings += ` ${keys.flatMap((key) => settingsNamed(text, key)).join(" ")}`;
  }
  for (const variable of variables) settings += ` ${call.env(variable)?.text ?? ""}`;
  return settings.match(/https?:\/\/[^\s"',|]+/g)?.flatMap(hostAndPort) ?? [];
}

export function reachService(call: Call, { name, hosts = [], credentials = [], addresses }: Service): void {
  call.service({ name, hosts: addresses ? hosts.concat(hostsInSettings(call, addresses)) : [...hosts], credentials });
}
