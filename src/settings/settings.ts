// `settings.json`, and how the managed, the user's and the project's merge. Only the user's can loosen anything,
// and a project's allow rules once the user has trusted them.
import * as v from "valibot";
import { describeNarrowing, describeRule } from "../core/permissions/describe.ts";
import { absolutePath } from "../core/permissions/place.ts";
import type { AutoRule, Rule, Source, Sourced } from "../core/permissions/shapes.ts";
import { isWithin } from "../core/scope/paths.ts";
import { parseJsonc, type Reading } from "../platform/config.ts";
import { realPath } from "../platform/world.ts";
import type { Settings } from "./in-force.ts";
import { autoRuleSchema, ruleSchema } from "./rule-schema.ts";

const about = <Schema extends v.GenericSchema>(schema: Schema, text: string): v.OptionalSchema<Schema, undefined> =>
  v.optional(v.pipe(schema, v.description(text)) as unknown as Schema);
const amount = v.pipe(v.number(), v.gtValue(0), v.maxValue(1e9));

export const rootSchema = v.pipe(v.string(), v.regex(/^~?\/+[^/]/, "expected a folder that starts with / or ~/"));

export const settingsSchema = v.looseObject({
  $schema: v.optional(v.string()),
  rules: about(v.array(ruleSchema), "Permission rules. A project's allow only once trusted, a managed file's never."),
  roots: about(v.array(rootSchema), "Folders that count as inside every project."),
  autoMode: v.optional(
    v.strictObject({
      enabled: about(v.boolean(), "Use auto mode. In a managed or project file, false forbids it."),
      preset: about(
        v.picklist(["own-branch"]),
        "Also allow pushing other branches than the default one, and working on pull requests.",
      ),
      softDeny: about(v.boolean(), "With false, auto mode asks where it would refuse."),
      rules: about(v.array(autoRuleSchema), "Rules that hold in auto mode only."),
    }),
  ),
  approvals: v.optional(
    v.strictObject({ expireMinutes: about(amount, "How long a request waits, and an approval stays usable.") }),
  ),
  hosts: v.optional(
    v.strictObject({
      ask: about(v.picklist(["prompt", "queue"]), "Ask in the host's own prompt where it can, or always in the queue."),
      answerPrompts: about(v.boolean(), "Answer a host's own prompt for what Vanta allows. Any file can say false."),
      waitSeconds: about(v.pipe(v.number(), v.minValue(0)), "How long a host's call waits in the queue."),
      notify: about(v.boolean(), "Show a desktop notification for a waiting request."),
    }),
  ),
  undo: v.optional(
    v.strictObject({
      maxStoreMegabytes: about(amount, "The size of all undo copies together."),
      maxActionMegabytes: about(amount, "An action that needs a larger copy asks."),
      maxAgeDays: about(amount, "Older copies are deleted."),
      checkpointMegabytes: about(
        amount,
        "The most that a work tree's checkpoint holds; the largest files are left out first.",
      ),
    }),
  ),
  plugins: v.optional(
    v.looseObject({
      enabled: about(v.array(v.string()), "The names of the plugins that may load."),
      trustProjectPlugins: about(v.boolean(), "With false, no project's own plugins load, trusted or not."),
    }),
  ),
  sandbox: v.optional(
    v.strictObject({
      required: about(v.boolean(), "Managed file only: code that Vanta cannot read runs in a sandbox, or not at all."),
      outside: about(v.array(v.pipe(v.string(), v.nonEmpty())), "The commands exempt from that, by their first words."),
    }),
  ),
  export: about(
    v.record(v.pipe(v.string(), v.startsWith("OTEL_", "expected the name of an OTEL_ variable")), v.string()),
    "Managed file only: the OTEL_ variables with which every user's audit events are exported.",
  ),
});

export type SettingsFile = v.InferOutput<typeof settingsSchema>;

export type SettingsLayer = Reading<SettingsFile> & { source: Source };

export const parseSettings = (text: string, path: string): SettingsFile => parseJsonc(settingsSchema, text, path);

export interface Merged {
  settings: Settings;
  rules: Sourced<Rule>[];
  autoRules: Sourced<AutoRule>[];
  /** The project's allow rules, which are not among `rules`: they hold only while their file is trusted. */
  projectAllowRules: Sourced<Rule>[];
  notes: string[];
}

const UNDO = { maxStoreMegabytes: 1024, maxActionMegabytes: 256, maxAgeDays: 14, checkpointMegabytes: 256 };

const rootsIn = ({ roots }: SettingsFile, home: string): string[] | undefined =>
  roots?.map((root) => absolutePath(root, { home, root: "/" }));

function ownSettings(file: SettingsFile, home: string): Settings {
  return {
    approvals: { expireMinutes: 60, unattendedMinutes: file.approvals?.expireMinutes ?? 24 * 60, ...file.approvals },
    hosts: { ask: "prompt", notify: true, answerPrompts: false, ...file.hosts },
    undo: { ...UNDO, ...file.undo },
    plugins: { enabled: file.plugins?.enabled ?? [], trustProjectPlugins: file.plugins?.trustProjectPlugins ?? true },
    roots: rootsIn(file, home) ?? [],
    autoMode: {
      enabled: file.autoMode?.enabled ?? false,
      softDeny: file.autoMode?.softDeny ?? true,
      preset: file.autoMode?.preset,
    },
  };
}

