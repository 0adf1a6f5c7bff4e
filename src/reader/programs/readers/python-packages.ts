// Python's package managers and the tools that run its environments.
import { posix } from "node:path";
import { parentOf } from "../../../core/scope/paths.ts";
import { ANY, concat, derive, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { isDryRun } from "../conventions.ts";
import { declaredPackages, pythonName, scriptPackages } from "../declared-packages.ts";
import { guess } from "../guess.ts";
import { accept, isSessionsAddition, packagesNamed, reportAddedPackages, reportAddedTo } from "../installs.ts";
import { once } from "../once.ts";
import { state } from "../statement.ts";
import { type Manifest, manifestsAbove } from "./manifests.ts";

/** Whether the project's manifests name a package, so that installing or running it brings nothing new. */
function isDeclared(call: Call, { text }: Value): boolean {
  if (!/^[a-z][\w.-]*$/i.test(text)) return false;
  const name = pythonName(text);
  const declares = ({ path, text }: Manifest): boolean =>
    declaredPackages(path, text).includes(name) && !isSessionsAddition(call, path, name);
  return ["pyproject.toml", "requirements.txt", "requirements-dev.txt"].some((file) =>
    [...manifestsAbove(call, [file])].some(declares),
  );
}

function reportNew(call: Call, packages: readonly Value[], verb: string): void {
  const isLocal = ({ text }: Value): boolean => /^(\.|\/|[\w-]+\/)|\.whl$/.test(text) && !text.includes("://");
  const added = packages.filter((name) => !isLocal(name) && !isDeclared(call, name));
  if (added.length > 0) {
    const names = packagesNamed(
      call,
      added.map(({ text }) => declaredPackages("requirements.txt", text)[0] ?? ANY),
    );
    const what = `${verb} ${show(concat(added, ", "))}, which the project does not declare`;
    call.act("change dependencies", what, { where: names.join(" ") || undefined });
    if (call.subcommands.at(-1) === "add")
      for (const { path } of manifestsAbove(call, ["pyproject.toml"])) accept(call, path, names);
  }
  if (packages.some(isLocal)) reportAddedPackages(call, ["pyproject.toml"]);
  for (const folder of packages.filter(isLocal)) guess(call, derive(folder, folder.text.replace(/\[.*/s, "")));
}

/** What a script declares for itself is fetched when it runs. Those that it is committed with are the project's own. */
function reportScriptPackages(call: Call, script: Value): void {
  const declared = scriptPackages((script.text === "-" ? call.stdin?.text : call.peek(script)) ?? "");
  if (declared.length === 0) return;
  const target = call.locate(script);
  const path = target.kind === "path" ? target.path : undefined;
  const own = scriptPackages((path && call.world.git.repositoryOf(path)?.committedText(path).value) ?? "");
  reportNew(call, declared.filter((name) => !own.includes(name)).map(literal), "fetches");
}

export function runInEnvironment(call: Call): void {
  const [first] = call.operands;
  reportNew(call, call.values("--with"), "fetches");
  if (!first) return;
  const isScript = /\.py$|^-$/.test(first.text) || call.has("--script");
  if (isScript) reportScriptPackages(call, first);
  const prefix = call.has("-m") ? ["python", "-m"] : isScript ? ["python"] : [];
  if (first.text.includes("://")) state(call, "execute download");
  else call.print(call.run([...prefix, ...call.operands]));
}

/** A list of requirements, and the lists that it includes. */
function readRequirements(call: Call, list: Value): void {
  if (list.text.includes("://")) call.connect(list);
  const target = call.locate(list);
  if (target.kind !== "path") return;
  once(call, `requirements ${target.path}`, () => {
    reportAddedTo(call, target.path);
    for (const [, included = ""] of (call.peek(list) ?? "").matchAll(/^(?:-r|--requirement)[ =]*(\S+)/gm))
      readRequirements(call, derive(list, posix.resolve(parentOf(target.path), included)));
  });
}

export function syncRequirements(call: Call): void {
  for (const list of call.operands.length > 0 ? call.operands : [literal("requirements.txt")])
    readRequirements(call, list);
}

export function installPythonPackages(call: Call): void {
  if (isDryRun(call)) return;
  if (call.has("--user")) state(call, "change global-packages");
  for (const list of call.values("-r")) readRequirements(call, list);
  const packages = [...call.operands, ...call.values("-e")].filter(
    ({ text }) => !/^(pip|setuptools|wheel)$/.test(text),
  );
  reportNew(call, packages, "installs");
}

/** Outside a virtual environment of the project's, what is removed is the machine's. */
export function uninstallPythonPackages(call: Call): void {
  if (call.has("--user") || !(call.entry(".venv") ?? call.entry("venv"))) state(call, "change global-packages");
  call.opaque(call.title);
}

export function fetchPythonTool(call: Call): void {
  const [tool, ...args] = call.operands;
  if (!tool) return;
  reportNew(call, [call.value("--from") ?? tool, ...call.values("--with")], "fetches and runs");
  call.print(call.run([derive(tool, tool.text.replace(/[@=].*/s, "")), ...args]));
}
