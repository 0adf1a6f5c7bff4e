// Where a command will act: a database's host, a cluster's context, a Terraform workspace, a cloud's project.

import { nameOf } from "../../core/scope/paths.ts";
import { isSecretVariable } from "../../core/scope/secrets.ts";
import type { Analysis } from "../analysis.ts";
import { ANY_STORE, type Store } from "../inline/stores.ts";
import { known, literal, unknown, type Value } from "../value.ts";
import type { Call } from "./call.ts";
import { settingsNamed, settingsText } from "./settings-files.ts";

/** Strict, since a password with a `/` or `#` in it would else be taken for a host or a name. */
const DATABASE_URL =
  /^(?:jdbc:)?[\w+]+:\/\/(?:[^?#/]*@)?([\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:,[\w.,:-]+)?(?:\/([\w-]*))?(?:[?;][^@]*)?$/i;
const PLAIN_NAME = /^(?!.*:.*@)[\w.:@/+-]{1,120}$/;
const ENV_FILE = /^\.env(?:$|\.)|\.env$/;
const VARIABLE_IN_CODE = /^(?:env\(\s*["']|process\.env\.|\$\{?)(\w+)/;

/** What earlier commands of an action have switched to, as `kubectl config use-context` does. */
const selections = new WeakMap<Analysis, Map<string, Value>>();

/** As the action sets it, or else as the user had when the agent started. */
function exported(call: Call, name: string): Value | undefined {
  const inherited = call.frame.elsewhere ? undefined : call.analysis.inherited?.[name];
  return call.env(name) ?? (inherited === undefined ? undefined : literal(inherited));
}

const partsOf = (call: Call): Record<string, string[]> => call.chain.findLast(({ target }) => target)?.target ?? {};

/** Tools that look in the same last place share the selection. */
const selectionKey = (call: Call, part: string): string => `${part} ${partsOf(call)[part]?.at(-1)}`;

export function select(call: Call, part: string): void {
  const selected = call.operands.at(-1);
  if (!selected) return;
  const made = selections.get(call.analysis) ?? new Map<string, Value>();
  selections.set(call.analysis, made.set(selectionKey(call, part), selected));
}

const firstWord = (setting: string): string =>
  /^(?:"([^"]*)|'([^']*)|([^\s,}]*))/.exec(setting)?.slice(1).join("") ?? "";

/** A file in the working folder or, failing that, at the root. */
const fileText = (call: Call, file: string): string | undefined =>
  settingsText(call, file, call.frame.cwd) ?? settingsText(call, file, call.world.root);

/** A variable as an application will see it: exported, or else set by the `.env` file that is loaded. */
function dotenvValue(call: Call, name: string): Value | undefined {
  const set = known(exported(call, name));
  if (set !== undefined) return literal(set);
  const loaded = call.analysis.effects.flatMap((effect) =>
    effect.kind === "read" && effect.target.kind === "path" && ENV_FILE.test(nameOf(effect.target.path))
      ? effect.target.path
      : [],
  );
  const given = call.env(name)?.source;
  const key = given === undefined ? name : /^\$\{?(\w+)\}?$/.exec(given)?.[1];
  if (key === undefined) return unknown();
  for (const file of [...loaded.reverse(), ".env", "prisma/.env", ".env.local"]) {
    const setting = settingsNamed(fileText(call, file) ?? "", key).at(-1);
    if (setting) return { ...literal(firstWord(setting)), source: nameOf(file) };
  }
  return call.env(name);
}

/** `psql "$DATABASE_URL"` most likely means the project's. */
export function withDotenv(call: Call, value: Value): Value {
  const name = known(value) === undefined ? /^\$\{?(\w+)\}?$/.exec(value.source ?? "")?.[1] : undefined;
  return (name && value.text.length === 1 && dotenvValue(call, name)) || value;
}

function kubeconfig(call: Call): string {
  const given = call.value("--kubeconfig") ?? exported(call, "KUBECONFIG");
  const files = given ? (known(given)?.split(":") ?? []) : ["~/.kube/config"];
  return files.map((file) => settingsText(call, file, call.frame.cwd) ?? "").join("\n");
}

const firstSetting = (text: string | undefined, key: string): Value | undefined => {
  const [setting] = settingsNamed(text ?? "", key);
  return setting ? literal(firstWord(setting)) : undefined;
};

