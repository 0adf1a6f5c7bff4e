// Programs that print a fact. What they print often becomes part of a path, so its shape is kept.

import { posix } from "node:path";
import { ANY, asPaths, BELOW, derive, NAME } from "../../value.ts";
import type { Call } from "../call.ts";

export function basename(call: Call): void {
  const [path, ending = call.value("-s")] = call.operands;
  if (!path || call.has("-a")) return;
  const name = posix.basename(asPaths(path), ending?.text);
  call.print(derive(path, `${name.replaceAll(ANY, NAME).replaceAll(BELOW, NAME)}\n`));
}

export function dirname(call: Call): void {
  for (const path of call.operands) {
    const text = asPaths(path);
    const folder = [ANY, BELOW].some((mark) => posix.basename(text).includes(mark)) ? text : posix.dirname(text);
    call.print(derive(path, `${folder.endsWith(BELOW) ? `${folder}/${NAME}` : folder}\n`));
  }
}

export function realpath(call: Call): void {
  if (call.has("--relative-to") || (call.name === "readlink" && !call.has("-f"))) return;
  for (const path of call.operands) {
    const target = call.locate(path);
    call.print(derive(path, `${target.kind === "path" ? target.path : asPaths(path)}\n`));
  }
}

export function date(call: Call): void {
  if (call.has("-s")) call.act("change system", "sets the clock");
  const format = call.words.find((word) => word.startsWith("+"));
  call.print(`${format?.slice(1).replace(/(%[-_^0]?.)+/g, NAME) ?? NAME}\n`);
}

export function which(call: Call): void {
  if (call.operands.length === 1 && call.name === "which") call.print(`/usr/bin/${call.words[0]}\n`);
}

export function whoami(call: Call): void {
  call.print(`${posix.basename(call.world.home) || NAME}\n`);
}
