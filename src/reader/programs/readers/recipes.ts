// Task runners, which are judged by the recipes that they run.
import type { Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";
import { once } from "../once.ts";
import { state } from "../statement.ts";
import { type Manifest, nearestManifest } from "./manifests.ts";
import { unreadTask } from "./package-scripts.ts";
import {
  type RecipeParser,
  type Recipes,
  type RecipeVariables,
  readJustfile,
  readMakefile,
  readMiseTasks,
  readTaskfile,
} from "./recipe-files.ts";

function runRecipes(call: Call, manifest: Manifest | undefined, read: RecipeParser, words: readonly Value[]): void {
  const isSetting = ({ text }: Value): boolean => /^[\w.-]+=/.test(text);
  const given: RecipeVariables = new Map(
    words.filter(isSetting).map(({ text }) => text.split(/=(.*)/s, 2) as [string, string]),
  );
  const recipes: Recipes = manifest
    ? read(manifest.text.replaceAll("\r\n", "\n"), given, call, manifest.folder)
    : new Map();
  const done = new Set<string>();
  const run = (name: string): void => {
    const recipe = recipes.get(name);
    if (!manifest || !recipe || done.has(name)) return;
    done.add(name);
    once(call, `${manifest.path} ${name}`, () => {
      call.follows(manifest.path, manifest.text);
      for (const needed of recipe.needs) run(needed);
      const cwd = /^[\w./-]+$/.test(recipe.folder ?? "") ? `${manifest.folder}/${recipe.folder}` : manifest.folder;
      for (const script of recipe.scripts) if (script.trim()) call.shell(script, { cwd, stdin: null });
    });
  };
  const targets = words.filter((word) => !isSetting(word) && !/^\d+$/.test(word.text));
  run("");
  if (targets.length === 0) run(recipes.has("default") ? "default" : (recipes.keys().next().value ?? ""));
  for (const [at, target] of targets.entries()) {
    if (recipes.has(target.text)) run(target.text);
    else if (at === 0 || call.name.endsWith("make")) unreadTask(call, target);
    else guess(call, target);
  }
  for (const setting of words.filter(isSetting)) guess(call, setting);
  call.opaque(call.title);
}

function runFromFile(call: Call, read: RecipeParser, files: string[]): void {
  const file = call.value("--file");
  const text = file && call.script(file, "recipe");
  const [place, here] = [file && call.locate(file), call.locate(".")];
  const named =
    text && here.kind === "path"
      ? { path: place?.kind === "path" ? place.path : "-", folder: here.path, text }
      : undefined;
  runRecipes(call, file ? named : nearestManifest(call, ...files), read, call.operands);
}

export const make = (call: Call): void => runFromFile(call, readMakefile, ["GNUmakefile", "makefile", "Makefile"]);

export const just = (call: Call): void => runFromFile(call, readJustfile, ["justfile", "Justfile", ".justfile"]);

export const taskfile = (call: Call): void =>
  runFromFile(call, readTaskfile, ["Taskfile.yml", "Taskfile.yaml", "taskfile.yml"]);

export function miseTask(call: Call): void {
  const [name] = call.operands;
  if (!name && call.path.length === 0) return;
  const path = name?.text.replaceAll(":", "/");
  const file = ["mise-tasks", ".mise-tasks", ".mise/tasks"]
    .map((folder) => `${folder}/${path}`)
    .find((task) => call.entry(task) === "file");
  if (file) call.run([`./${file}`, ...call.operands.slice(1)]);
  else runRecipes(call, nearestManifest(call, "mise.toml", ".mise.toml"), readMiseTasks, call.operands);
}

export function miseExec(call: Call): void {
  if (call.dashes !== 0 && call.operands.length > 0) state(call, "change dependencies");
  call.print(call.run(call.operands.slice(call.dashes ?? Infinity)));
}
