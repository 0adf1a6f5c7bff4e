// What `vanta install` and `vanta uninstall` share: showing a change of a host's settings, and asking before it.
import { confirm } from "@clack/prompts";
import { structuredPatch } from "diff";
import { changesAnything, type HostEdit } from "../hosts/setup/plan.ts";
import { VantaError } from "../platform/errors.ts";
import { visible } from "../platform/visible.ts";
import { redact } from "../secrets/redact.ts";
import { paint, paintDiffLine, print } from "./output.ts";

export const CHANGE_FLAGS = { yes: { type: "boolean", short: "y" }, "dry-run": { type: "boolean" } } as const;

export const canAsk = (): boolean => process.stdin.isTTY === true && process.stdout.isTTY === true;

export const agrees = async (message: string, initialValue: boolean): Promise<boolean> =>
  (await confirm({ message, initialValue })) === true;

function titleOf({ host, file, before, after }: HostEdit): string {
  const verb = before === undefined ? "create" : after === undefined ? "delete" : "change";
  return `${host.title}: ${verb} ${visible(file)}`;
}

function show(edit: HostEdit): void {
  const { before, after } = edit;
  print(paint("bold", titleOf(edit)));
  // A host's settings often hold keys, which the lines around a change would show.
  const { hunks } = structuredPatch("", "", before ?? "", after ?? "", "", "", { context: 2 });
  for (const line of hunks.flatMap((hunk) => hunk.lines).filter((each) => !each.startsWith("\\"))) {
    print(paintDiffLine(redact(line.trimEnd())));
  }
  print();
}

export const showEdits = (edits: HostEdit[]): void => edits.filter(changesAnything).forEach(show);

type ChangeFlags = { yes?: boolean; "dry-run"?: boolean };

/** Whether to make the change that has just been shown. A no is a failure, so that `vanta uninstall && …` stops there. */
export async function confirmed(flags: ChangeFlags, otherwise = "nothing was changed"): Promise<boolean> {
  if (flags["dry-run"]) {
    print("Nothing was changed.");
    return false;
  }
  if (flags.yes) return true;
  if (!canAsk()) throw new VantaError("invalid", `${otherwise}: there is no terminal to ask at, so add --yes`);
  if (await agrees("Make these changes?", true)) return true;
  throw new VantaError("invalid", otherwise);
}

/** Names the files that would change, or in a dry run shows their lines, and says whether to change them. */
export function review(edits: HostEdit[], flags: ChangeFlags): Promise<boolean> {
  if (flags["dry-run"]) showEdits(edits);
  else for (const edit of edits.filter(changesAnything)) print(titleOf(edit));
  return confirmed({ ...flags, yes: flags.yes || !edits.some(changesAnything) });
}
