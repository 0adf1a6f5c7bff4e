// From the text of a file that somebody added to its tables.
import { findNodeAtLocation, type JSONPath, parse, parseTree } from "jsonc-parser";
import { faultAt, parseJsonc } from "../platform/config.ts";
import { sha256 } from "../platform/hash.ts";
import { catalogSchema } from "./schema.ts";
import type { CatalogFile } from "./table.ts";

export const tableParser = {
  /** Throws "PATH:LINE: what is wrong". */
  parse: (text: string, path: string): CatalogFile => parseJsonc(catalogSchema, text, path),

  /** The same kind of error, for the value that the keys lead to. */
  fault(text: string, path: string, keys: JSONPath, what: string): Error {
    const tree = parseTree(text, [], { allowTrailingComma: true });
    const offset = (tree && findNodeAtLocation(tree, keys)?.offset) ?? 0;
    return faultAt(path, text.slice(0, offset).split("\n").length, what);
  },

  /** Any JSON with comments, as far as it can be read. */
  parseAny: (text: string): unknown => parse(text),

  hash: sha256,
};
