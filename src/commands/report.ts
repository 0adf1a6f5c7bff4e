import { visibleLine } from "../platform/visible.ts";
import type { PolicyView } from "../settings/view.ts";

/** What a command has to say, to a script and to a person. The text is safe to print. */
export interface Report {
  value: unknown;
  text: string;
}

/** Lines that may hold a project's or an agent's text. */
export const safeText = (lines: string[]): string => lines.map(visibleLine).join("\n");

export const report = (value: unknown, lines: string[]): Report => ({ value, text: safeText(lines) });

export const warningsIn = ({ problems, notes }: PolicyView): string[] => [
  ...problems.map((problem) => `problem: ${problem}`),
  ...notes.map((note) => `note: ${note}`),
];
