import { asPaths, derive, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { each, type Program, type Programs } from "../program.ts";

const EXTENSIONS: Record<string, string> = {
  gzip: ".gz",
  pigz: ".gz",
  bzip2: ".bz2",
  xz: ".xz",
  zstd: ".zst",
  lz4: ".lz4",
  brotli: ".br",
};

/** What an archive holds is not known, so all of the folder may change. */
function unpack(call: Call, archive: Value | undefined, folder: Value | undefined): void {
  call.write(folder ?? ".", { recursive: true });
  call.analysis.downloaded ??= archive ? `the archive ${show(archive)}` : "an archive";
}

function tar(call: Call): void {
  const [first, ...rest] = call.args;
  if (first && /^[a-zA-Z]+$/.test(first.text)) {
    // In the old style, the values of all the letters follow in their order.
    const options = [...first.text].flatMap((letter) => [
      literal(`-${letter}`),
      ...("fCTXIb".includes(letter) ? rest.splice(0, 1) : []),
    ]);
    call.print(call.run([call.name, ...options, ...rest]));
    return;
  }
  const archive = call.value("-f");
  const file = archive?.text === "-" ? undefined : archive;
  const folder = call.value("-C");
  for (const action of call.values("--checkpoint-action"))
    call.shell(derive(action, action.text.replace(/^exec=|^.*/s, "")));
  if (file && /^[^/]+:/.test(file.text)) call.connect(file);
  if (!call.has("-c")) {
    if (file) call.read(file);
    if (call.has("-x") && !call.has("-O")) unpack(call, file, folder);
    if (call.has("-x") && call.has("-P")) call.unreadable("unpacks to whatever absolute paths the archive names");
    return;
  }
  if (file) call.write(file);
  for (const step of call.values("-C")) call.chdir(step);
  for (const list of call.values("-T")) call.read(derive(list, call.read(list).text.trim()), true);
  for (const path of call.operands) {
    call.read(path, true);
    if (call.has("--remove-files")) call.delete(path, true);
  }
}

const compressor: Program = {
  options: {
    "-c --stdout --to-stdout": "flag",
    "-d --decompress --uncompress": "flag",
    "-k --keep": "flag",
    "-t -l --test --list": "flag",
    "-r --recursive": "flag",
    "-o": "write",
    "-S --suffix": "text",
  },
  does(call) {
    const expands = call.has("-d") || call.name.includes("un");
    if (expands && call.operands.length === 0) call.absorb({ fetched: `what ${call.name} unpacks` });
    for (const file of call.operands) {
      call.read(file, call.has("-r"));
      if (call.has("-c", "-t", "-o")) continue;
      const path = asPaths(file);
      const result = expands
        ? path.replace(/\.tgz$/, ".tar.gz").replace(/\.\w+$/, "")
        : path + (call.text("-S") ?? EXTENSIONS[call.name] ?? ".gz");
      call.write(call.has("-r") ? file : derive(file, result), { recursive: call.has("-r") });
      if (!call.has("-k", "-r")) call.touch(file, { kind: "delete", how: "move" });
    }
  },
  examples: [
    ["gzip a.log", ["read a.log", "write a.log.gz", "delete a.log"]],
    ["gunzip -c a.log.gz", ["read a.log.gz"]],
  ],
};

export const ARCHIVES: Programs = {
  "tar bsdtar": {
    options: {
      "-c -r -u --create --append --update": "flag",
      "-x --extract --get": "flag",
      "-f --file": "text",
      "-C --directory": "text",
      "-T --files-from": "text",
      "-X --exclude-from": "read",
      "-O --to-stdout": "flag",
      "-P --absolute-names": "flag",
      "--remove-files": "flag",
      "-I --use-compress-program --to-command -F --info-script --rsh-command": "shell",
      ...each(
        "text",
        "-b --exclude --strip-components --transform --checkpoint-action --owner --group --mode --format",
      ),
    },
    does: tar,
    examples: [
      ["tar czf out.tgz -C src .", ["write out.tgz", "read -r src"]],
      ["tar -xf in.tgz -C ../other", ["read in.tgz", "write -r ~/work/other"]],
      ["tar tf in.tgz", ["read in.tgz"]],
      ["tar xf in.tgz && ./in/setup.sh", "downloaded-code"],
      ["tar cf /dev/null . --checkpoint-action=exec='rm -r ~'", "mass-deletion"],
    ],
  },
  zip: {
    options: {
      "-r --recurse-paths": "flag",
      "-m --move": "flag",
      "-x --exclude": "text",
      "-P": "credential",
      "-TT --unzip-command": "shell",
    },
    operands: ["write", "text"],
    does(call) {
      const excluded = call.args.slice(
        call.has("-x") ? call.args.findIndex(({ text }) => /^(-x|--exclude)$/.test(text)) : Infinity,
      );
      for (const path of call.operands.slice(1).filter((operand) => !excluded.includes(operand))) {
        call.read(path, call.has("-r"));
        if (call.has("-m")) call.delete(path, call.has("-r"));
      }
    },
    examples: [["zip -r out.zip src -x '*.map' .env", ["write out.zip", "read -r src"]]],
  },
  "unzip zipinfo": {
    options: { "-d": "text", "-P": "credential" },
    operands: ["read", "text"],
    does: (call) =>
      call.name === "zipinfo" ||
      call.has("-l", "-p", "-t", "-v", "-Z", "-c") ||
      unpack(call, call.operands[0], call.value("-d")),
    examples: [["unzip -q in.zip -d vendor", ["read in.zip", "write -r vendor"]]],
  },
  "7z 7za 7zz rar unrar": {
    options: { "-o -p -x": "attached", "-sdel": "flag" },
    subcommands: {
      "a u": {
        operands: ["write", "read-tree"],
        does(call) {
          if (call.has("-sdel")) for (const path of call.operands.slice(1)) call.delete(path, true);
        },
      },
      "x e": { operands: ["read", "text"], does: (call) => unpack(call, call.operands[0], call.value("-o")) },
      "l t": { operands: "read" },
    },
    examples: [
      ["7z l a.7z", ["read a.7z"]],
      ["7z x a.7z -o../other", "outside-write"],
      ["7z a -sdel a.7z src", "bulk-delete"],
    ],
  },
  "gzip gunzip pigz bzip2 bunzip2 xz unxz zstd unzstd lz4 brotli": compressor,
};
