import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Client } from "../../client/client.ts";
import { isBelow } from "../../core/scope/paths.ts";
import { messageOf } from "../../platform/errors.ts";
import type { Settings } from "../../settings/in-force.ts";
import { onceEach } from "../surface.ts";
import type { Tool } from "../tools/tool.ts";
import { patiently, untilAborted } from "../waiting.ts";
import type { PluginCommand, PluginContext, PluginTool } from "./api.ts";
import { Bus } from "./bus.ts";
import { type Found, findPlugin } from "./find.ts";

export interface Command {
  name: string;
  arg?: string;
  desc?: string;
  run: PluginCommand;
}

export interface PluginHost extends Pick<PluginContext, "vantaHome" | "llm"> {
  client: Client;
  /** Names of slash commands that are taken. */
  reserved: string[];
  note(text: string): void;
  warn(text: string): void;
}

function gated(plugin: string, tool: PluginTool): Tool {
  const { name, description = "", parameters = { type: "object", properties: {} } } = tool.schema;
  // The prefix keeps a plugin from posing as a tool that the kernel knows.
  const prefix = `plugin_${plugin.replaceAll("-", "_")}_`;
  if (!/^\w{1,64}$/.test(name) || !name.startsWith(prefix)) {
    throw new Error(`the name of its tool "${name}" must start with ${prefix}, and be at most 64 letters, digits or _`);
  }
  if (typeof tool.describeForSafety !== "function" || typeof tool.execute !== "function") {
    throw new Error(`its tool ${name} needs describeForSafety and execute`);
  }
  return {
    schema: { name, description, parameters },
    plan: (input) => ({
      input,
      phrase: String(tool.describeForSafety(structuredClone(input) as Record<string, unknown>)),
      // The line that names the call holds only the start of its arguments.
      preview: () => JSON.stringify(input, undefined, 2),
      async perform({ root, signal }) {
        const result = await untilAborted(
          () => tool.execute(input as Record<string, unknown>, { root, signal }),
          signal,
        );
        return { ok: result?.ok === true, output: String(result?.output ?? "") };
      },
    }),
  };
}

/** The enabled plugins, and all that they have registered. */
export class Plugins {
  readonly loaded: string[] = [];
  readonly tools: Tool[] = [];
  readonly commands: Command[] = [];
  readonly bus: Bus;
  readonly #host: PluginHost;

  constructor(host: PluginHost) {
    this.#host = host;
    this.bus = new Bus(host.warn);
  }

  async load(): Promise<void> {
    const { plugins } = await this.#host.client.get<Settings>("/api/settings");
    if (plugins.enabled.length > 0) this.#reportStrayErrors();
    for (const name of new Set(plugins.enabled)) {
      try {
        await patiently(async () => this.#register(await findPlugin(this.#host, name, plugins.trustProjectPlugins)));
      } catch (error) {
        this.bus.forget(name);
        this.#host.warn(`plugin ${name} was skipped: ${messageOf(error)}`);
      }
    }
  }

  /** What a plugin throws from a timer, or from a promise that nobody awaits, would otherwise end the session. */
  #reportStrayErrors(): void {
    // An interval throws again and again, and so does a report to a terminal that has gone.
    const warn = onceEach(this.#host.warn);
    process.on("uncaughtException", (error) =>
      warn(`an error was not caught, probably a plugin's: ${messageOf(error)}`),
    );
  }

  /** All or nothing: a plugin that fails half-way leaves nothing registered. */
  async #register({ dir, manifest }: Found): Promise<void> {
    if (manifest instanceof Error) throw manifest;
    const { name, version, main = "index.js", requiresEnv = [] } = manifest;
    const missing = requiresEnv.filter((variable) => !process.env[variable]);
    if (missing.length > 0) throw new Error(`it needs ${missing.join(", ")} in the environment`);
    const entry = realpathSync(resolve(dir, main));
    if (!isBelow(entry, realpathSync(dir))) throw new Error(`its main, ${main}, is outside its folder`);
    const module = await import(pathToFileURL(entry).href);
    const exported = module.register ? module : module.default;
    if (typeof exported?.register !== "function") throw new Error(`${main} exports no register function`);

    const { client, vantaHome, llm, reserved, note } = this.#host;
    const tools: Tool[] = [];
    const commands: Command[] = [];
    await exported.register({
      plugin: { name, version, dir, manifest },
      root: client.root,
      vantaHome,
      llm,
      log: (text) => note(`${name}: ${text}`),
      bus: { on: (event, handler) => this.bus.on(name, event, handler) },
      registerTool: (tool) => {
        const taken = [...this.tools, ...tools].some(({ schema }) => schema.name === tool.schema.name);
        if (taken) throw new Error(`there is already a tool ${tool.schema.name}`);
        tools.push(gated(name, tool as PluginTool));
      },
      registerCommand: (command, run, help) => {
        const taken = [...reserved, ...[...this.commands, ...commands].map((each) => each.name)].includes(command);
        if (taken || !/^[\w-]+$/.test(command)) throw new Error(`"${command}" is taken, or is no name for a command`);
        commands.push({ ...help, name: command, run });
      },
    } satisfies PluginContext);
    this.tools.push(...tools);
    this.commands.push(...commands);
    this.loaded.push(name);
  }
}
