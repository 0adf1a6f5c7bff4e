// Programs that list, create and delete files, or change their attributes.
import { posix } from "node:path";
import { asPaths, derive, literal, NAME, STAR, type Value } from "../../value.ts";
import type { Call } from "../call.ts";

const MODE = /^(?:[0-7]{1,5}|(?:[ugoa]*[-+=][rwxXstugo]*,?)+)$/;

function changeAttributes(call: Call, files: Value[]): void {
  for (const file of files) call.write(file, { how: "attributes", recursive: call.has("-R") });
}

/** A number is an option's value, such as a depth. */
export function listTrees(call: Call): void {
  const folders = call.operands.filter(({ text }) => !/^\d+$/.test(text));
  for (const folder of folders.length > 0 ? folders : ["."]) call.list(folder, true);
}

export function ls(call: Call): void {
  for (const path of call.operands.length > 0 ? call.operands : ["."]) call.list(path, call.has("-R"));
  if (call.options.some(({ names }) => !/^-[1AadrStU]$/.test(names[0] ?? ""))) return;
  if (call.operands.length === 0) call.print(`${STAR}\n`);
  for (const path of call.operands)
    call.print(`${!call.has("-d") && call.entry(path) === "folder" ? STAR : asPaths(path)}\n`);
}

export function stat(call: Call): void {
  // BSD's -f and -t take a format, and GNU's take nothing.
  for (const path of call.operands) if (!(call.has("-f", "-t") && path.text.includes("%"))) call.list(path);
}

export function mkdir(call: Call): void {
  for (const target of call.operands.map((folder) => call.locate(folder))) {
    if (target.kind === "path") call.analysis.disk.expect(target.path, "folder");
  }
}

export function mktemp(call: Call): void {
  const words = call.operands.map(({ text }) => text);
  const folder =
    call.value("-p")?.text ?? (call.args.some(({ text }) => /^-\w*p$/.test(text)) ? words.shift() : undefined);
  const isInTemp = words.length === 0 || call.has("-t", "-p");
  const name = (words[0] ?? "tmp.XXX").replace(/X{3,}|$/, NAME) + (call.value("--suffix")?.text ?? "");
  const path = literal(
    folder !== undefined || isInTemp ? `${folder ?? call.env("TMPDIR")?.text ?? "/tmp"}/${name}` : name,
  );
  call.write(path, { how: "create" });
  call.print(`${path.text}\n`);
}

export function rmdir(call: Call): void {
  for (const folder of call.operands) {
    for (
      let path = asPaths(folder);
      path !== "." && path !== "/";
      path = call.has("-p", "--parents") ? posix.dirname(path) : "."
    ) {
      call.delete(derive(folder, path));
    }
  }
}

export function chmod(call: Call): void {
  // `chmod -x file` has no operand for the mode.
  const hasMode = !call.has("--reference") && (MODE.test(call.words[0] ?? "") || !call.has("-r", "-w", "-x"));
  if (hasMode && /^0?[2-7][0-7]{3}$|[+=][rwx]*s/.test(call.words[0] ?? ""))
    call.act("use privilege", "lets a file run with its owner's rights");
  changeAttributes(call, call.operands.slice(hasMode ? 1 : 0));
}

export function dd(call: Call): void {
  const named = (key: string): Value[] =>
    call.args.flatMap((arg) => (arg.text.startsWith(key) ? derive(arg, arg.text.slice(3)) : []));
  for (const file of named("if=")) call.read(file);
  for (const file of named("of=")) call.write(file);
}
