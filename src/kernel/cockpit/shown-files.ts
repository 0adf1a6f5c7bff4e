// The files that the person reads before approving a write or trusting a project.
import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { secretAt } from "../../core/scope/secrets.ts";
import { reviewTrust } from "../../hooks/trust.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { readText, writeAtomic } from "../../platform/files.ts";
import { realPath } from "../../platform/world.ts";
import type { PolicyFiles } from "../../settings/policy.ts";
import type { Checkout } from "../project.ts";
import type { FileToTrust, ShownFile } from "./protocol.ts";

const LARGEST_FILE = 256 * 1024;
/** A plugin can bring thousands of files. Those beyond this are listed without their text. */
const MOST_TEXT = 2 * 2 ** 20;

export function showFile(path: string): ShownFile {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return { exists: false };
  if (!stats.isFile() || stats.size > LARGEST_FILE || secretAt(realPath(path))) return { exists: true };
  const bytes = readFileSync(path);
  return { exists: true, text: isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : undefined };
}

const copiesPathOf = ({ project }: Checkout): string => join(project.stateDir, "trusted-texts.json");

function reviewOf(files: PolicyFiles, { root, project }: Checkout): ReturnType<typeof reviewTrust>["view"] {
  return reviewTrust(files.hooks, files.homes, root, project.root, files.policyOf(root, project.root).ruleFiles).view;
}

/** Those that have changed come first. */
function readAll(files: PolicyFiles, checkout: Checkout): (ShownFile & { path: string })[] {
  const { hooks, plugins, programs, rules } = reviewOf(files, checkout);
  const { folder } = files.hooks.inForce(checkout.root, checkout.project.root);
  const placed = [
    ...hooks.files.map((file) => ({ ...file, folder })),
    ...[...plugins.files, ...(programs?.files ?? []), ...(rules?.files ?? [])].map((file) => ({
      ...file,
      folder: checkout.root,
    })),
  ];
  let room = MOST_TEXT;
  return placed
    .sort((a, b) => Number(b.changed) - Number(a.changed))
    .map(({ path, folder, sha256 }) => {
      const file = room > 0 && sha256 !== null ? showFile(join(folder, path)) : { exists: sha256 !== null };
      room -= file.text?.length ?? 0;
      return { path, ...file };
    });
}

/** What `digest` stands for, beside what was last trusted. */
export function filesToTrust(files: PolicyFiles, checkout: Checkout, digest: string | null): FileToTrust[] {
  const now = readAll(files, checkout);
  if (reviewOf(files, checkout).digest !== digest)
    throw new VantaError("conflict", "the files have just changed; look again");
  const trusted = new Map<string, string>(JSON.parse(readText(copiesPathOf(checkout)) ?? "[]"));
  return now.map((file) => ({ ...file, trusted: trusted.get(file.path) }));
}

/** So that the next review can show what has changed. Trust stands even if this fails. */
export function keepTrustedTexts(files: PolicyFiles, checkout: Checkout): void {
  try {
    const texts = readAll(files, checkout).flatMap(({ path, text }) => (text === undefined ? [] : [[path, text]]));
    writeAtomic(copiesPathOf(checkout), JSON.stringify(texts));
  } catch (error) {
    console.error(`no copy of the files trusted in ${checkout.root} was kept: ${messageOf(error)}`);
  }
}