/** The places that take more than one look. A table names one with `@`. */
export const FINDERS: Record<string, (call: Call) => Value | undefined> = {
  "@kube-context": (call) => firstSetting(kubeconfig(call), "current-context"),
  "@kube-namespace"(call) {
    if (call.has("--all-namespaces")) return undefined;
    const context = known(find(call, "context"));
    const entries = kubeconfig(call).split(/^ *- |^(?=\w)/m);
    const isChosen = (entry: string): boolean =>
      /^\s*context:/m.test(entry) && firstSetting(entry, "name")?.text === context;
    return firstSetting(entries.find(isChosen), "namespace");
  },
  "@gcloud-project"(call) {
    const chosen = known(call.value("--configuration") ?? exported(call, "CLOUDSDK_ACTIVE_CONFIG_NAME"));
    const name = chosen ?? fileText(call, "~/.config/gcloud/active_config")?.trim() ?? "default";
    return firstSetting(fileText(call, `~/.config/gcloud/configurations/config_${nameOf(name)}`), "project");
  },
};

/** `FILE#KEY` is a setting, and `FILE#` the whole file. The file may be an option's value: `--schema#url`. */
function inFile(call: Call, source: string): Value | undefined {
  const [place = "", key = ""] = source.split("#");
  if (place === ".env") return dotenvValue(call, key);
  const file = place[0] === "-" ? call.text(place) : place;
  if (file === undefined) return undefined;
  const isSecret = key ? isSecretVariable(key) : call.analysis.scope.secret(file.replace(/^(?![~/])/, "/"));
  const text = isSecret ? undefined : settingsText(call, file, call.frame.cwd);
  if (!key) return text === undefined ? undefined : literal(text.trim());
  const [setting] = settingsNamed(text ?? "", key);
  const variable = VARIABLE_IN_CODE.exec(setting?.replace(/^["']/, "") ?? "")?.[1];
  if (variable) return dotenvValue(call, variable) ?? unknown();
  return setting ? { ...literal(firstWord(setting)), source: nameOf(file) } : undefined;
}

function find(call: Call, part: string): Value | undefined {
  const selected = selections.get(call.analysis)?.get(selectionKey(call, part));
  for (const source of partsOf(call)[part] ?? []) {
    const isStored = source.includes("#") || source[0] === "@";
    if (isStored && (selected || call.frame.elsewhere)) return selected;
    let found: Value | undefined;
    if (isStored) found = source[0] === "@" ? FINDERS[source]?.(call) : inFile(call, source);
    else if (source[0] === "-") found = call.value(source);
    else found = source[0] === "$" ? exported(call, source.slice(1)) : (selected ?? literal(source));
    if (found) return part === "database" ? withDotenv(call, found) : found;
  }
  return undefined;
}

/** "shop on db.example.com", and the file that says so; undefined for what is not plainly a database's URL. */
export function describeDatabase(url: Value): string | undefined {
  const [, host, name] = DATABASE_URL.exec(url.text) ?? [];
  if (host === undefined) return undefined;
  const isFromFile = url.source !== undefined && known(url) !== undefined && /^[\w.-]+$/.test(url.source);
  return `${name ? `${name} ` : ""}on ${host}${isFromFile ? `, by ${url.source}` : ""}`;
}

function describe(part: string, value: Value): string | undefined {
  const database = part === "database" ? describeDatabase(value) : undefined;
  if (database) return `database ${database}`;
  if (known(value) === undefined) return `${part} only known at run time`;
  return part !== "database" && PLAIN_NAME.test(value.text) ? `${part} ${value.text}` : undefined;
}

/** "context shop-prod, namespace web"; undefined when the table names no target, or none is set. */
export function targetOf(call: Call): string | undefined {
  const parts = Object.keys(partsOf(call)).flatMap((part) => {
    const value = find(call, part);
    return (value && describe(part, value)) ?? [];
  });
  return parts.join(", ") || undefined;
}

/** The database that a command's statements go to, as far as its table's target says. */
export function storeOf(call: Call): Store {
  const target = targetOf(call);
  return target ? { name: `the ${target.replace(/^(?!database)/, "database of ")}` } : ANY_STORE;
}