/** Applies what a managed or project file tightens, and returns the keys that it may not set. */
function tighten(settings: Settings, { value: file, path, source }: SettingsLayer): string[] {
  const { approvals, autoMode, plugins, hosts } = settings;
  const isManaged = source === "managed";
  const minutes = file.approvals?.expireMinutes ?? Number.POSITIVE_INFINITY;
  approvals.expireMinutes = Math.min(approvals.expireMinutes, minutes);
  approvals.unattendedMinutes = Math.min(approvals.unattendedMinutes, minutes);
  if (file.autoMode?.enabled === false) autoMode.forbiddenBy ??= path;
  // A file that forbids auto mode wants a person to be asked.
  if (file.autoMode?.enabled === false || file.hosts?.answerPrompts === false) hosts.answerPrompts = false;
  if (file.autoMode?.softDeny) autoMode.softDeny = true;
  if (file.plugins?.trustProjectPlugins === false) plugins.trustProjectPlugins = false;
  if (isManaged && file.hosts?.ask === "queue") hosts.ask = "queue";
  if (isManaged && file.sandbox?.required) settings.sandbox = { requiredBy: path, outside: file.sandbox.outside ?? [] };
  return Object.entries({
    "autoMode.enabled": file.autoMode?.enabled && !autoMode.enabled,
    "autoMode.preset": file.autoMode?.preset && file.autoMode.preset !== autoMode.preset,
    "autoMode.softDeny": file.autoMode?.softDeny === false,
    "plugins.trustProjectPlugins": file.plugins?.trustProjectPlugins && !plugins.trustProjectPlugins,
    "plugins.enabled": !isManaged && file.plugins?.enabled,
    roots: !isManaged && file.roots,
    hosts: !isManaged && Object.keys(file.hosts ?? {}).some((key) => key !== "answerPrompts"),
    "hosts.answerPrompts": file.hosts?.answerPrompts && !hosts.answerPrompts,
    "hosts.waitSeconds": isManaged && file.hosts?.waitSeconds !== undefined,
    "hosts.notify": isManaged && file.hosts?.notify !== undefined,
    undo: file.undo,
  }).flatMap(([key, isIgnored]) => (isIgnored ? key : []));
}

/** Keeps the user's roots and plugins within what a managed file permits, and returns those that it took out. */
function limit(settings: Settings, file: SettingsFile, home: string): string[] {
  const { roots, plugins } = settings;
  const folders = rootsIn(file, home)?.map(realPath) ?? ["/"];
  const outside = roots.filter((root) => !folders.some((folder) => isWithin(realPath(root), folder)));
  const unlisted = plugins.enabled.filter((name) => file.plugins?.enabled?.includes(name) === false);
  settings.roots = roots.filter((root) => !outside.includes(root));
  plugins.enabled = plugins.enabled.filter((name) => !unlisted.includes(name));
  return [...outside.map((root) => `your root ${root}`), ...unlisted.map((name) => `your plugin ${name}`)];
}

/** In auto mode, such a rule would let any command through without a person ever having chosen that. */
export const allowsAnyCommand = (rule: AutoRule): boolean =>
  describeNarrowing(rule) === "" && /^(?:shell_cmd|run_code|plain_words|.*\*)$/.test(rule.tool ?? "*");

export function mergeSettings(layers: SettingsLayer[], home: string): Merged {
  const settings = ownSettings(layers.find(({ source }) => source === "user")?.value ?? {}, home);
  const merged: Merged = { settings, rules: [], autoRules: [], projectAllowRules: [], notes: [] };
  for (const layer of layers) {
    const { value: file, path: origin, source } = layer;
    const isOwn = source === "user";
    const ignore = (what: string, why = "this file can only tighten"): void =>
      void merged.notes.push(`${origin}: ${what} is ignored: ${why}`);
    for (const key of Object.keys(file)) if (!(key in settingsSchema.entries)) ignore(key, "it is not a setting");
    if (!isOwn) for (const key of tighten(settings, layer)) ignore(key);
    if (source === "managed") {
      for (const what of limit(settings, file, home)) ignore(what, "this file does not permit it");
    } else {
      for (const key of ["sandbox", "export"]) if (file[key]) ignore(key, "only the managed file can set it");
    }
    for (const rule of file.rules ?? []) {
      if (rule.action !== "allow" || isOwn) merged.rules.push({ ...rule, source, origin });
      else if (source === "project") merged.projectAllowRules.push({ ...rule, source, origin });
      else ignore(describeRule(rule));
    }
    for (const [index, rule] of (file.autoMode?.rules ?? []).entries()) {
      if (rule.action === "allow" && !isOwn) ignore(describeRule(rule));
      else if (rule.action === "allow" && allowsAnyCommand(rule)) ignore(describeRule(rule), "it allows any command");
      else merged.autoRules.push({ ...rule, source, origin, number: isOwn ? index + 1 : undefined });
    }
  }
  return merged;
}

/** The mode of a request that names none, as far as what is allowed goes. */
export const modeOf = ({ autoMode }: Settings): "default" | "auto" =>
  autoMode.enabled && !autoMode.forbiddenBy ? "auto" : "default";
