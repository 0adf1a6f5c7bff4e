// Everything that decides for one work tree, read from its files. Reading writes nothing and needs no kernel.
import { join } from "node:path";
import type { AddedTables } from "../catalog/table.ts";
import { PRESETS } from "../core/permissions/auto-mode.ts";
import { describeRule } from "../core/permissions/describe.ts";
import { faultOf } from "../core/permissions/faults.ts";
import { holdsIn, type OperatorPolicy, type PolicyScope } from "../core/permissions/operator-policy.ts";
import type { Anchors } from "../core/permissions/place.ts";
import { RuleSet } from "../core/permissions/rule-set.ts";
import type { AutoRule, Rule, Source, Sourced } from "../core/permissions/shapes.ts";
import { HookFiles, type HooksInForce } from "../hooks/in-force.ts";
import { Latest } from "../hooks/latest.ts";
import { projectRules } from "../hooks/project-rules.ts";
import type { RuleFile } from "../hooks/shapes.ts";
import { ConfigFile, isUnknown, type Reading } from "../platform/config.ts";
import type { Homes } from "../platform/home.ts";
import { MANAGED_HOME } from "../platform/managed.ts";
import { mainRootOf } from "../platform/project.ts";
import { RecentMap } from "../platform/recent.ts";
import { localWorld, realPath, type World } from "../platform/world.ts";
import { addedTables } from "../reader/programs/added/load.ts";
import { parseCommand } from "../reader/programs/dispatch.ts";
import type { Settings } from "./in-force.ts";
import { type Profile, parseProfile } from "./profile.ts";
import { parseRules, type Row } from "./rules-file.ts";
import { type Merged, mergeSettings, parseSettings, type SettingsFile } from "./settings.ts";
import { Signals } from "./signals.ts";

const MANAGED_SETTINGS = join(MANAGED_HOME, "settings.json");

export interface Policy extends OperatorPolicy {
  settings: Settings;
  autoRules: Sourced<AutoRule>[];
  profile: Profile;
  signals: Signals;
  hooks: HooksInForce;
  /** The project's files that have allow rules, trusted or not. */
  ruleFiles: RuleFile[];
  /** The files that all this was read from. */
  readings: Reading<unknown>[];
  problems: string[];
  notes: string[];
}

function setsOf<R extends Rule | AutoRule>(
  rules: Sourced<R>[],
  scope: PolicyScope,
  ignoresCase: boolean,
): (action: R["action"], source?: Source) => RuleSet<R> {
  const held = rules.filter((rule) => holdsIn(rule, scope));
  return (action, source) =>
    new RuleSet(
      held.filter((rule) => rule.action === action && rule.source === (source ?? rule.source)),
      scope,
      ignoresCase,
    );
}

function compileRules(rules: Sourced<Rule>[], scope: PolicyScope): Pick<Policy, "rules" | "ruleSets"> {
  const set = setsOf(rules, scope, false);
  return { rules, ruleSets: { allow: set("allow"), ask: set("ask"), deny: set("deny"), ownAsk: set("ask", "user") } };
}

function compileAutoRules(custom: Sourced<AutoRule>[], scope: PolicyScope): Pick<Policy, "autoRules" | "autoSets"> {
  const autoRules = [...custom, ...PRESETS];
  const set = setsOf(autoRules, scope, true);
  const allowing = { allow: set("allow", "user"), preset: set("allow", "built-in") };
  return {
    autoRules,
    autoSets: { ...allowing, ask: set("ask"), ownAsk: set("ask", "user"), soft_deny: set("soft_deny") },
  };
}

/** A rule's words are read by the same tables as an action's. */
const anchorsIn = ({ root, home, foldsCase }: World, tables: AddedTables): Anchors => ({
  root,
  home,
  foldsCase,
  realPath,
  parse: (argv) => parseCommand(argv, tables),
});

const savedRules = ({ path, value: rows }: Reading<Row[]>): Sourced<Rule>[] =>
  rows.map(({ rule, line }, at) => ({ ...rule, source: "user", origin: `${path}:${line}`, number: at + 1 }));

/** A faulty rule that allows does no harm. One that restricts leaves open what was meant to be stopped. */
function faultsOf(rules: Sourced<Rule | AutoRule>[]): { allowing: string[]; restricting: string[] } {
  const faults = { allowing: [] as string[], restricting: [] as string[] };
  for (const rule of rules) {
    const fault = faultOf(rule);
    if (fault) faults[rule.action === "allow" ? "allowing" : "restricting"].push(describeFault(rule, fault));
  }
  return faults;
}

export const describeFault = (rule: Sourced<Rule | AutoRule>, fault: string): string =>
  `${rule.origin}: the rule (${describeRule(rule)}) would never act: ${fault}`;

const MAX_TREES = 500;

interface Tree {
  layers: { source: Source; file: ConfigFile<SettingsFile> }[];
  merged: Latest<Merged & { layers: Reading<SettingsFile>[] }>;
  policy: Latest<Policy>;
  world?: World;
}

