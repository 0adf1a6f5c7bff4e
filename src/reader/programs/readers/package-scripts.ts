// What package.json says: its scripts, its workspaces and the tools that it declares.

import { fieldsOf } from "../../../core/phrase.ts";
import { parentOf } from "../../../core/scope/paths.ts";
import { derive, literal, MARK, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { actOfVerb, guess } from "../guess.ts";
import { isSessionsAddition } from "../installs.ts";
import { once } from "../once.ts";
import { type Manifest, manifestsAbove } from "./manifests.ts";

export interface Package extends Manifest {
  fields: Record<string, unknown>;
}

/** The packages of tools that are named otherwise. */
const PACKAGE_OF = new Map([
  ["tsc", "typescript"],
  ["tsgo", "@typescript/native-preview"],
  ["playwright", "@playwright/test"],
  ["ng", "@angular/cli"],
  ["svelte-kit", "@sveltejs/kit"],
  ["changeset", "@changesets/cli"],
  ["biome", "@biomejs/biome"],
  ["depcruise", "dependency-cruiser"],
]);
const TOOL_OF = new Map([
  ...[...PACKAGE_OF].map(([tool, name]): [string, string] => [name, tool]),
  ["@anthropic-ai/claude-code", "claude"],
  ["opencode-ai", "opencode"],
  ["del-cli", "rimraf"],
  ["firebase-tools", "firebase"],
  ["aws-cdk", "cdk"],
]);

function parseFields(text: string): Package["fields"] {
  try {
    return fieldsOf(JSON.parse(text));
  } catch {
    // The package manager refuses a broken file too, and runs nothing.
    return {};
  }
}

/** One command consults the same package.json several times. */
let lastParsed: Pick<Package, "text" | "fields"> | undefined;

export function toPackage({ path, folder, text }: Manifest): Package {
  if (lastParsed?.text !== text) lastParsed = { text, fields: parseFields(text) };
  return { path, folder, text, fields: lastParsed.fields };
}

export const packagesAbove = (call: Call): Package[] => [...manifestsAbove(call, ["package.json"])].map(toPackage);

/** The members of the workspace that a filter selects. A filter that is more than a name or a path selects all. */
export function workspaces(call: Call, filters: readonly Value[] = []): Package[] {
  const members = packagesAbove(call).flatMap(({ folder, fields }) => {
    const listed = fieldsOf(fields.workspaces).packages ?? fields.workspaces;
    const yaml = call.peek(`${folder}/pnpm-workspace.yaml`) ?? "";
    const globs = Array.isArray(listed) ? listed : [...yaml.matchAll(/^\s*-\s*["']?([^\s"'!#]+)/gm)].map((m) => m[1]);
    return globs
      .flatMap((glob) => call.analysis.disk.matches(folder, `${String(glob).replace("**", "*")}/package.json`))
      .map((path) => toPackage({ path, folder: parentOf(path), text: call.peek(path) ?? "" }));
  });
  const selects = ({ text }: Value, { folder, fields }: Package): boolean =>
    /[*{[!\uFDD0]|\.\.\./.test(text) ||
    [`/${fields.name}`, folder].some((name) => name.endsWith(text.replace(/^(\.\/)?/, "/")));
  return members.filter((member) => filters.length === 0 || filters.some((filter) => selects(filter, member)));
}

export function scriptsOf({ fields }: Package, field = "scripts"): Map<string, string> {
  const entries = Object.entries(fieldsOf(fields[field]));
  return new Map(entries.map(([name, script]) => [name, [fieldsOf(script).command ?? script].flat().join("\n")]));
}

/** Reads a script with the ones that run before and after it. False when there is no such script. */
export function readScript(
  call: Call,
  owner: Package,
  name: string,
  args: readonly Value[] = [],
  field = "scripts",
): boolean {
  if (!Object.hasOwn(fieldsOf(owner.fields[field]), name)) return false;
  const scripts = scriptsOf(owner, field);
  once(call, `${owner.path} ${name}`, () => {
    call.follows(owner.path, owner.text);
    for (const step of [`pre${name}`, name, `post${name}`]) {
      const script = scripts.get(step);
      if (script === undefined) continue;
      const text = step === name && args.length > 0 ? `${script} "$@"` : script;
      call.shell(text, { cwd: owner.folder }, [literal("sh"), ...args]);
    }
  });
  return true;
}

/** A task whose text is not found is the project's own code, and is judged by its name and arguments. */
export function unreadTask(call: Call, name: Value, args: readonly Value[] = []): void {
  const what = call.path.at(-1) === name.text ? call.title : `${call.title} ${show(name)}`;
  call.opaque(what);
  const act = actOfVerb(name.text);
  if (MARK.test(name.text)) call.unreadable(`runs ${what}, a task that is only known at run time`);
  else if (act) call.act(act, `runs ${what}, which may not be possible to take back`);
  else if (call.analysis.downloaded && !call.frame.elsewhere && !call.entry(".")) {
    call.act("execute download", `runs ${what}, which may come from ${call.analysis.downloaded}`);
  }
  for (const arg of args) guess(call, derive(arg, arg.text.replace(/^--?[\w-]+=/, "")));
}

/** `@scope/name@1.2` as its name and its version. */
export function splitVersion(spec: string): [name: string, version?: string] {
  const at = spec.indexOf("@", 1);
  return at < 0 ? [spec] : [spec.slice(0, at), spec.slice(at + 1)];
}

export function toolOf(spec: string): string {
  const [name] = splitVersion(spec);
  return TOOL_OF.get(name) ?? name.replace(/^@([^/]+)\/cli$/, "$1").replace(/^@[^/]+\/|-cli$/g, "");
}

/** What the session has itself written into a manifest is not the project's until a person has accepted it. */
const declares = (call: Call, { path, fields }: Package, names: (string | undefined)[]): boolean =>
  ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"].some((field) =>
    Object.keys(fieldsOf(fields[field])).some((name) => names.includes(name) && !isSessionsAddition(call, path, name)),
  );

export const isDependency = (call: Call, name: string): boolean =>
  packagesAbove(call).some((owner) => declares(call, owner, [name]));

/** Whether a tool is the project's own, so that running it fetches nothing new. Another version of it is new. */
export function isDeclared(call: Call, spec: string): boolean {
  if (splitVersion(spec)[1] !== undefined || MARK.test(spec)) return false;
  if (/^\.{0,2}\//.test(spec) || (spec === "bun" && call.name === "bunx")) return true;
  const isInstalledIn = (folder: string): boolean =>
    !spec.includes("/") && call.entry(`${folder}/node_modules/.bin/${spec}`) !== undefined;
  if (isInstalledIn(call.world.root)) return true;
  const names = [spec, PACKAGE_OF.get(spec)];
  return packagesAbove(call).some(
    (owner) => isInstalledIn(owner.folder) || owner.fields.name === spec || declares(call, owner, names),
  );
}
