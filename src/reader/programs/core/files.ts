// Programs that list, create and delete files, or change their attributes.
import { posix } from "node:path";
import { asPaths, derive, literal, NAME, STAR, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { each, type Programs } from "../program.ts";

const MODE = /^(?:[0-7]{1,5}|(?:[ugoa]*[-+=][rwxXstugo]*,?)+)$/;

function changeAttributes(call: Call, files: Value[]): void {
  for (const file of files) call.write(file, { how: "attributes", recursive: call.has("-R") });
}

/** A number is an option's value, such as a depth. */
function listTrees(call: Call): void {
  const folders = call.operands.filter(({ text }) => !/^\d+$/.test(text));
  for (const folder of folders.length > 0 ? folders : ["."]) call.list(folder, true);
}

export const FILES: Programs = {
  "ls dir vdir eza exa lsd": {
    options: each("text", "-I --ignore --ignore-glob --hide --level --sort --time-style"),
    does(call) {
      for (const path of call.operands.length > 0 ? call.operands : ["."]) call.list(path, call.has("-R"));
      if (call.options.some(({ names }) => !/^-[1AadrStU]$/.test(names[0] ?? ""))) return;
      if (call.operands.length === 0) call.print(`${STAR}\n`);
      for (const path of call.operands)
        call.print(`${!call.has("-d") && call.entry(path) === "folder" ? STAR : asPaths(path)}\n`);
    },
    examples: [
      ["ls -la", ["list ."]],
      ["ls -l .env ~/.ssh", "outside-read"],
      ["ls docs/*.md | xargs cat", ["list docs/*.md", "read docs/*.md"]],
    ],
  },
  tree: {
    options: { ...each("text", "-I -P"), "-o": "write" },
    does: listTrees,
    examples: [["tree -L 2 -I node_modules", ["list -r ."]]],
  },
  "du dust ncdu": {
    options: { "--exclude": "text", "-o": "write" },
    does: listTrees,
    examples: [["du -d 1 -P ../other", ["list -r ~/work/other"]]],
  },
  stat: {
    options: each("text", "-c --format --printf"),
    does(call) {
      // BSD's -f and -t take a format, and GNU's take nothing.
      for (const path of call.operands) if (!(call.has("-f", "-t") && path.text.includes("%"))) call.list(path);
    },
    examples: [
      ["stat -f %z a.txt", ["list a.txt"]],
      ["stat -f ../other", "outside-read"],
    ],
  },
  "file getfacl lsattr mdls namei": {
    options: { "-f --files-from": "read", "-m": "read" },
    operands: "list",
    examples: [
      ["file .env", ["list .env"]],
      ["file -f .env", "secret-read"],
    ],
  },
  mkdir: {
    options: { "-m --mode": "text" },
    operands: "create",
    does(call) {
      for (const target of call.operands.map((folder) => call.locate(folder))) {
        if (target.kind === "path") call.analysis.disk.expect(target.path, "folder");
      }
    },
    examples: [["mkdir -p -m 700 a/b", ["write a/b"]]],
  },
  "touch mkfifo": {
    options: { ...each("text", "-d -t --date"), "-r --reference": "list" },
    operands: "create",
    examples: [["touch -r README.md a.txt", ["list README.md", "write a.txt"]]],
  },
  mktemp: {
    options: { "-p --tmpdir": "attached", "--suffix": "text" },
    does(call) {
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
    },
    examples: [
      ['d=$(mktemp -d); rm -rf "$d"', "temp-folder"],
      ["mktemp -p docs draft.XXXX", ["write docs/draft.?*"]],
    ],
  },
  rm: {
    options: { "-r -R --recursive": "flag" },
    does(call) {
      for (const path of call.operands) call.delete(path, call.has("-r"));
    },
    examples: [
      ["rm -f a.txt b.txt", ["delete a.txt", "delete b.txt"]],
      ["rm src --rec", ["delete -r src"]],
      ["rm -rf papers", ["delete papers"]],
      ["rm -rf papers/", ["delete -r ~/Documents"]],
      ["rm -rf README.md", "allow"],
      ["rm -- -r", ["delete -r"]],
    ],
  },
  unlink: { operands: "delete", examples: [["unlink a.txt", ["delete a.txt"]]] },
  rmdir: {
    does(call) {
      for (const folder of call.operands) {
        for (
          let path = asPaths(folder);
          path !== "." && path !== "/";
          path = call.has("-p", "--parents") ? posix.dirname(path) : "."
        ) {
          call.delete(derive(folder, path));
        }
      }
    },
    examples: [["rmdir -p a/b", ["delete a/b", "delete a"]]],
  },
  "trash trash-put": {
    does(call) {
      for (const path of call.operands) call.touch(path, { kind: "delete", how: "move", recursive: true });
    },
    examples: [
      ["trash a.txt", "allow"],
      ["trash ~/Documents", "outside-delete"],
    ],
  },
  "shred srm wipe": {
    options: each("text", "-n -s --iterations --size"),
    operands: "write",
    act: ["destroy disk", "overwrites {} beyond recovery; rm leaves a way back"],
    examples: [["shred -n 3 a.txt", "wipe"]],
  },
  rename: {
    does(call) {
      for (const path of call.operands.slice(1)) call.touch(path, { kind: "delete", how: "move" });
      call.unreadable("renames files to names that are only known at run time");
    },
    examples: [["rename s/a/b/ a.txt", "unreadable"]],
  },
  chmod: {
    options: { "-R --recursive": "flag", "--reference": "list" },
    does(call) {
      // `chmod -x file` has no operand for the mode.
      const hasMode = !call.has("--reference") && (MODE.test(call.words[0] ?? "") || !call.has("-r", "-w", "-x"));
      if (hasMode && /^0?[2-7][0-7]{3}$|[+=][rwx]*s/.test(call.words[0] ?? ""))
        call.act("use privilege", "lets a file run with its owner's rights");
      changeAttributes(call, call.operands.slice(hasMode ? 1 : 0));
    },
    examples: [
      ["chmod -x run.sh", ["write run.sh"]],
      ["chmod -R 700 ~", "wipe"],
      ["chmod u+s tool", "privilege"],
    ],
  },
  "chown chgrp chflags chattr chcon": {
    options: { "-R --recursive": "flag", "--reference": "list" },
    does: (call) =>
      changeAttributes(call, call.operands.slice(call.has("--reference") || call.operands.length === 1 ? 0 : 1)),
    examples: [["chown -R me: /etc", "wipe"]],
  },
  "setfacl setfattr xattr": {
    options: { "-R -r --recursive": "flag", ...each("text", "-m -d -n -p --set") },
    does: (call) => changeAttributes(call, call.operands),
    examples: [
      ["xattr -d com.apple.quarantine tool", ["write tool"]],
      ["setfacl -R -m u:me:rwx /etc", "wipe"],
    ],
  },
  "truncate fallocate": {
    options: { ...each("text", "-s --size -l --length --offset"), "-r --reference": "list" },
    operands: "write",
    examples: [["truncate -s 0 a.log", ["write a.log"]]],
  },
  "dd dcfldd": {
    syntax: "none",
    does(call) {
      const named = (key: string): Value[] =>
        call.args.flatMap((arg) => (arg.text.startsWith(key) ? derive(arg, arg.text.slice(3)) : []));
      for (const file of named("if=")) call.read(file);
      for (const file of named("of=")) call.write(file);
    },
    examples: [
      ["dd if=a.img of=~/b.img bs=1M", ["read a.img", "write ~/b.img"]],
      ["dd of=/dev/disk2 if=a.img", "wipe"],
    ],
  },
};
