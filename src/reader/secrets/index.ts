// Follows secrets by their value through an action whose other effects have been read.
import type { ToolCall } from "../../core/action.ts";
import type { Effect } from "../../core/effect.ts";
import { fieldsOf } from "../../core/phrase.ts";
import { noteSecretArguments } from "../../secrets/redact.ts";
import type { Analysis } from "../analysis.ts";
import { readCommits } from "./committed.ts";
import { excuseNamesOnly } from "./names-only.ts";
import { readPrints } from "./printed.ts";
import { SecretReading } from "./reading.ts";
import { readSends } from "./sent.ts";
import { readStoredMarkers, readWrites } from "./written.ts";

/** What an edit takes out of a file is not put anywhere. */
function givenText(input: unknown): string {
  const strings: string[] = [];
  const pending: [string, unknown][] = [["", input]];
  for (const [key, value] of pending) {
    if (typeof value === "object" && value !== null) for (const entry of Object.entries(value)) pending.push(entry);
    else if (typeof value === "string" && key !== "old_string") strings.push(value);
  }
  return strings.join("\n");
}

function putsNothingAnywhere({ kind }: Effect): boolean {
  return kind === "run" || kind === "read" || kind === "list" || kind === "opaque";
}

export function readSecrets(analysis: Analysis, { tool, input, unmaskedOutput }: ToolCall): void {
  const { command, text } = fieldsOf(input);
  const line = tool === "shell_cmd" ? command : tool === "plain_words" ? text : undefined;
  const reading =
    typeof line === "string"
      ? new SecretReading(analysis, line, "")
      : new SecretReading(analysis, "", givenText(input));
  excuseNamesOnly(reading);
  // Before the readers below, whose own `change secret` effects store nothing.
  readStoredMarkers(reading);
  if (typeof line !== "string" || analysis.sends.length > 0 || !analysis.effects.every(putsNothingAnywhere)) {
    readSends(reading, tool);
    readWrites(reading);
    readCommits(reading);
  }
  if (unmaskedOutput) readPrints(reading, tool, input, unmaskedOutput !== true);
  if (analysis.secretArguments.length > 0) noteSecretArguments(reading.command, analysis.secretArguments);
}
