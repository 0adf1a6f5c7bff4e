import { asPaths, derive, literal, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";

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

export function tar(call: Call): void {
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

export function compress(call: Call): void {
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
}

export function zip(call: Call): void {
  const excluded = call.args.slice(
    call.has("-x") ? call.args.findIndex(({ text }) => /^(-x|--exclude)$/.test(text)) : Infinity,
  );
  for (const path of call.operands.slice(1).filter((operand) => !excluded.includes(operand))) {
    call.read(path, call.has("-r"));
    if (call.has("-m")) call.delete(path, call.has("-r"));
  }
}

export const unpackArchive = (call: Call): void => unpack(call, call.operands[0], call.value("-d") ?? call.value("-o"));
