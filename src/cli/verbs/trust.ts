import { confirm } from "@clack/prompts";
import type { Client } from "../../client/client.ts";
import { needsTrust, showTrust } from "../../commands/hooks.ts";
import { asOperator } from "../../commands/operator.ts";
import { VantaError } from "../../platform/errors.ts";
import type { PolicyView } from "../../settings/view.ts";
import { print, printJson } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta trust [--yes]    show this project's hooks, their scripts and its plugins, and let them run
vanta trust --show     only show them
vanta trust --revoke   stop them running

They run as you, outside the gate. Trust ends when one of the files that were shown changes.
--yes does not ask, for scripts. --json prints JSON.`;

async function give(operator: Client, shown: PolicyView, yes: boolean | undefined): Promise<PolicyView> {
  if (needsTrust(shown) && !yes) {
    if (!process.stdin.isTTY)
      throw new VantaError("invalid", "nothing was trusted: there is no terminal to ask in; add --yes");
    const answer = await confirm({
      message: "Let all this run as you, outside the gate?",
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
      if (!values.json)
        print(
          view.trust.hooks.state === "none" && view.trust.plugins.state === "none" ? "Nothing to trust." : "Trusted.",
        );
    }
    if (values.json) printJson(showTrust(view).value);
    return undefined;
  });
}
