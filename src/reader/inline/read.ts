// Reading a program in Python or JavaScript into effects.
import type { Context } from "../context.ts";
import { PastLimit } from "../limits.ts";
import { literal, type Value } from "../value.ts";
import type { AbstractValue } from "./abstract-value.ts";
import { evaluateText } from "./actions.ts";
import { CodeEvaluator } from "./evaluate.ts";
import { javaScript } from "./javascript.ts";
import type { Language } from "./language.ts";
import { python } from "./python.ts";

/** `argv` is the script's own path, then its arguments. Returns the value of its last expression. */
export type Reader = (context: Context, source: Value | string, argv?: readonly Value[]) => AbstractValue;

function readerOf(describe: () => Language): Reader {
  let language: Language | undefined;
  return (context, source, argv = [literal("-")]) => {
    language ??= describe();
    try {
      return evaluateText(
        new CodeEvaluator(context, language, argv),
        typeof source === "string" ? literal(source) : source,
      );
    } catch (error) {
      throw error instanceof RangeError ? new PastLimit(`its ${language.name} is nested too deeply`) : error;
    }
  };
}

export const readPython = readerOf(python);
export const readJavaScript = readerOf(javaScript);
