import { confirm } from "@clack/prompts";
import type { Client } from "../../client/client.ts";
import { needsTrust, showTrust } from "../../commands/hooks.ts";
import { asOperator } from "../../commands/operator.ts";
import { VantaError } from "../../platform/errors.ts";
import type { PolicyView } from "../../settings/view.ts";
import { print, printJson, warn } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta trust [--yes]    show this project's hooks, their scripts, plugins, program tables and allow rules, and trust them
vanta trust --show     only show them
vanta trust --revoke   stop them running

Hooks and plugins run as you, outside the gate. A table says what a program does, and so what is allowed.
Trust ends when one of the files that were shown changes.
--yes does not ask, for scripts. --json prints JSON.`;

async function give(operator: Client, shown: PolicyView, yes: boolean | undefined): Promise<PolicyView> {
  if (needsTrust(shown) && !yes) {
    if (!process.stdin.isTTY)
      throw new VantaError("invalid", "nothing was trusted: there is no terminal to ask in; add --yes");
    const answer = await confirm({
      message: "Trust all this? Hooks and plugins run as you, outside the gate.",
      initialValue: false,
      output: process.stderr,
    });
    if (answer !== true) throw new VantaError("forbidden", "nothing was trusted");
  }
  return operator.post("/api/trust", { digest: shown.trust.digest, path: process.env.PATH });
}

export function run(args: string[]): Promise<undefined> {
  const flag = { type: "boolean" } as const;
  const { values, positionals } = parseFlags(args, {
    yes: { ...flag, short: "y" },
    show: flag,
    revoke: flag,
    json: flag,
  });
  if (positionals.length > 0) throw usageError("vanta trust [--yes | --show | --revoke]");
  return asOperator(async (operator) => {
    let view = await (values.revoke
      ? operator.post<PolicyView>("/api/trust/revoke")
      : operator.get<PolicyView>("/api/policy"));
    if (!values.json) print(showTrust(view).text);
    if (!values.revoke && !values.show) {
      if (values.json && !values.yes) process.stderr.write(`${showTrust(view).text}\n`);
      view = await give(operator, view, values.yes);
      const { hooks, plugins, programs, rules } = view.trust;
      const isEmpty = [hooks, plugins, programs, rules].every((part) => (part?.state ?? "none") === "none");
      if (!values.json) print(isEmpty ? "Nothing to trust." : "Trusted.");
      for (const problem of view.problems) warn(problem);
    }
    if (values.json) printJson(showTrust(view).value);
    return undefined;
  });
}
