// Programs that change a file where it is.
import { applyPatch } from "../../tools/patch.ts";
import { ANY, asPaths, derive, known, literal, unknown, type Value } from "../../value.ts";
import type { Call } from "../call.ts";

export function editInPlace(call: Call, files: readonly Value[], suffix?: string): void {
  for (const file of files) {
    call.write(file);
    if (suffix)
      call.write(derive(file, suffix.includes("*") ? suffix.replaceAll("*", asPaths(file)) : asPaths(file) + suffix));
  }
}

/** Writes the files that a unified diff names, without the first `strip` folders of each. */
export function applyDiff(call: Call, diff: Value, strip: number): void {
  const text = diff.file === undefined ? diff.text : call.peek(diff.file);
  if (diff.taint?.fetched) call.act("execute download", `applies ${diff.taint.fetched} as a patch`);
  // A diff that was saved in a file is itself a copy of the edits.
  if (diff === call.stdin && diff.taint?.edits && call.has("-R", "--reverse")) call.add({ ...diff.taint.edits });
  if (text === undefined || text.trim() === ANY) {
    call.write(".", { recursive: true });
    return;
  }
  const named = text.matchAll(/^--- ([^\t\n]+).*\n\+\+\+ ([^\t\n]+)|^(?:rename|copy) (?:from|to) (.+)/gm);
  for (const [, before, after, renamed] of named) {
    const paths = [before, after].flatMap((path) =>
      path && path.trim() !== "/dev/null" ? path.trim().replace(/^"|"$/g, "") : [],
    );
    for (const path of new Set(paths.map((each) => each.split("/").slice(strip).join("/") || each))) call.write(path);
    if (renamed) call.write(renamed);
  }
}

export function patch(call: Call): void {
  const [file, patchFile = call.value("-i")] = call.operands;
  const diff = patchFile ? call.read(patchFile) : (call.stdin ?? unknown());
  if (call.has("--dry-run")) return;
  if (file) call.write(file);
  else applyDiff(call, diff, Number(call.text("-p") ?? 0));
}

export function agentPatch(call: Call): void {
  const patch = call.args[0] ?? call.stdin ?? literal("");
  applyPatch(call, (patch.file === undefined ? known(patch) : call.peek(patch.file)) ?? "");
}
