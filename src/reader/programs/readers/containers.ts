// Containers on this machine and in a cluster.
import { derive, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { followsFlag, isDryRun } from "../conventions.ts";
import { parseArguments } from "../options.ts";
import { state } from "../statement.ts";
import { nearestManifest } from "./manifests.ts";
import { inside, lastName } from "./places.ts";

/** The folders of this machine that a container is given. A plain name is a volume of the engine's own. */
function mountsOf(call: Call): Value[] {
  const sources = (option: string, pattern: RegExp): Value[] =>
    call.values(option).map((mount) => derive(mount, pattern.exec(mount.text)?.[1] ?? ""));
  const all = [...sources("-v", /^([^:]*):/), ...sources("--mount", /(?:^|,)(?:source|src)=([^,]*)/)];
  return all.filter(({ text }) => /^[./~\uFDD0]/.test(text));
}

/** `NAME=value` words as an environment. A bare `NAME` passes this process's own value on. */
function environmentOf(call: Call, words: readonly Value[]): Record<string, Value> {
  return Object.fromEntries(
    words.map((word) => {
      const [, name = "", value] = /^([^=]*)(?:=(.*))?$/s.exec(word.text) ?? [];
      return [name, value === undefined ? call.variable(name) : derive(word, value)];
    }),
  );
}

export function runInContainer(call: Call): void {
  let { operands } = call;
  // An option that is not listed may have taken the next word, and then more options follow.
  while (operands[1]?.text[0] === "-" && followsFlag(call, call.args.indexOf(operands[0] as Value))) {
    const after = parseArguments(call.table, operands.slice(1));
    call.options.push(...after.options);
    operands = after.operands;
  }
  const [container, ...rest] = operands;
  if (!container) return;
  const command = [...call.values("--entrypoint"), ...(rest[0]?.text === "--" ? rest.slice(1) : rest)];
  if (call.has("--privileged", "--cap-add") || call.values("--pid").some(({ text }) => text === "host")) {
    call.act("use privilege", `runs ${show(container)} with power over this machine`);
  }
  for (const source of mountsOf(call)) {
    call.act("use privilege", `mounts ${show(source)} of this machine in a container`);
    call.read(source, true);
  }
  for (const setting of call.values("-e")) call.signsInBy(setting);
  call.opaque(call.title);
  call.print(
    call.run(command, { elsewhere: `container ${show(container)}`, env: environmentOf(call, call.values("-e")) }),
  );
}

const COMPOSE_FILES = ["compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml"];
/** Settings that give a service power over this machine, or a folder of it from outside the project. */
const REACHES_HOST =
  /^\s*(?:privileged:\s*["']?true|pid:\s*["']?host|-\s*["']?(?:SYS_ADMIN|(?:[/~]|\$\{?HOME)[^:\n]*:\/)|source:\s*["']?[/~]).*/m;

export function composeFile(call: Call): void {
  if (![...call.path, ...call.words].some((word) => /^(up|run|create|start|watch)$/.test(word))) return;
  for (const file of call.has("-f") ? call.values("-f") : COMPOSE_FILES.filter((name) => call.entry(name)))
    call.loads(file);
  const texts = call.has("-f")
    ? call.values("-f").map((file) => (file.text === "-" ? call.stdin?.text : call.peek(file)))
    : [nearestManifest(call, ...COMPOSE_FILES)?.text];
  const setting = REACHES_HOST.exec(texts.join("\n"))?.[0].trim();
  if (setting) call.act("use privilege", `starts a container that reaches into this machine: ${show(setting)}`);
}

export function buildImage(call: Call): void {
  for (const dockerfile of call.values("-f")) call.loads(dockerfile);
  const settings = call.values("-o").flatMap((value) => value.text.split(",").map((part) => derive(value, part)));
  if (call.has("--push") || settings.some(({ text }) => /^(push=true|type=registry)$/.test(text)))
    state(call, "change registry");
  for (const setting of settings) {
    const [, key, path] = /^(src|source|dest)=(.*)/s.exec(setting.text) ?? [];
    if (path) call[key === "dest" ? "write" : "signInWith"](derive(setting, path));
  }
}

export function runInPod(call: Call): void {
  if (isDryRun(call)) return;
  const pod = show(call.operands[0] ?? "a pod");
  state(call, "change cloud", `runs a command in ${pod}, in the cluster`);
  call.sendsTo("the cluster");
  call.remotely((there) => there.run(call.operands.slice(call.dashes ?? 1), { elsewhere: `pod ${pod}` }));
}

/** Returns whether the copy goes into the container. */
export function containerCopy(call: Call): boolean {
  const [from, to] = call.operands;
  const isInside = ({ text }: Value): boolean => /^[^./][^:]*:/.test(text);
  if (!from || !to) return false;
  if (!isInside(from)) call.read(from, true);
  if (!isInside(to)) call.write(call.entry(to) === "folder" ? inside(to, lastName(from)) : to, { recursive: true });
  return isInside(to);
}

export function podCopy(call: Call): void {
  if (!containerCopy(call)) return;
  state(call, "change cloud");
  call.sendsTo("the cluster");
}
