import { isSecretVariable } from "../../core/scope/secrets.ts";
import type { Context } from "../context.ts";

/** A program prints one environment variable or, without a name, all of them. */
export function printsVariable(context: Context, name?: string): void {
  if (name === undefined) context.reveals("the whole environment", "use secret");
  else if (isSecretVariable(name)) context.act("use secret", `prints $${name}, which holds a secret`);
}
