import * as v from "valibot";
import { describeOutcome, fireHooks, listHooks } from "../../commands/hooks.ts";
import { asOperator } from "../../commands/operator.ts";
import { HOOK_EVENTS, inputSchema } from "../../hooks/input.ts";
import type { HookInput } from "../../hooks/shapes.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import type { PolicyView } from "../../settings/view.ts";
import { printResult } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta hooks [list]              your hooks and this project's, and whether they are trusted
vanta hooks test EVENT [TOOL]   run the hooks of an event on a made-up input; no tool runs

EVENT is one of ${HOOK_EVENTS.join(", ")}.

  --args JSON           the tool's arguments; by default {"command":"true"}, for shell_cmd
  --prompt TEXT         for UserPromptSubmit
  --failed              for PostToolUse: the tool has failed
  --session-type TYPE   interactive or one-shot
  --maintenance         as under vanta --maintenance

A test exits with 2 when a hook blocks, and with 1 when one fails or is not trusted. --json prints JSON.`;

const FLAGS = {
  json: { type: "boolean" },
  tool: { type: "string" },
  args: { type: "string" },
  prompt: { type: "string", default: "a test prompt" },
  failed: { type: "boolean" },
  "session-type": { type: "string" },
  maintenance: { type: "boolean" },
} as const;

type Flags = ReturnType<typeof parseFlags<typeof FLAGS>>["values"];

function argumentsIn(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw new VantaError("invalid", `--args is not JSON: ${messageOf(error)}`);
  }
}

/** The schema keeps the fields that belong to the event. */
function sampleInput(event: string, tool: string, flags: Flags): HookInput {
  const parsed = v.safeParse(inputSchema, {
    event,
    tool,
    args: argumentsIn(flags.args ?? (tool === "shell_cmd" ? '{"command":"true"}' : "{}")),
    result: { ok: !flags.failed, output: "" },
    prompt: flags.prompt,
    source: "startup",
    finalResponse: "",
    turnIndex: 0,
    sessionType: flags["session-type"],
    maintenance: flags.maintenance,
  });
  if (!parsed.success) throw new VantaError("invalid", parsed.issues[0].message);
  return parsed.output;
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseFlags(args, FLAGS);
  const [verb = "list", event = "", tool = values.tool ?? "shell_cmd", ...extra] = positionals;
  if (verb === "list" && event === "") {
    const { value, text } = listHooks(await asOperator((operator) => operator.get<PolicyView>("/api/policy")));
    return printResult(value, values.json, () => text) ?? 0;
  }
  if (verb !== "test" || !HOOK_EVENTS.some((name) => name === event) || extra.length > 0) {
    throw usageError(`vanta hooks [list | test ${HOOK_EVENTS.join("|")} [TOOL]]`);
  }
  const input = sampleInput(event, tool, values);
  const outcome = await asOperator((operator) => fireHooks(operator, input));
  printResult(outcome, values.json, () => describeOutcome(event, outcome));
  return outcome.blocked !== undefined ? 2 : Math.min(outcome.notices.length, 1);
}
