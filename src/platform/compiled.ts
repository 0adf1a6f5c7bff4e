// Compiling the classifier takes longer than all else that `vanta assess` or a starting kernel does, so the build keeps V8's work.
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { Script } from "node:vm";

export const codeCacheOf = (file: string): string => `${file}.v8`;

/** Runs a CommonJS file. Another version of Node turns the cache down, and compiles as usual. */
export function runCompiled<Exports>(file: string, cachedData?: Buffer): { exports: Exports; script: Script } {
  const source = `(function (module, exports, require, __filename, __dirname) {${readFileSync(file, "utf8")}\n})`;
  const script = new Script(source, { filename: file, cachedData });
  const module = { exports: {} };
  script.runInThisContext()(module, module.exports, createRequire(file), file, dirname(file));
  return { exports: module.exports as Exports, script };
}

/** As `require`, with the build's code cache when the file has one. */
export function requireBuilt<Exports>(file: string): Exports {
  const cache = codeCacheOf(file);
  return existsSync(cache) ? runCompiled<Exports>(file, readFileSync(cache)).exports : createRequire(file)(file);
}
