// The operator's changes to the policy. Each is checked first, and gives the words for the log and a way to save it.
import { existsSync, renameSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { describeRule, isSameRule } from "../core/permissions/describe.ts";
import { absolutePath } from "../core/permissions/place.ts";
import type { ApprovalPreference, AutoRule, Rule, Scales } from "../core/permissions/shapes.ts";
import { holdsSecret } from "../core/permissions/suggest.ts";
import { isWithin } from "../core/scope/paths.ts";
import type { Grant } from "../hooks/in-force.ts";
import { type ConfigFile, editJsonc } from "../platform/config.ts";
import { VantaError } from "../platform/errors.ts";
import { realFolder } from "../platform/project.ts";
import { redact } from "../secrets/redact.ts";
import type { PolicyFiles } from "../settings/policy.ts";
import { DEFAULT_SCALES } from "../settings/profile.ts";
import { refuseFaulty } from "../settings/rule-schema.ts";
import { appendRules, removeLine } from "../settings/rules-file.ts";
import { allowsAnyCommand } from "../settings/settings.ts";

export interface PolicyEdit {
  event: string;
  save: () => void;
}

type Edit = [keys: string[], value: unknown];

const edited = <T>(file: ConfigFile<T>, edits: Edit[]): (() => void) =>
  file.prepare((text) => edits.reduce((result, [keys, value]) => editJsonc(result, keys, value), text));

function refuseUseless(rule: Rule | AutoRule): void {
  if (holdsSecret(rule, redact))
    throw new VantaError("invalid", "that rule holds a secret, and rules are kept as plain text");
  refuseFaulty(rule);
}

export function addRules({ rules: file }: PolicyFiles, rules: Rule[]): PolicyEdit {
  rules.forEach(refuseUseless);
  const saved = file.read().value.map(({ rule }) => rule);
  const fresh = rules.filter((rule, at) => ![...saved, ...rules.slice(0, at)].some((other) => isSameRule(other, rule)));
  return {
    event: `added the rule: ${rules.map(describeRule).join("; ")}`,
    save: file.prepare((text) => appendRules(text, fresh)),
  };
}

export function removeRule({ rules: file }: PolicyFiles, which: Rule | number): PolicyEdit {
  const rows = file.read().value;
  const row = typeof which === "number" ? rows[which - 1] : rows.find(({ rule }) => isSameRule(rule, which));
  if (!row) {
    const name = typeof which === "number" ? which : `"${describeRule(which)}"`;
    throw new VantaError("missing", `there is no rule ${name} in ${file.path}`);
  }
  return {
    event: `removed the rule: ${describeRule(row.rule)}`,
    save: file.prepare((text) => removeLine(text, row.line)),
  };
}

export function changeRoots(
  { settings }: PolicyFiles,
  home: string,
  { add, remove }: { add?: string; remove?: string },
): PolicyEdit {
  const absolute = (root: string): string => absolutePath(root, { home, root: "/" });
  const folder = absolute(add ?? remove ?? "");
  const before = settings.read().value.roots ?? [];
  const others = before.filter((root) => absolute(root) !== folder);
  if (add === undefined && others.length === before.length)
    throw new VantaError("missing", `${folder} is not an added root`);
  if (add !== undefined && isWithin(realFolder(home), realFolder(folder))) {
    throw new VantaError("invalid", `${folder} holds the whole home folder; add the folders in which work belongs`);
  }
  return {
    event: `${add === undefined ? "removed" : "added"} the root ${folder}`,
    save: edited(settings, [[["roots"], add === undefined ? others : [...others, folder]]]),
  };
}

export interface AutoModeChange {
  enabled?: boolean;
  softDeny?: boolean;
  /** Null switches it off. */
  preset?: "own-branch" | null;
  add?: AutoRule;
  remove?: number;
  reset?: boolean;
}

export function changeAutoMode(
  { settings }: PolicyFiles,
  { add, remove, reset, ...switches }: AutoModeChange,
): PolicyEdit {
  const { autoMode } = settings.read().value;
  const rules = reset ? [] : (autoMode?.rules ?? []);
  const removed = remove === undefined ? undefined : rules[remove - 1];
  if (remove !== undefined && !removed) throw new VantaError("missing", `there is no auto-mode rule ${remove}`);
  if (add) refuseUseless(add);
  if (add?.action === "allow" && allowsAnyCommand(add)) {
    throw new VantaError("invalid", "auto mode does not allow a whole shell; name a command, a host or a rule id");
  }
  const kept = rules.filter((rule) => rule !== removed && !(add && isSameRule(rule, add)));
  const values = Object.entries({ ...(reset && { softDeny: true, preset: null }), ...switches });
  const edits = values.map(([key, value]): Edit => [["autoMode", key], value ?? undefined]);
  if (add || removed || reset) edits.push([["autoMode", "rules"], add ? [...kept, add] : kept]);
  const words = [
    reset && "reset",
    ...values.map(([key, value]) => `${key} ${value ?? "off"}`),
    removed && `removed ${describeRule(removed)}`,
    add && `added ${describeRule(add)}`,
  ];
  return { event: `auto mode: ${words.filter(Boolean).join("; ")}`, save: edited(settings, edits) };
}

export interface ProfileChange {
  declared?: Partial<Scales>;
  approvalPreferences?: Record<string, ApprovalPreference | null>;
}

/** The file is kept whole, as the reference implementation needs it to be. */
function profileEdits({ profile, signals }: PolicyFiles, { declared, approvalPreferences }: ProfileChange): Edit[] {
  const { value, text = "" } = profile.read();
  const preferences = Object.entries({ ...value.approvalPreferences, ...approvalPreferences });
  signals.refresh();
  const wanted = {
    declared: { ...value.declared, ...declared },
    inferred: signals.infer().inferred,
    approvalPreferences: Object.fromEntries(preferences.filter(([, preference]) => preference !== null)),
  };
  return Object.entries(wanted).flatMap(([key, now]): Edit[] =>
    text !== "" && isDeepStrictEqual(now, value[key as keyof typeof wanted]) ? [] : [[[key], now]],
  );
}

export function changeProfile(files: PolicyFiles, change: ProfileChange): PolicyEdit {
  const words = Object.entries({ ...change.declared, ...change.approvalPreferences });
  return {
    event: `profile: ${words.map(([key, value]) => `${key} ${value ?? "cleared"}`).join("; ")}`,
    save: edited(files.profile, profileEdits(files, change)),
  };
}

/** Brings the profile's file up to date with the signals. Decisions do not wait for this: they read the signals. */
export function writeInferred(files: PolicyFiles): void {
  const edits = profileEdits(files, {});
  if (edits.length > 0 && !files.profile.read().problem) edited(files.profile, edits)();
}

/** The signals are set aside, not deleted. */
export function resetProfile(files: PolicyFiles, only?: "declared" | "inferred"): PolicyEdit {
  const { path } = files.signals;
  const archive = path.replace(/jsonl$/, `${new Date().toISOString().replace(/\W/g, "")}.jsonl`);
  const forgets = only !== "declared" && existsSync(path);
  const defaults: Edit[] = [
    [["declared"], DEFAULT_SCALES],
    [["approvalPreferences"], {}],
  ];
  const saveDefaults = edited(files.profile, only === "inferred" ? [] : defaults);
  return {
    event: `reset the ${only ?? "whole"} profile${forgets ? `; the answers so far are kept in ${archive}` : ""}`,
    save() {
      saveDefaults();
      if (forgets) renameSync(path, archive);
      writeInferred(files);
    },
  };
}

/** Trusts one work tree; with no grant, ends the trust in every work tree of the project. */
export function changeTrust(
  { hooks: { grants } }: PolicyFiles,
  project: string,
  given?: [root: string, Grant],
): PolicyEdit {
  const others = Object.entries(grants.read().value).filter(([, grant]) => given || grant.project !== project);
  const all = Object.fromEntries(given ? [...others, given] : others);
  const { hooks, plugins, programs, rules } = given?.[1] ?? {};
  const files = Object.entries({ ...hooks, ...plugins, ...programs, ...rules });
  const named = files.slice(0, 20).map(([path, hash]) => `${path} (${hash?.slice(0, 12) ?? "missing"})`);
  return {
    event: given
      ? `trusted ${files.length} files in ${given[0]}: ${named.join(", ")}`
      : `ended the trust in ${project}`,
    save: grants.prepare(() => `${JSON.stringify(all, null, 2)}\n`),
  };
}
