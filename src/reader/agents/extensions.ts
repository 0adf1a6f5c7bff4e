// Whether a write adds to what an agent or an editor later runs, or takes rights from.
import type { FileEffect } from "../../core/effect.ts";
import { anyOf, childOf } from "../../core/scope/paths.ts";
import { AGENT_PROGRAM, AGENT_PROMPT, EDITOR_SETTINGS, EXTENSION_FOLDER } from "../../core/scope/protected.ts";
import type { Analysis } from "../analysis.ts";
import { MAX_TEXT } from "../limits.ts";
import { known, type Value } from "../value.ts";
import { activePartsOfSettings } from "./editor-settings.ts";
import { activePartsOfPrompt } from "./prompt-file.ts";

const MAX_DEPTH = 8;
const EXTENSION_FILE = anyOf([AGENT_PROGRAM, AGENT_PROMPT, EDITOR_SETTINGS], "i");

/** What is known of what a write leaves. */
export interface Written {
  /** For a folder that is copied, its `file` is the source. */
  content?: Value;
  append?: boolean;
  /** The whole new text, where it was worked out from the old. */
  text?: string;
  /** It acts on a link itself, and not on what that leads to. Deleting always does. */
  onLink?: boolean;
}

export const isExtensionFile = (path: string): boolean => EXTENSION_FILE.test(path);

function textAt(analysis: Analysis, path: string): string | undefined {
  const earlier = analysis.contentOf(path);
  const file = earlier ? earlier.file : path;
  if (file === undefined) return known(earlier);
  analysis.spend(5);
  return analysis.disk.entry(file) ? analysis.world.text(file, MAX_TEXT) : "";
}

const activePartsOf = (path: string, text: string): string[] =>
  AGENT_PROMPT.test(path) ? activePartsOfPrompt(path, text) : activePartsOfSettings(text);

/** A skill that is only prose runs nothing, and an edit of the prose around its shell lines adds nothing. */
function gainsByText(analysis: Analysis, path: string, text: string | undefined): boolean {
  if (AGENT_PROGRAM.test(path)) return true;
  // A SKILL.md outside the agents' folders is a skill only if something links to it.
  if (text === undefined || text.length > MAX_TEXT) return !AGENT_PROMPT.test(path) || EXTENSION_FOLDER.test(path);
  analysis.spend(text.length >> 6);
  const before = new Set(activePartsOf(path, textAt(analysis, path) ?? ""));
  return activePartsOf(path, text).some((part) => !before.has(part));
}

/** The first such file that a copy of a folder brings. Outside the agents' folders only the top is looked through. */
function gainedByCopy(analysis: Analysis, source: string, destination: string, depth = 0): string | undefined {
  const { disk } = analysis;
  const isInside = EXTENSION_FOLDER.test(destination);
  const earlier = analysis.contentOf(source);
  if (isInside && (depth > MAX_DEPTH || earlier || disk.entry(source) !== "folder")) return destination;
  for (const name of disk.names(earlier?.file ?? source)) {
    const [from, to] = [childOf(earlier?.file ?? source, name), childOf(destination, name)];
    if (AGENT_PROGRAM.test(to)) return to;
    if (isExtensionFile(to)) {
      if (disk.entry(from) === "link" || gainsByText(analysis, to, textAt(analysis, from))) return to;
    } else if (EXTENSION_FOLDER.test(to) && disk.entry(from) !== "file") {
      const gained = gainedByCopy(analysis, from, to, depth + 1);
      if (gained) return gained;
    }
  }
  return undefined;
}

function newText(analysis: Analysis, path: string, { content, append, text }: Written): string | undefined {
  const given = text ?? known(content);
  if (!append || given === undefined) return given;
  const before = textAt(analysis, path);
  return before === undefined ? undefined : before + given;
}

/** The file or folder through which this write gives an agent or an editor something new to run. */
export function extensionGained(analysis: Analysis, effect: FileEffect, written: Written): string | undefined {
  const { target, how, recursive } = effect;
  if (target.kind === "unknown" || how === "create" || how === "attributes") return undefined;
  const { path } = target;
  let gained: string | undefined;
  if (how === "maybe") {
    gained = target.kind === "path" && isExtensionFile(path) ? path : undefined;
  } else if (AGENT_PROGRAM.test(path)) {
    gained = path;
  } else if (target.kind === "within") {
    // The matches of a narrower glob are looked at one by one.
    gained = /^(?:\*\*|\?\*)/.test(target.glob ?? "**") && EXTENSION_FOLDER.test(path) ? path : undefined;
  } else if (isExtensionFile(path)) {
    gained = gainsByText(analysis, path, newText(analysis, path, written)) ? path : undefined;
  } else if (recursive && written.content?.file !== undefined) {
    gained = gainedByCopy(analysis, written.content.file, path);
  } else if ((recursive || written.onLink) && EXTENSION_FOLDER.test(path)) {
    gained = path;
  }
  // No agent is started in the temp folder.
  return gained && analysis.scope.isTemp(gained) && !analysis.scope.rootOf(gained) ? undefined : gained;
}
