import { nameGlobs, type Search, searchTree } from "../../search.ts";
import { ANY, asPaths, BELOW, derive, literal, markWildcards, NAME, STAR, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { each, type Program, type Programs } from "../program.ts";
import { inputOf, printSomeLines } from "./text.ts";

const COMMON: Program["options"] = {
  "-e --regexp": "text",
  "-f --file": "read",
  "-l --files-with-matches --files-without-match": "flag",
  "-o --only-matching": "flag",
  ...each("text", "-A -B -C -m --after-context --before-context --max-count"),
};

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

export const SEARCHES: Programs = {
  "grep egrep fgrep zgrep ugrep": {
    options: {
      ...COMMON,
      "-r -R --recursive --dereference-recursive": "flag",
      "-d --directories": "text",
      "--exclude-from": "read",
      ...each("text", "--include --exclude --exclude-dir --label -D"),
    },
    does: (call) =>
      search(call, call.has("-r") || call.text("-d") === "recurse", {
        only: globsOf(call.values("--include")),
        except: globsOf(call.values("--exclude", "--exclude-dir")),
        hidden: true,
      }),
    examples: [
      ["grep -A 3 /etc/passwd a.txt", ["read a.txt"]],
      ["grep -e x -f patterns.txt a.txt", ["read patterns.txt", "read a.txt"]],
      ["grep -rn parseToken .", "allow"],
      ["grep -rn API_KEY .", "secret-read"],
      ["grep -rn API_KEY src", "allow"],
      ["grep -rn API_KEY --include='*.ts' .", "allow"],
      ["grep -r . --include=.env", "secret-read"],
      ["grep -r hello ~", "secret-read"],
      ["grep -rl old src | xargs sed -i s/old/new/", "allow"],
    ],
  },
  "ag ack": {
    options: { ...each("text", "-A -B -C -m -G --ignore --ignore-dir"), "--pager": "shell" },
    does: (call) =>
      search(call, !readsInput(call), {
        only: [],
        except: [],
        hidden: call.name === "ack" || call.has("--hidden", "-u"),
      }),
    examples: [
      ["ag -t TODO ../other", ["read -r ~/work/other"]],
      ["ag API_KEY", "allow"],
      ["ack API_KEY", "secret-read"],
    ],
  },
  rg: {
    options: {
      ...COMMON,
      "-g --glob --iglob": "text",
      "-t --type": "text",
      "-r --replace": "text",
      "--pre --hostname-bin": "text",
      "--ignore-file": "read",
      ...each(
        "text",
        "-T --type-not --type-add -j -M -d --max-depth --max-columns --max-filesize --sort --sortr --context --color -E",
      ),
    },
    does(call) {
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
    },
    examples: [
      ["rg -g '*.ts' TODO src", ["read -r src"]],
      ["rg API_KEY", "allow"], // It passes over hidden files.
      ["rg -uu API_KEY", "secret-read"],
      ["rg --files ../other", ["list -r ~/work/other"]],
    ],
  },
};
