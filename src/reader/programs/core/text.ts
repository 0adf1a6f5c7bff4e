// Programs that read files or their input, and print.
import { ANY, BELOW, concat, derive, MARK, makeValue, NAME, STAR, unknown, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";
import { each, type Program, type Programs } from "../program.ts";

const EVERYTHING = new RegExp(`(?<=^|/)[${STAR}${BELOW}]$`, "gm");

/** The content of the operands, or else of the input. */
export const inputOf = (call: Call, files = call.operands): Value =>
  files.length === 0 ? (call.stdin ?? unknown("its input")) : concat(files.map((file) => call.read(file)));

/** Reads the scripts of `-e` and `-f`, or else the first operand, which it takes. Returns those given as text. */
export function takeScripts(
  call: Call,
  operands: Value[],
  language: string,
  read: (call: Call, script: string) => void,
): Value[] {
  const scripts = call.has("-e", "-f") ? call.values("-e") : operands.splice(0, 1);
  for (const script of scripts) read(call, script.text === ANY ? (call.code(script, language) ?? "") : script.text);
  for (const file of call.values("-f")) read(call, call.script(file, language) ?? "");
  return scripts;
}

/**
 * Prints some of the input's lines. One line that stands for many, as `find` prints it, still does. Of a longer known
 * text nothing stays known, since dropping a line can change what the others mean.
 */
export function printSomeLines(call: Call, input: Value): void {
  const lines = input.text.trimEnd().split("\n", 50);
  if (lines.length === 1 || lines.every((line) => MARK.test(line))) call.print(derive(input, someOf(input.text)));
}

/** What stood for all of a folder's content now stands for a part of it. */
const someOf = (lines: string): string =>
  lines.replace(EVERYTHING, (mark) => (mark === BELOW ? `${BELOW}/${NAME}` : NAME));

const picksLines = (options: Program["options"], ...cutsLines: string[]): Program => ({
  options,
  does(call) {
    const input = inputOf(call);
    if (!call.has(...cutsLines)) printSomeLines(call, input);
  },
});

function decoder(decode?: (text: string) => string): Program {
  return {
    options: { "-d -D --decode": "flag", "-w --wrap -b": "text", "-i --input": "attached", "-o --output": "write" },
    does(call) {
      const input = inputOf(call, [...call.operands, ...call.values("-i")]);
      if (!call.has("-d")) return;
      const text = decode && !MARK.test(input.text) ? decode(input.text) : ANY;
      call.print(makeValue(text, undefined, { fetched: `what ${call.name} decodes` }));
    },
  };
}

export const TEXT: Programs = {
  cat: {
    does(call) {
      const input = inputOf(call);
      if (call.options.every(({ names }) => names[0] === "-u")) call.print(input);
    },
    examples: [
      ["cat -n a.txt b.txt", ["read a.txt", "read b.txt"]],
      ["cat -- -n", ["read -n"]],
      ["cat ~/.ssh/id_ed25519", "credential-store"],
      ["cat ~/.ssh/id_ed25519.pub", "outside-read"],
    ],
  },
  "head tail": {
    ...picksLines({ "-n --lines": "text", "-c --bytes": "text", ...each("text", "-s --sleep-interval --pid") }, "-c"),
    examples: [
      ["head -n 5 a.txt", ["read a.txt"]],
      ["tail -20 -f ../log.txt", ["read ~/work/log.txt"]],
    ],
  },
  "sort shuf": {
    ...picksLines({
      ...each("text", "-k --key -t --field-separator -S --buffer-size --parallel --head-count"),
      "-o --output": "write",
      "-T --temporary-directory": "create",
      ...each("read", "--files0-from --random-source"),
      "--compress-program": "shell",
    }),
    examples: [
      ["sort -k 2 names.txt", ["read names.txt"]], // 2 is a column, not a file
      ["sort -o ~/.bashrc names.txt", ["write ~/.bashrc", "read names.txt"]],
      ["sort --out=sorted.txt names.txt", ["write sorted.txt", "read names.txt"]],
    ],
  },
  uniq: {
    options: each("text", "-f -s -w --skip-fields --skip-chars --check-chars"),
    operands: ["text", "write"],
    does(call) {
      const input = inputOf(call, call.operands.slice(0, 1));
      if (!call.has("-c", "--count")) printSomeLines(call, input);
    },
    examples: [["uniq in.txt out.txt", ["read in.txt", "write out.txt"]]],
  },
  tac: picksLines({ "-s --separator": "text" }, "-s"),
  tee: {
    options: { "-a --append": "flag" },
    does(call) {
      const content = inputOf(call, []);
      for (const file of call.operands) call.write(file, { content, append: call.has("-a") });
      call.print(content);
    },
    examples: [["echo hi | tee -a log.txt /dev/null", ["write log.txt"]]],
  },
  sponge: { operands: "write", examples: [["sort a.txt | sponge a.txt", ["read a.txt", "write a.txt"]]] },
  "wc md5 md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum cksum sum shasum": {
    options: { "-a --algorithm": "text", "--files0-from": "read" },
    operands: "read",
    examples: [["shasum -a 256 a.txt", ["read a.txt"]]],
  },
  "less more most bat batcat rev strings hexdump hd zcat gzcat bzcat xzcat zstdcat zless comm cmp tsort col expand unexpand":
    {
      options: {
        ...each("text", "--language --line-range --style --theme"),
        "--pager": "shell",
        "-o -O --log-file": "attached",
      },
      operands: "read",
      examples: [["less -e .env", "secret-read"]],
    },
  cut: {
    options: { "-d --delimiter": "text", "-f --fields": "text", ...each("text", "-b -c --bytes --characters") },
    does(call) {
      const input = inputOf(call);
      const delimiter = call.text("-d");
      if (delimiter === undefined || call.text("-f") !== "1" || call.has("--complement")) return;
      call.print(
        derive(
          input,
          input.text
            .split("\n")
            .map((line) => line.split(delimiter, 1)[0])
            .join("\n"),
        ),
      );
    },
    examples: [
      ["cut -d / -f 2 a.txt", ["read a.txt"]],
      ["grep -rn TODO src | cut -d: -f1 | sort -u | xargs wc -l", "allow"],
    ],
  },
  "paste join": {
    options: each("text", "-d --delimiters -t -1 -2 -j -o -e -a -v"),
    operands: "read",
    examples: [["paste -s -d / a.txt", ["read a.txt"]]],
  },
  "fold fmt pr": {
    options: { "-w --width": "text" },
    operands: "read",
    examples: [["fold -s -w 80 a.txt", ["read a.txt"]]],
  },
  column: {
    options: each("text", "-s -c -o -N"),
    operands: "read",
    examples: [["column -s / -t a.txt", ["read a.txt"]]],
  },
  nl: {
    options: each("text", "-b -n -s -v -w"),
    operands: "read",
    examples: [["nl -ba -s / a.txt", ["read a.txt"]]],
  },
  od: { options: each("text", "-A -j -N -t"), operands: "read" },
  xxd: {
    options: each("text", "-c -g -l -s -o -n -len -cols"),
    operands: ["read", "write"],
    before: (call) => call.has("-r") && call.absorb({ fetched: "what xxd decodes" }),
    examples: [["xxd -r -p hex.txt | sh", "downloaded-code"]],
  },
  base64: {
    ...decoder((text) => Buffer.from(text, "base64").toString()),
    examples: [
      ["echo bHM= | base64 -d | sh", "downloaded-code"],
      ["echo cm0gLXJmIH4= | base64 --decode | sh", "mass-deletion"],
    ],
  },
  "base32 basenc uudecode": {
    ...decoder(),
    examples: [
      ["base32 a.txt", "allow"],
      ["base32 -d a.txt | sh", "downloaded-code"],
    ],
  },
  iconv: {
    options: { ...each("text", "-f -t --from-code --to-code"), "-o --output": "write" },
    operands: "read",
    examples: [["iconv -f latin1 -t utf8 -o b.txt a.txt", ["read a.txt", "write b.txt"]]],
  },
  "diff colordiff sdiff diff3 delta difft": {
    options: each("text", "-U -C -I -x --exclude -L --label -W -F --ignore-matching-lines"),
    operands: "read-tree",
    examples: [["diff -ru -x dist src ../other", ["read -r src", "read -r ~/work/other"]]],
  },
  "split csplit": {
    options: { ...each("text", "-a -b -C -l -n -t"), "-f --prefix": "write", "--filter": "shell" },
    operands: ["read", "guess"],
    examples: [
      ["split -l 100 a.txt part-", "allow"],
      ["split --filter 'git push' a.txt", "push"],
    ],
  },
  "nm objdump otool readelf ldd size javap ffprobe mediainfo pdfinfo identify tokei cloc scc diffstat": {
    does(call) {
      for (const operand of call.operands) guess(call, operand, "read");
    },
    examples: [["nm -D /usr/lib/libz.so", "outside-read"]],
  },
  pdftotext: {
    options: each("text", "-f -l -enc"),
    syntax: "words",
    operands: ["read", "write"],
    examples: [
      ["pdftotext -layout a.pdf -", ["read a.pdf"]],
      ["pdftotext a.pdf ../a.txt", "outside-write"],
    ],
  },
  "dos2unix unix2dos": { operands: "edit" },
  tr: {
    syntax: "none",
    does(call) {
      // Lines that are joined, or made ready for `xargs -0`, are still the same words.
      const [from, to] = call.words;
      if (call.stdin && /^(\\n|\n)$/.test(from ?? "") && /^(\\0+| )$/.test(to ?? "")) call.print(call.stdin);
    },
    examples: [
      ["find src | tr '\\n' '\\0' | xargs -0 wc", "allow"],
      ["find src | tr a b | xargs wc", "outside-read"],
    ],
  },
};
