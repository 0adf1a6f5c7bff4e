import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import type { ToolCall } from "../../core/action.ts";
import type { GateAnswer } from "../../kernel/protocol.ts";
import { VantaError } from "../../platform/errors.ts";

/** What the model is told of a tool. `parameters` is a JSON Schema. */
export interface ToolSchema {
  name: string;
  description: string;
  parameters: object;
}

export interface ToolResult {
  ok: boolean;
  output: string;
  png?: Buffer;
  /** Drawn for the person in place of the output. */
  diff?: string;
}

export interface ToolContext {
  root: string;
  /** The gate's Allow for this very call. */
  permit: GateAnswer;
  signal: AbortSignal;
  /** Gates a further step, and throws unless it is allowed. */
  gate(call: ToolCall): Promise<GateAnswer>;
}

/** A call that has been read but not yet done. Making one touches nothing. */
export interface Plan {
  /** What the gate judges. */
  input: unknown;
  /** A plugin's own words for the call, which are judged as well. */
  phrase?: string;
  /** What the approval prompt shows above the action: for an edit, its diff. The model never sees it, nor why it failed. */
  preview?(asked: GateAnswer): string;
  perform(context: ToolContext): Promise<ToolResult> | ToolResult;
}

export interface Tool {
  schema: ToolSchema;
  /** Throws for arguments that the tool cannot take. */
  plan(input: unknown): Plan;
}

/** What the model gives is checked, and fields that the tool does not declare never reach the gate. */
export function defineTool<const Entries extends v.ObjectEntries>(
  name: string,
  description: string,
  entries: Entries,
  plan: (input: v.InferOutput<v.ObjectSchema<Entries, undefined>>) => Omit<Plan, "input"> & { input?: unknown },
): Tool {
  const schema = v.object(entries);
  const { $schema: _, ...parameters } = toJsonSchema(schema);
  return {
    schema: { name, description, parameters },
    plan(raw) {
      // Models write null for an argument that they mean to leave out.
      const given = Object.fromEntries(Object.entries(raw as object).filter(([, value]) => value !== null));
      const parsed = v.safeParse(schema, given);
      if (parsed.success) return { input: parsed.output, ...plan(parsed.output) };
      const faults = parsed.issues.map((issue) =>
        issue.input === undefined ? `${v.getDotPath(issue)} is missing` : `${v.getDotPath(issue)}: ${issue.message}`,
      );
      throw new VantaError("invalid", `Bad arguments: ${faults.join("; ")}`);
    },
  };
}

export const text = (description: string): v.GenericSchema<string> =>
  v.pipe(v.string(), v.minLength(1, "it is empty"), v.description(description));

export const count = (description: string): v.GenericSchema<number> =>
  v.pipe(v.number(), v.integer(), v.minValue(0), v.description(description));
