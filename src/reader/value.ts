import type { Discard, GitEffect } from "../core/git-effect.ts";
import { ANY, BELOW, MARK, ONE, SET, STAR } from "../core/marks.ts";

export * from "../core/marks.ts";

/**
 * A word, a stream or a file's content, as far as it is known before anything runs. What is not known is a mark in the
 * text, so that joining and splitting keep the rest: `"$DIR/out"` is `ANY + "/out"`, and `find src` prints `src/BELOW`.
 */
export interface Value {
  readonly text: string;
  /** The word as a glob, with its wildcards as marks, when the shell will match it against file names. */
  readonly pattern?: string;
  /** How the unknown part was written, for the reason: `$BUILD_DIR`. Where all is known, the substitution that gave it. */
  readonly source?: string;
  /** Set when the value is the whole content of this file, which is read only if it turns out to be code. */
  readonly file?: string;
  readonly taint?: Taint;
  /** Set when text was appended to this file. Its earlier content is the unknown first line, and is read only as code. */
  readonly appendedTo?: string;
}

/** Where a value came from, each in words for the reason. It follows the value through pipes, variables and files. */
export interface Taint {
  /** A secret file, a secret store or the whole environment. */
  readonly secret?: string;
  /** The hosts of the service that gave out that secret, which learn nothing when it is shown to them. */
  readonly issuer?: readonly string[];
  /** One variable that is named like a secret. */
  readonly variable?: string;
  /** A download or a decoder. */
  readonly fetched?: string;
  /** A shell that takes its commands from its input. To send its output away makes a reverse shell. */
  readonly shell?: string;
  /** Unknown text that the action hands to a script. That the script is committed does not vouch for it. */
  readonly given?: true;
  /** A search for processes, such as `pgrep node`. */
  readonly processes?: string;
  /** Files as a revision holds them, as from `git show HEAD:a.ts`. To write that over them is this discard. */
  readonly revision?: GitEffect & Discard;
  /** Uncommitted edits, as from `git diff`. To apply them in reverse is this discard. */
  readonly edits?: GitEffect & Discard;
}

const MARKS = /[\uFDD0-\uFDD5]/g;
const RUN_OF_ANY = new RegExp(`${ANY}+`, "g");
const WILDCARDS: Record<string, string> = { "*": STAR, "?": ONE, "[": SET };
const SHOWN: Record<string, string> = { [STAR]: "*", [ONE]: "?", [SET]: "[", [BELOW]: "**" };

/** Every value has every field, in this order: V8 reads objects of one shape much faster. */
export const makeValue = (text: string, source?: string, taint?: Taint, file?: string, pattern?: string): Value => ({
  text,
  source,
  taint,
  file,
  pattern,
  appendedTo: undefined,
});

export const literal = (text: string): Value => makeValue(text);

export const unknown = (source?: string, taint?: Taint): Value => makeValue(ANY, source, taint);

/** The text, when all of it is known. */
export const known = (value: Value | undefined): string | undefined =>
  value === undefined || MARK.test(value.text) ? undefined : value.text;

/** Other text from the same origin, such as a part of the value. */
export const derive = (value: Value, text: string): Value => makeValue(text, value.source, value.taint);

export function mergeTaint(a: Taint | undefined, b: Taint | undefined): Taint | undefined {
  if (!a || !b) return a ?? b;
  const isMixed = a.secret !== undefined && b.secret !== undefined && a.secret !== b.secret;
  return isMixed ? { ...b, ...a, issuer: undefined } : { ...b, ...a };
}

export function concat(values: readonly Value[], separator = ""): Value {
  if (values.length === 1) return values[0] as Value;
  let text: string | undefined;
  let taint: Taint | undefined;
  let source: string | undefined;
  let hasUnknown = false;
  for (const value of values) {
    text = text === undefined ? value.text : text + separator + value.text;
    taint = mergeTaint(taint, value.taint);
    if (value.source !== undefined && (source === undefined || !hasUnknown)) source = value.source;
    hasUnknown ||= value.source !== undefined && MARK.test(value.text);
  }
  return makeValue(text ?? "", source, taint);
}

/** The text with its marks, where a glob stands for each name that it matches. */
export const asPaths = (value: Value): string => value.pattern ?? value.text;

export const markWildcards = (text: string): string =>
  text.replace(/[*?]|\[(?=.+\])/g, (wildcard) => WILDCARDS[wildcard] as string);

export const unmarkWildcards = (text: string): string =>
  text.replace(/[\uFDD3-\uFDD5]/g, (mark) => SHOWN[mark] as string);

/** A word that a program will itself match against file names, as git does with a pathspec. */
export const globbed = (value: Value): Value => ({ ...value, pattern: markWildcards(asPaths(value)) });

/** A short form for a reason. */
export function show(value: Value | string): string {
  const { text, source } = typeof value === "string" ? literal(value) : value;
  const start = text.slice(0, 200).replace(RUN_OF_ANY, ANY);
  const shown = MARK.test(start) ? start.replace(MARKS, (mark) => SHOWN[mark] ?? source ?? "…") : start;
  return shown.length > 100 ? `${shown.slice(0, 99)}…` : shown;
}
