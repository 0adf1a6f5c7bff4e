import { chmodSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { VantaError } from "../platform/errors.ts";
import { makePrivateFolder, readPlain, readText, writeAtomic } from "../platform/files.ts";

/** The version of everything that Vanta stores. */
const FORMAT = 1;

const STORED_NAMES = ["format", "events.jsonl", "approvals.tsv", "goals.tsv", "loops"];
/** The reference implementation's earlier name for `.vanta`, and what is worth taking from there. */
const OLD_FOLDER = ".nexarion";
const OLD_FILES = ["approvals.tsv", "goals.tsv", "audit.key", "audit.head", "events.jsonl"];

/** Creates a folder for stored data, or refuses one that a later Vanta wrote. */
export function claimFolder(dir: string): void {
  const path = join(makePrivateFolder(dir), "format");
  const found = readText(path)?.trim();
  if (found === undefined) {
    // It may have been made by hand or by git, for all to read.
    chmodSync(dir, 0o700);
    writeAtomic(path, `${FORMAT}\n`);
  } else if (Number(found) !== FORMAT) {
    throw new VantaError("conflict", `${path} names format "${found}", and this Vanta reads ${FORMAT}; upgrade Vanta`);
  }
}

export const holdsLedgers = (root: string): boolean =>
  existsSync(join(root, OLD_FOLDER)) || STORED_NAMES.some((name) => existsSync(join(root, ".vanta", name)));

/** Makes `<root>/.vanta` ready for the ledgers. */
export function prepareProjectFolder(root: string): void {
  const dir = makePrivateFolder(join(root, ".vanta"));
  if (!existsSync(join(dir, "format"))) importOldFolder(join(root, OLD_FOLDER), dir);
  claimFolder(dir);
  if (!existsSync(join(dir, ".gitignore"))) {
    writeAtomic(
      join(dir, ".gitignore"),
      "*\n!hooks.json\n!settings.json\n!programs/\n!programs/*.json\n!programs/*.jsonc\n",
      0o644,
    );
  }
}

function importOldFolder(old: string, dir: string): void {
  if (!existsSync(old)) return;
  // Refuses a symlink, through which a stranger could have another project's files copied here.
  makePrivateFolder(old);
  const hasOwnLog = existsSync(join(dir, "events.jsonl"));
  for (const name of OLD_FILES.filter((each) => !(hasOwnLog && each.startsWith("audit.")))) {
    const content = existsSync(join(dir, name)) ? undefined : readPlain(join(old, name));
    if (content) writeAtomic(join(dir, name), content);
  }
  if (existsSync(join(old, "loops")) && !existsSync(join(dir, "loops"))) {
    const loops = makePrivateFolder(join(dir, "loops"));
    for (const name of readdirSync(makePrivateFolder(join(old, "loops"))).filter((each) => each.endsWith(".json"))) {
      writeAtomic(join(loops, name), readPlain(join(old, "loops", name)) ?? "");
    }
  }
}
