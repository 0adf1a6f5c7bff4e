// Compilers, build systems and package managers, other than Node's and Python's package managers.
import { derive, show } from "../../value.ts";
import type { Call } from "../call.ts";
import { asksForHelp } from "../conventions.ts";
import { actOfVerb, guess } from "../guess.ts";
import { state } from "../statement.ts";
import { nearestManifest } from "./manifests.ts";

/** Runs the project's own program, whose arguments count as an unknown program's do. */
export function ownProgram(call: Call): void {
  const verb = call.operands.find(({ text }) => !/[./]/.test(text));
  const act = verb && !asksForHelp(call) && !call.words.includes("--help") ? actOfVerb(verb.text) : undefined;
  if (verb && act)
    call.act(act, `runs the project's program with ${show(verb)}, which may not be possible to take back`);
}

export function goRun(call: Call): void {
  const target = call.words[0] ?? "";
  const module = /^[\w-]+\.[\w.-]+\/[^/@]+/.exec(target)?.[0];
  if (module && (target.includes("@") || !nearestManifest(call, "go.mod")?.text.includes(module)))
    state(call, "change dependencies");
  ownProgram(call);
}

export function cargoWatch(call: Call): void {
  for (const task of call.values("-x")) call.shell(derive(task, `cargo ${task.text}`));
  call.run(call.dashes === undefined ? ["cargo", ...call.operands] : call.operands);
}

export function cargoPlugin(call: Call): void {
  const hasToolchain = call.words[0]?.startsWith("+");
  if (hasToolchain) call.run([call.name, ...call.args.slice(1)]);
  else if (call.operands.length > 0) call.run([`cargo-${call.words[0]}`, ...call.operands]);
}

export function cmake(call: Call): void {
  if (call.has("--install") || call.text("--target") === "install") state(call, "change global-packages");
  if (call.has("-E")) call.run(call.args.slice(1).map((arg) => (arg.text === "remove_directory" ? "rimraf" : arg)));
  else for (const operand of call.operands) guess(call, operand);
  call.opaque(call.title);
}

export function debuggerCommands(call: Call): void {
  for (const order of call.values("-ex")) {
    const command = /^\s*(?:!|(?:platform )?shell )(.+)/s.exec(order.text)?.[1];
    if (command) call.shell(derive(order, command));
  }
}
