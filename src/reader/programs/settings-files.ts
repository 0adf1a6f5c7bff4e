// A tool's own settings, looked at for the servers and targets that they name. They may hold passwords too, so only
// a host or a name ever leaves this way.

import type { Service } from "../../catalog/table.ts";
import { parseAddress } from "../../core/scope/address.ts";
import { absolute, withHome } from "../target.ts";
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

/** States the service, with the servers that the user's settings point the program to. */
export function reachService(call: Call, { name, hosts = [], credentials = [], addresses }: Service): void {
  const { files = [], keys = [], variables = [] } = addresses ?? {};
  const texts = files.flatMap((file) => settingsText(call, file, call.world.root) ?? []);
  const settings = [
    ...texts.flatMap((text) => keys.flatMap((key) => settingsNamed(text, key))),
    ...variables.map((variable) => call.env(variable)?.text ?? ""),
  ];
  const urls = settings.flatMap((setting) => setting.match(/https?:\/\/[^\s"',|]+/g) ?? []);
  call.service({ name, hosts: [...hosts, ...urls.flatMap(hostAndPort)], credentials });
}
