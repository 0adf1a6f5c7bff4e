// The parsers of inline code take longer to load than most verdicts take in all, so each is loaded on first use.
import type { parser as python } from "@lezer/python";
import type { Parser } from "acorn";
import { requireBuilt } from "./compiled.ts";
import { builtFile } from "./installation.ts";

export function lazily<T>(name: string): () => T {
  let loaded: T | undefined;
  return () => {
    loaded ??= requireBuilt<{ parser: T }>(builtFile(name)).parser;
    return loaded;
  };
}

export const pythonParser = lazily<typeof python>("python-parser.cjs");
export const javaScriptParser = lazily<typeof Parser>("javascript-parser.cjs");
export const typeScriptParser = lazily<typeof Parser>("typescript-parser.cjs");
