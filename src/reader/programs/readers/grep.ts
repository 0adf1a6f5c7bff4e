import { nameGlobs, type Search, searchTree } from "../../search.ts";
import { ANY, asPaths, BELOW, derive, literal, markWildcards, NAME, STAR, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { inputOf, printSomeLines } from "./text.ts";

function search(call: Call, recursive: boolean, filter: Omit<Search, "patterns">): void {
  const hasPattern = !call.has("-e", "-f", "--files");
  const patterns = [...call.operands.slice(0, hasPattern ? 1 : 0), ...call.values("-e")].map(({ text }) => text);
  const given = call.operands.slice(hasPattern ? 1 : 0);
  const processes = call.stdin?.taint?.processes;
  if (processes !== undefined && !call.has("-v"))
    call.taint = { ...call.taint, processes: `${processes} | grep ${patterns.join(" ")}` };
  const listsNames = call.has("-l", "--files");
  if (!recursive) {
    const input = inputOf(call, given);
    if (listsNames) for (const file of given) call.print(derive(file, `${asPaths(file)}\n`));
    else if (!call.has("-o", "-c", "-n", "-b", "-H", "-r")) printSomeLines(call, input);
    return;
  }
  for (const path of given.length > 0 ? given : [literal(".")]) {
    if (call.has("--files")) call.list(path, true);
    else searchTree(call, path, { patterns, ...filter });
    if (listsNames) printFound(call, path, filter.only, "");
    else if (call.entry(path) !== "file" && !call.has("-h", "-I", "-A", "-B", "-C", "--no-filename", "--heading"))
      printFound(call, path, filter.only, `:${ANY}`);
  }
}

function printFound(call: Call, path: Value, only: string[], rest: string): void {
  const names = only.length > 0 ? only.map(markWildcards).map((name) => (name === STAR ? NAME : name)) : [NAME];
  const found = call.entry(path) === "file" ? [path.text] : names.map((name) => `${asPaths(path)}/${BELOW}/${name}`);
  call.print(derive(path, found.map((name) => `${name}${rest}\n`).join("")));
}

const globsOf = (values: Value[]): string[] => values.flatMap(({ text }) => nameGlobs(text));

/** Whether a program that searches the working folder by default searches its input instead. */
const readsInput = (call: Call): boolean =>
  call.stdin !== undefined && call.operands.length <= (call.has("-e", "-f") ? 0 : 1) && !call.has("--files");

export function grep(call: Call): void {
  search(call, call.has("-r") || call.text("-d") === "recurse", {
    only: globsOf(call.values("--include")),
    except: globsOf(call.values("--exclude", "--exclude-dir")),
    hidden: true,
  });
}

export function ag(call: Call): void {
  search(call, !readsInput(call), {
    only: [],
    except: [],
    hidden: call.name === "ack" || call.has("--hidden", "-u"),
  });
}

export function rg(call: Call): void {
  for (const program of call.values("--pre")) call.run([program, ...call.operands.slice(1)], { stdin: null });
  const globs = call.values("-g");
  search(call, !readsInput(call), {
    only: [
      ...globsOf(globs.filter(({ text }) => text[0] !== "!")),
      ...call.values("-t").map(({ text }) => `*.${text}`),
    ],
    except: globs.flatMap(({ text }) => (text[0] === "!" ? nameGlobs(text.slice(1)) : [])),
    hidden: call.has("--hidden", "-.", "-u"),
  });
}
