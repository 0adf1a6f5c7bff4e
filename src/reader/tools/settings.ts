import { type ParseError, parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { HOST_SETTINGS } from "../../core/scope/protected.ts";
import { isExtensionFile } from "../agents/extensions.ts";
import { type Context, toValue } from "../context.ts";
import type { Value } from "../value.ts";

/** Top-level settings that hold hooks, switch them or the sandbox's wrapper, or move the place that they are read from. */
const ABOUT_HOOKS = /hook|^(plugins?|features|profiles?|projects|security|shell|trusted_?folders)$/i;
const ENVIRONMENT_SWITCH =
  /^(CLAUDE_(CODE_(SIMPLE|SAFE_MODE|SESSION_ATTENDED|ENTRYPOINT|SHELL\w*)|CONFIG_DIR)|VANTA_\w+|NODE_\w+|(BASH_)?ENV|PATH|HOME|SHELL\w*|(DY)?LD_\w+)$/;

function parseSettings(path: string, text: string): unknown {
  if (text.trim() === "") return {};
  try {
    if (path.endsWith(".toml")) return parseToml(text);
    // Only OpenCode reads comments. The other hosts drop a file that is not strict JSON, and its hooks with it.
    if (!/opencode\.jsonc?$/i.test(path)) return JSON.parse(text);
    const errors: ParseError[] = [];
    const settings = parseJsonc(text, errors, { allowTrailingComma: true });
    return errors.length === 0 ? settings : undefined;
  } catch {
    return undefined;
  }
}

/** All that the settings say about hooks, as text to compare; undefined when the host could not load them. */
function hooksIn(path: string, text: string): string | undefined {
  const settings = parseSettings(path, text);
  if (typeof settings !== "object" || settings === null || Array.isArray(settings)) return undefined;
  const environment = Object.entries((settings as { env?: object }).env ?? {});
  const relevant = [
    ...Object.entries(settings).filter(([key]) => ABOUT_HOOKS.test(key)),
    ...environment.filter(([name]) => ENVIRONMENT_SWITCH.test(name)),
  ];
  return JSON.stringify(relevant.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** Writes a file whose new text can be worked out from its old. That matters for what an agent reads later. */
export function writeKnown(
  context: Context,
  path: Value | string,
  edit: (before: string) => string | undefined,
  content?: Value,
): void {
  const target = context.locate(path);
  const name = target.kind === "path" ? target.path : "";
  const isSettings = HOST_SETTINGS.test(name);
  if (!isSettings && !isExtensionFile(name) && !isExtensionFile(`/${toValue(path).text}`)) {
    context.write(path, { content });
    return;
  }
  const before = context.entry(path) ? context.peek(path) : "";
  const text = before === undefined ? undefined : edit(before);
  const hooks = isSettings && text !== undefined ? hooksIn(name, text) : undefined;
  const keepsHooks = hooks !== undefined && hooks === hooksIn(name, before ?? "");
  context.write(path, { how: keepsHooks ? "settings" : undefined, content, text });
}
