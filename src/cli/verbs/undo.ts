import { createInterface } from "node:readline";
import type { Client } from "../../client/client.ts";
import { asOperator } from "../../commands/operator.ts";
import {
  describePlan,
  describeResult,
  describeSteps,
  listSteps,
  parseUndo,
  planUndo,
  restore,
  type UndoDialogue,
  undoWith,
} from "../../commands/undo.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import type { UndoChoice, UndoPlan, UndoRequest, UndoResult } from "../../undo/protocol.ts";
import { choose } from "../choose.ts";
import { paint, print, printJson, printResult, type Style, warn } from "../output.ts";
import { parseFlags } from "../verb.ts";

export const help = `vanta undo               show what the last action changed, and take it back; again for the one before
vanta undo ID            the same for a step from the list
vanta undo turn          the same for all that followed the last prompt
vanta undo redo          take back the last undo
vanta undo list          what can be undone
vanta undo diff [ID | turn | redo]    only show what would change

  --yes            do not ask. Where later work is in the way, nothing is restored, unless:
  --keep-later     leave those paths as they are, or
  --force          overwrite them, and restore what is uncertain too; vanta undo redo brings that work back
  --uncertain      also restore the changes that may be someone else's
  --include PATH   restore this path, though it is uncertain or holds later work; may be repeated
  --exclude PATH   leave this path as it is; may be repeated
  --agent NAME     the last action or turn of this agent
  --all            list every step, not only the newest 100
  --json           print JSON
  --root PATH      another project than the one you are in

Exits with 0 when all was put back, 3 when only a part was, and 1 when nothing was.`;

const PARTLY_UNDONE = 3;

const COLOURS: Record<string, Style> = { "+": "green", "-": "red", "@": "cyan", "!": "yellow", "\\": "dim" };

function show(text: string): void {
  for (const line of text.split("\n")) {
    const colour = COLOURS[line.charAt(0)];
    print(colour ? paint(colour, line) : line);
  }
}

/** Ctrl-C and Ctrl-D close the line, and the question is then never answered. */
function readLine(prompt: string): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise<string | undefined>((resolve) => {
    lines.on("close", () => resolve(undefined)).question(`\n${prompt}`, resolve);
  }).finally(() => lines.close());
}

const dialogue: UndoDialogue = {
  show,
  choose: (question, choices) => choose({ show: print, readLine }, question, choices),
};

/** The flags that would let a restore do more than it did. */
function adviceFor({ conflicts, uncertain }: UndoPlan, request: UndoRequest): string {
  const flags = [
    ...(conflicts > 0 && request.later === undefined ? ["--keep-later or --force for the later work"] : []),
    ...(uncertain > 0 && request.uncertain === undefined && request.later !== "overwrite"
      ? ["--uncertain for what is uncertain"]
      : []),
  ];
  return flags.length > 0 ? `add ${flags.join(", and ")}` : "";
}

async function restoreUnasked(client: Client, choice: UndoChoice, request: UndoRequest): Promise<UndoResult> {
  try {
    return await restore(client, choice, request);
  } catch (error) {
    const plan = await planUndo(client, choice, request).catch(() => undefined);
    const advice = plan && adviceFor(plan, request);
    throw advice ? new VantaError("conflict", `${messageOf(error)}; ${advice}`) : error;
  }
}

const exitCodeOf = (result: UndoResult | undefined): number =>
  !result ? 1 : result.uncovered.length > 0 ? PARTLY_UNDONE : 0;

export function run(args: string[]): Promise<number | undefined> {
  const { values, positionals } = parseFlags(args, {
    yes: { type: "boolean", short: "y" },
    force: { type: "boolean" },
    "keep-later": { type: "boolean" },
    uncertain: { type: "boolean" },
    include: { type: "string", multiple: true },
    exclude: { type: "string", multiple: true },
    agent: { type: "string" },
    all: { type: "boolean" },
    json: { type: "boolean" },
    root: { type: "string" },
  });
  const order = parseUndo(positionals);
  if (values.force && values["keep-later"]) throw new VantaError("invalid", "give --force or --keep-later, not both");
  const request: UndoRequest = {
    later: values.force ? "overwrite" : values["keep-later"] ? "keep" : undefined,
    uncertain: values.uncertain ? "restore" : undefined,
    ...{ include: values.include, exclude: values.exclude, agent: values.agent },
  };
  return asOperator(async (client) => {
    if (order.verb === "list") {
      return printResult(await listSteps(client, values.all ? 10 ** 6 : undefined), values.json, describeSteps);
    }
    if (order.verb === "restore" && values.yes) {
      const result = await restoreUnasked(client, order.choice, request);
      printResult(result, values.json, describeResult);
      return exitCodeOf(result);
    }
    if (order.verb === "restore" && process.stdin.isTTY && !values.json) {
      return exitCodeOf(await undoWith(client, order, dialogue, request));
    }
    const plan = await planUndo(client, order.choice, request);
    if (values.json) printJson(plan);
    else show(describePlan(plan));
    if (order.verb === "diff") return 0;
    warn("nothing was changed: there is no terminal to ask at, so add --yes");
    return 1;
  }, values.root);
}
