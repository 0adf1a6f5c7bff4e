// npm, pnpm, yarn and bun, and the tools that run their scripts.

import { sharedService } from "../../../catalog/index.ts";
import { concat, derive, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { asksForHelp, isDryRun } from "../conventions.ts";
import { guess } from "../guess.ts";
import { accept, packagesNamed, reportAddedPackages } from "../installs.ts";
import { reachService } from "../settings-files.ts";
import { state } from "../statement.ts";
import { javascript } from "./interpreters.ts";
import {
  isDeclared,
  isDependency,
  type Package,
  packagesAbove,
  readScript,
  scriptsOf,
  splitVersion,
  toolOf,
  unreadTask,
  workspaces,
} from "./package-scripts.ts";

/** As a tool's own work, which leaves the scripts as they were. */
function editManifest(call: Call): void {
  call.opaque(call.title);
  call.write("package.json");
}

const isGlobal = (call: Call): boolean =>
  call.has("-g") || call.text("--location") === "global" || call.path[0] === "global";

/** The packages that a command applies to. */
function selected(call: Call): Package[] {
  if (call.has("-F", "-r")) return workspaces(call, call.values("-F"));
  return packagesAbove(call).slice(0, 1);
}

/** pnpm, yarn and bun run a tool of that name when there is no such script. */
function runScript(call: Call, [name, ...rest]: readonly Value[], owners = selected(call)): void {
  if (!name) return;
  const args = rest[0]?.text === "--" ? rest.slice(1) : rest;
  if (owners.filter((owner) => readScript(call, owner, name.text, args)).length > 0) call.opaque(call.title);
  else if (call.name === "bun" && /\.[cm]?[jt]sx?$|^-$/.test(name.text)) javascript(call);
  else if (call.name === "npm" || name.text.includes(":")) unreadTask(call, name, args);
  else {
    if (!isDeclared(call, name.text)) unreadTask(call, name);
    call.print(call.run([name, ...args], { cwd: owners[0]?.folder }));
  }
}

export function changeGlobalNodePackages(call: Call): void {
  const isVanta = call.words.some((word) => splitVersion(word)[0] === "vanta");
  if (isVanta) call.act("change guard", "removes or replaces Vanta");
  state(call, "change global-packages");
}

function runLifecycle(call: Call, ...names: string[]): void {
  call.opaque(call.title);
  if (call.has("--ignore-scripts")) return;
  for (const owner of selected(call)) for (const name of names) readScript(call, owner, name);
}

/** Whether a subcommand that changes what is installed does so in the project. A global change is stated here. */
function changesProject(call: Call): boolean {
  if (isDryRun(call) || asksForHelp(call)) return false;
  if (isGlobal(call)) changeGlobalNodePackages(call);
  else reportAddedPackages(call, ["package.json"]);
  return !isGlobal(call);
}

export function changeNodePackages(call: Call): void {
  if (changesProject(call)) call.opaque(call.title);
}

export function installNodePackages(call: Call): void {
  if (!changesProject(call)) return;
  const added = call.operands.filter(
    ({ text }) => !/^(\.{0,2}\/|\.$|file:)|@workspace:/.test(text) && !isDependency(call, text),
  );
  if (added.length > 0) {
    const names = packagesNamed(
      call,
      added.map(({ text }) => text),
    );
    call.act("change dependencies", `adds the package ${show(concat(added, ", "))}`, {
      where: names.join(" ") || undefined,
    });
    for (const { path } of selected(call)) accept(call, path, names);
  }
  for (const operand of call.operands) if (!added.includes(operand)) guess(call, operand);
  runLifecycle(call, "preinstall", "install", "postinstall", "prepare");
}

/** Runs a tool that is installed. */
export function runNodeTool(call: Call): void {
  const [tool, ...args] = call.operands;
  if (!tool) return;
  if (/\s/.test(tool.text)) {
    call.print(call.shell(concat(call.operands, " ")));
    return;
  }
  const name = /^\.{0,2}\//.test(tool.text) ? tool : derive(tool, toolOf(tool.text));
  const cwd = call.has("-F") ? selected(call)[0]?.folder : undefined;
  call.print(call.run([name, ...(args[0]?.text === "--" ? args.slice(1) : args)], { cwd }));
}

/** Runs a tool, and first fetches it unless the project has it. */
export function fetchNodeTool(call: Call): void {
  const named = call.has("-p") ? call.values("-p") : call.operands.slice(0, 1);
  const fetched = call.has("--no") ? [] : named.filter(({ text }) => !isDeclared(call, text));
  if (fetched.length > 0) {
    reachService(call, sharedService("npm registry"));
    const what = `fetches and runs ${show(concat(fetched, ", "))}, which the project does not declare`;
    call.act("change dependencies", what, {
      where:
        packagesNamed(
          call,
          fetched.map(({ text }) => text),
        ).join(" ") || undefined,
    });
  }
  runNodeTool(call);
}

/** `npm test` runs the script of its own name. */
export const namedScript = (call: Call): void =>
  runScript(call, [literal(call.subcommands.at(-1) ?? ""), ...call.operands]);

/** Runs the scripts that a task runner's patterns name, such as `build:*`. */
function runMatching(call: Call, owners: Package[], patterns: readonly Value[]): void {
  for (const pattern of patterns) {
    const [start = "", wildcard] = (pattern.text.split(/[ #]/).find((part) => part[0] !== "@") ?? "").split("*");
    const found = owners.flatMap((owner) =>
      [...scriptsOf(owner).keys()]
        .filter((name) => (wildcard === undefined ? name === start : name.startsWith(start)))
        .map((name) => readScript(call, owner, name)),
    );
    if (found.length === 0) unreadTask(call, pattern);
  }
  call.opaque(call.title);
}

/** Runs the package manager again in each member, or here when none is found. */
function runInMembers(call: Call, members: Package[], args: readonly Value[]): void {
  for (const cwd of members.length > 0 ? members.map(({ folder }) => folder) : [undefined])
    call.run([call.name, ...args], { cwd });
}

export function packageScript(call: Call): void {
  runScript(call, call.operands);
}

export function npmInit(call: Call): void {
  if (call.operands.length > 0) state(call, "change dependencies");
  else editManifest(call);
}

export function npmPack(call: Call): void {
  runLifecycle(call, "prepack", "prepare", "postpack");
}

export function npmVersion(call: Call): void {
  if (call.operands.length > 0) runLifecycle(call, "preversion", "version", "postversion");
}

export function npmPkg(call: Call): void {
  if (call.words[0] === "get") call.read("package.json");
  else if (call.words.some((word) => /dependencies\b.*=/i.test(word))) call.write("package.json");
  else editManifest(call);
  // A script that is set here is read now, since the file that it goes into is not known afterwards.
  const scripts = call.operands.filter(({ text }) => /^scripts\b.*=/.test(text));
  for (const script of scripts) call.shell(derive(script, script.text.slice(script.text.indexOf("=") + 1)));
}

export function yarnWorkspace(call: Call): void {
  runInMembers(call, workspaces(call, call.operands.slice(0, 1)), call.operands.slice(1));
}

export function scriptInMembers(call: Call): void {
  runMatching(call, workspaces(call), call.operands.slice(0, 1));
}

export function commandInMembers(call: Call): void {
  runInMembers(call, workspaces(call), call.operands);
}

export function scriptOrInstall(call: Call): void {
  if (call.operands.length > 0) runScript(call, call.operands);
  else if (call.name === "yarn" && !call.has("-v")) call.run(["yarn", "install"]);
}

export function bun(call: Call): void {
  if (call.has("-e")) javascript(call);
  else runScript(call, call.operands);
}

export function matchingScripts(call: Call): void {
  runMatching(call, packagesAbove(call).slice(0, 1), call.operands);
}

export function workspaceTasks(call: Call): void {
  runMatching(call, workspaces(call), [...call.operands.slice(0, call.dashes), ...call.values("-t")]);
}

export function concurrently(call: Call): void {
  for (const command of call.operands)
    call.shell(derive(command, command.text.replace(/^(npm|pnpm|yarn|bun):/, "$1 run ")));
}