/** The policy's files. Kept for a while, it reads each again only when it changes, and remembers its last good version. */
export class PolicyFiles {
  readonly managed: ConfigFile<SettingsFile>;
  readonly settings: ConfigFile<SettingsFile>;
  readonly rules: ConfigFile<Row[]>;
  readonly profile: ConfigFile<Profile>;
  readonly signals: Signals;
  readonly hooks: HookFiles;
  readonly homes: Homes;
  /** The managed and the user's settings alone. */
  readonly #operators: Tree;
  readonly #trees = new RecentMap<string, Tree>(MAX_TREES);

  constructor({ home, vantaHome }: Homes, managedPath = MANAGED_SETTINGS) {
    this.homes = { home: realPath(home), vantaHome: realPath(vantaHome) };
    this.managed = new ConfigFile(managedPath, parseSettings, "operator");
    this.settings = new ConfigFile(join(vantaHome, "settings.json"), parseSettings, "operator");
    this.rules = new ConfigFile(join(vantaHome, "permissions.tsv"), parseRules, "operator");
    this.profile = new ConfigFile(join(vantaHome, "operator-profile.json"), parseProfile, "operator");
    this.signals = new Signals(join(vantaHome, "preferences.jsonl"));
    this.hooks = new HookFiles(this.homes.vantaHome);
    this.#operators = this.#treeWith([]);
  }

  /** The added roots, on which no project's file has a say. */
  roots(): string[] {
    return this.settings.read().value.roots?.length ? this.#merged(this.#operators).settings.roots : [];
  }

  settingsOf(root: string, project: string): Settings {
    return this.#merged(this.#tree(root, project)).settings;
  }

  policyOf(root: string, project: string): Policy {
    const tree = this.#tree(root, project);
    const merged = this.#merged(tree);
    const [rows, profile, hooks] = [this.rules.read(), this.profile.read(), this.hooks.inForce(root, project)];
    const { signals } = this;
    signals.refresh();
    tree.world ??= localWorld({ root, ...this.homes });
    const { world } = tree;
    const tables = addedTables(world);
    return tree.policy.of([merged, rows, profile, hooks, tables, signals.problem], () => {
      const scope = { ...anchorsIn(world, tables), project };
      const readings = [...merged.layers, rows, profile, ...hooks.readings];
      const shared = projectRules(merged.projectAllowRules, merged.layers, this.hooks.grants.read().value, scope);
      const rules = [...merged.rules, ...savedRules(rows), ...shared.trusted];
      const faults = faultsOf([...rules, ...merged.autoRules].filter((rule) => holdsIn(rule, scope)));
      const problems = [
        ...readings.map(({ problem }) => problem),
        ...faults.restricting,
        signals.problem,
        tables.problem,
        hooks.halted,
      ];
      const stale = readings.find((reading) => reading.problem && !isUnknown(reading));
      const notices = [stale && `${stale.problem}; its last good version stays in force`, hooks.notice, tables.notice];
      return {
        scope,
        settings: merged.settings,
        ...compileRules(rules, scope),
        ...compileAutoRules(merged.autoRules, scope),
        profile: profile.value,
        signals,
        hooks,
        ruleFiles: shared.files,
        readings,
        problems: problems.filter((problem) => problem !== undefined),
        notes: [
          ...merged.notes,
          ...shared.notes,
          ...faults.allowing,
          ...hooks.notes,
          ...(tables.notice ? [tables.notice] : []),
        ],
        halted:
          readings.find(isUnknown)?.problem ??
          faults.restricting[0] ??
          tables.problem ??
          signals.problem ??
          hooks.halted,
        notice: notices.filter(Boolean).join("; ") || undefined,
      };
    });
  }

  #merged({ layers, merged }: Tree): Merged & { layers: Reading<SettingsFile>[] } {
    const readings = layers.map(({ file }) => file.read());
    return merged.of(readings, () => {
      const sourced = readings.map((reading, at) => ({ ...reading, source: layers[at]?.source ?? "project" }));
      return { ...mergeSettings(sourced, this.homes.home), layers: readings };
    });
  }

  #tree(root: string, project: string): Tree {
    const key = `${root}\0${project}`;
    const known = this.#trees.get(key);
    if (known) return known;
    const folders = [...new Set([project, root])].map((tree) => join(tree, ".vanta"));
    const own = folders
      // In the home folder, `.vanta` is the operator's and not a project's.
      .filter((folder) => folder !== this.homes.vantaHome)
      .flatMap((folder) => [join(folder, "settings.json"), join(folder, "settings.local.json")])
      .map((path) => ({ source: "project" as const, file: new ConfigFile(path, parseSettings, "project") }));
    const tree = this.#treeWith(own);
    this.#trees.set(key, tree);
    return tree;
  }

  #treeWith(own: Tree["layers"]): Tree {
    return {
      layers: [{ source: "managed", file: this.managed }, { source: "user", file: this.settings }, ...own],
      merged: new Latest(),
      policy: new Latest(),
    };
  }
}

export const loadPolicy = (homes: Homes, root: string): Policy =>
  new PolicyFiles(homes).policyOf(root, mainRootOf(root));

/** Only the settings, which takes less reading than the whole policy. */
export const loadSettings = (homes: Homes, root: string): Settings =>
  new PolicyFiles(homes).settingsOf(root, mainRootOf(root));
