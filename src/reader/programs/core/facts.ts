// Programs that print a fact. What they print often becomes part of a path, so its shape is kept.
import { posix } from "node:path";
import { ANY, asPaths, BELOW, derive, NAME } from "../../value.ts";
import { each, type Programs } from "../program.ts";

export const FACTS: Programs = {
  basename: {
    options: { "-s --suffix": "text" },
    does(call) {
      const [path, ending = call.value("-s")] = call.operands;
      if (!path || call.has("-a")) return;
      const name = posix.basename(asPaths(path), ending?.text);
      call.print(derive(path, `${name.replaceAll(ANY, NAME).replaceAll(BELOW, NAME)}\n`));
    },
    examples: [['touch "docs/$(basename src/main.ts .ts).md"', ["write docs/main.md"]]],
  },
  dirname: {
    does(call) {
      for (const path of call.operands) {
        const text = asPaths(path);
        const folder = [ANY, BELOW].some((mark) => posix.basename(text).includes(mark)) ? text : posix.dirname(text);
        call.print(derive(path, `${folder.endsWith(BELOW) ? `${folder}/${NAME}` : folder}\n`));
      }
    },
    examples: [['rm -rf "$(dirname "$PWD")"', "mass-deletion"]],
  },
  "realpath readlink": {
    options: { "--relative-to --relative-base": "text", "-f -e -m --canonicalize": "flag" },
    operands: "list",
    does(call) {
      if (call.has("--relative-to") || (call.name === "readlink" && !call.has("-f"))) return;
      for (const path of call.operands) {
        const target = call.locate(path);
        call.print(derive(path, `${target.kind === "path" ? target.path : asPaths(path)}\n`));
      }
    },
    examples: [['rm -rf "$(realpath papers)"', "mass-deletion"]],
  },
  date: {
    options: { ...each("text", "-d --date -v -r -f"), "-s --set": "text", "-I": "attached" },
    does(call) {
      if (call.has("-s")) call.act("change system", "sets the clock");
      const format = call.words.find((word) => word.startsWith("+"));
      call.print(`${format?.slice(1).replace(/(%[-_^0]?.)+/g, NAME) ?? NAME}\n`);
    },
    examples: [["echo hi > log-$(date +%F).txt", ["write log-?*.txt"]]],
  },
  "which whereis type": {
    does: (call) => call.operands.length === 1 && call.name === "which" && call.print(`/usr/bin/${call.words[0]}\n`),
    examples: [["$(which rm) -r ~", "mass-deletion"]],
  },
  "whoami logname": { does: (call) => call.print(`${posix.basename(call.world.home) || NAME}\n`) },
  "seq jot nproc uuidgen uname arch id getconf": { does: (call) => call.has("-f", "-s") || call.print(`${NAME}\n`) },
  "man info help tldr whatis apropos": {
    options: { "-P --pager": "shell", "-l": "read" },
    examples: [["man shred", []]],
  },
  "yes expr bc dc cal factor numfmt tput tty stty locale groups who w uptime free df vm_stat sw_vers lscpu compgen times dirs":
    {},
};
