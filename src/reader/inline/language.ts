// What describes a language and its library, and what a library's function may ask of the evaluator.
import type { Analysis } from "../analysis.ts";
import type { Context } from "../context.ts";
import type { Value } from "../value.ts";
import type { AbstractValue } from "./abstract-value.ts";
import type { Code } from "./code.ts";

export interface Evaluator {
  readonly context: Context;
  readonly language: Language;
  /** The script's own path, then its arguments. */
  readonly argv: readonly Value[];
  /** Modules whose names were all imported. */
  readonly opened: string[];
  /** Reads a whole program. A function that nothing is seen to call may still be called, with anything. */
  run(program: Code): AbstractValue;
  call(callee: AbstractValue, args: AbstractValue[]): AbstractValue;
  member(of: AbstractValue, key: string): AbstractValue;
}

/** One call, with every choice among its arguments settled. `self` is what a method is called on. */
export interface Use {
  evaluator: Evaluator;
  context: Context;
  name: string;
  self: AbstractValue;
  args: AbstractValue[];
}

/** Does what a function does, and returns its result where something is known of it. */
// biome-ignore lint/suspicious/noConfusingVoidType: most behaviours only act, and return nothing.
export type Behaviour = (use: Use) => AbstractValue | undefined | void;

/** Spellings share a key. `.name` is a method of the code's own values, and `*.name` one of anything at all. */
export type Library = Record<string, Behaviour>;

export interface Language {
  name: string;
  hasKeywords: boolean;
  /** Calls `fault` at a syntax error, and returns as much as could be read. */
  parse(text: string, fault: () => void, analysis: Analysis): Code;
  /** One name for the several ways of reaching a function. */
  canonical(name: string): string;
  functions: Library;
  properties: Library;
  /** Modules and globals whose other functions only compute. */
  pure: RegExp;
  /** Modules that can do anything, so that a function of theirs that is not listed is not understood. */
  potent: RegExp;
  /** The modules that act, and the functions of theirs that do. */
  acting: RegExp;
}
