import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import type { Analysis, Frame, Readers } from "../analysis.ts";
import { Context } from "../context.ts";
import { MAX_TEXT, PastLimit, SMALL_STRIDE } from "../limits.ts";
import { runCommand } from "../programs/dispatch.ts";
import { readCommand, readScript } from "../shell/read.ts";
import { readSentence } from "../words/sentence.ts";
import { callsMeantBy } from "../words/text.ts";
import { BadInput, required, TOOLS, toolPath } from "./known.ts";
import { readUnfamiliar } from "./unfamiliar.ts";

export const readers: Readers = { command: runCommand, shell: readScript };

const NO_VARIABLES: Frame["variables"] = new Map();

function textOf(input: unknown, name: string): string {
  const text = required(fieldsOf(input), name);
  if (text.length > MAX_TEXT) throw new PastLimit("it is longer than 1 MiB");
  return text;
}

/** Counts a text's length as work, before anything looks into it. */
function weighed(analysis: Analysis, text: string): string {
  analysis.spend(Math.min(text.length >> 6, SMALL_STRIDE));
  return text;
}

function readTool(context: Context, { tool, input, shell, claim }: ToolCall, offset: number | undefined): void {
  for (const field of Object.values(fieldsOf(input))) if (typeof field === "string") weighed(context.analysis, field);
  if (tool === "shell_cmd") readCommand(context, textOf(input, "command"), offset, shell);
  else if (tool === "plain_words") readSentence(context, textOf(input, "text"));
  else if (Object.hasOwn(TOOLS, tool)) TOOLS[tool as keyof typeof TOOLS](context, fieldsOf(input));
  else readUnfamiliar(context, tool, input, claim);
}

export function readCall(analysis: Analysis, call: ToolCall): void {
  const context = new Context(analysis, {
    cwd: analysis.world.root,
    variables: NO_VARIABLES,
    stdin: undefined,
    span: undefined,
    by: undefined,
    elsewhere: undefined,
    isCommitted: undefined,
    cdFailed: false,
    depth: 0,
  });
  try {
    if (call.cwd && call.cwd !== analysis.world.root) context.chdir(toolPath(context, call.cwd));
    if (call.tool !== "plain_words") readTool(context, call, 0);
    else
      for (const meant of callsMeantBy(weighed(analysis, textOf(call.input, "text")), analysis.added))
        readTool(context, meant, meant.offset);
    context.finish();
    const link = analysis.disk.doubtfulLink;
    if (link) context.unreadable(`replaces the link ${analysis.scope.show(link)} and then follows it`);
  } catch (error) {
    if (!(error instanceof BadInput)) throw error;
    context.unreadable(`cannot be read: ${error.message}`);
  }
}
