// What putting Vanta into a host's file, or taking it out, would change; and making that change.
import { existsSync, lstatSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { writeAtomic } from "../../platform/files.ts";
import { builtFile } from "../../platform/installation.ts";
import type { Host } from "../host.ts";
import { type HookSite, hookCommand, uncheckedCommand } from "./command.ts";
import { withEntries } from "./entries.ts";
import { type Command, LAYOUTS } from "./layouts.ts";
import { SCRIPT } from "./script.ts";
import { withWrapper, wrapperFileOf, wrapperIn } from "./wrapper-setting.ts";

/** A text is undefined where there is no file. */
export interface HostEdit {
  host: Host;
  file: string;
  before?: string;
  after?: string;
}

type HookFile = Omit<HookSite, "event">;

export const changesAnything = ({ before, after }: HostEdit): boolean => before !== after;

export const holdsHook = (file: string): boolean => existsSync(file) && readFileSync(file).includes(SCRIPT);

function withHook(before: string, at: HookFile, commandOf: (site: HookSite) => Command): string {
  const { entry, header = {} } = LAYOUTS[at.host.name];
  const byEvent = <T>(make: (command: Command, guards: boolean) => T): Record<string, T> =>
    Object.fromEntries(
      Object.entries(at.host.events).map(([event, stage]) => [
        event,
        make(commandOf({ ...at, event }), stage === "tool"),
      ]),
    );
  if (entry) return withEntries(before, byEvent(entry), header);
  if (before && !before.includes(SCRIPT)) throw new VantaError("conflict", "this is not Vanta's plugin");
  const head = "// Vanta's plugin, written by `vanta install`. Deleting this file takes it out.";
  const commands = byEvent(({ command }) => command);
  const code = readFileSync(builtFile("opencode-plugin.js"), "utf8");
  return `${head}\nconst COMMANDS = ${JSON.stringify(commands, null, 2)};\n${code}`;
}

function isAsFirstReleased(text: string, at: HookFile): boolean {
  const { Interrupt: _addedSince, ...events } = at.host.events;
  return withHook(text, { ...at, host: { ...at.host, events } }, uncheckedCommand) === text;
}

export function planInstall(at: HookFile): HostEdit {
  return planned(at.host, at.file, (before = "") => {
    // A changed command would be skipped, silently, until a person had trusted it again.
    const isTrusted = LAYOUTS[at.host.name].trustsCommands && isAsFirstReleased(before, at);
    return isTrusted ? before : withHook(before, at, hookCommand);
  });
}

export function planUninstall(host: Host, file: string): HostEdit {
  const { entry, header = {} } = LAYOUTS[host.name];
  if (!holdsHook(file)) return { host, file };
  return planned(host, file, (before = "") => {
    if (!entry) return undefined;
    const after = withEntries(before, {}, header);
    return isLeftEmpty(file, after, header) ? undefined : after;
  });
}

/**
 * Adds to an edit of the hook's file the wrapper's setting, or its removal. That may stand in the same file or in
 * another. A file that is left with nothing in it goes.
 */
export function planWrapper(hook: HostEdit, wrapper: string | undefined): HostEdit[] {
  const { host } = hook;
  const file = wrapperFileOf(host, hook.file);
  if (file === undefined || (wrapper === undefined && wrapperIn(host, hook.file) !== "vanta")) return [hook];
  const isSameFile = file === hook.file;
  const edit = planned(host, file, (before) => {
    const after = withWrapper((isSameFile ? (hook.after ?? before) : before) ?? "", host, wrapper);
    return isLeftEmpty(file, after, {}) ? undefined : after;
  });
  return isSameFile ? [edit] : [hook, edit];
}

export const isLeftEmpty = (file: string, text: string, header: object): boolean =>
  text.replace(/\s/g, "") === JSON.stringify(header) && !lstatSync(file).isSymbolicLink();

export function planned(host: Host, file: string, edit: (before?: string) => string | undefined): HostEdit {
  try {
    // Bytes that are not UTF-8 would not survive the edit.
    const decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
    const before = existsSync(file) ? decoder.decode(readFileSync(file)) : undefined;
    return { host, file, before, after: edit(before) };
  } catch (error) {
    throw new VantaError("invalid", `${file}: ${messageOf(error)}. Nothing was changed; mend the file and try again`);
  }
}

/** `mode` is that of a file that is new. */
export function applyEdit({ host, file, before, after }: HostEdit, mode = 0o600): void {
  const now = planned(host, file, () => undefined).before;
  if (now !== before) throw new VantaError("conflict", `${file} has changed meanwhile; run the command again`);
  if (after === undefined) {
    rmSync(file);
  } else if (before === undefined) {
    mkdirSync(dirname(file), { recursive: true });
    // It may be a link whose target is yet to be made, which a rename would replace.
    writeFileSync(file, after, { mode });
  } else {
    // Settings are often a link into a repository of dot files.
    writeAtomic(realpathSync(file), after, statSync(file).mode & 0o777);
  }
}
