// The operator's say over the sandbox, in `~/.vanta/sandbox.json`. A project has no such file.
import { join } from "node:path";
import * as v from "valibot";
import { ConfigFile, parseJsonc } from "../../platform/config.ts";

const words = v.pipe(v.string(), v.nonEmpty());

export const openingSchema = v.strictObject({
  kind: v.picklist(["connect", "socket", "read", "write", "variable", "git"]),
  what: words,
});

const projectSchema = v.strictObject({
  /** Whether hosts' commands are contained. */
  contain: v.optional(v.boolean(), true),
  /** Commands that are not contained, by their first words. */
  outside: v.optional(v.array(words), []),
  allow: v.optional(v.array(openingSchema), []),
});
const schema = v.strictObject({ projects: v.optional(v.record(v.string(), projectSchema), {}) });

export type ProjectSwitches = v.InferOutput<typeof projectSchema>;
export type SwitchesFile = ConfigFile<v.InferOutput<typeof schema>>;

export const switchesFile = (vantaHome: string): SwitchesFile =>
  new ConfigFile(join(vantaHome, "sandbox.json"), (text, path) => parseJsonc(schema, text, path), "operator");

const DEFAULTS: ProjectSwitches = { contain: true, outside: [], allow: [] };

/** A file that has never been good opens nothing. */
export const switchesFor = (file: SwitchesFile, mainRoot: string): ProjectSwitches =>
  file.read().value.projects[mainRoot] ?? DEFAULTS;
