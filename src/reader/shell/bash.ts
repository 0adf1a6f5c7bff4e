import { BUILTINS } from "./builtins.ts";
import type { Dialect } from "./interpreter.ts";
import { addParameter } from "./parameter.ts";
import { parseShell } from "./syntax.ts";

export const BASH: Dialect = {
  parse: parseShell,
  builtin: (name) => BUILTINS.get(name),
  addParameter,
  has: () => false,
};
