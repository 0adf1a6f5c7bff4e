import type { Suggestion } from "../core/permissions/shapes.ts";
import type { Detail } from "../kernel/protocol.ts";
import type { ToolResult } from "./tools/tool.ts";

export interface Question {
  /** The request's number in the queue. */
  id: number;
  action: string;
  reasons: string[];
  diff?: string;
  /** The input that `action` leaves out, where no diff shows it. */
  detail?: Detail;
  rules: Suggestion;
  /** It is the sandbox that asks. "Always" then keeps the opening, and saves no rule. */
  opensSandbox?: boolean;
  /** What more a yes covers in this session. "Once" is then on offer, which covers none of it. */
  grants?: string[];
}

export interface Answer {
  choice: "yes" | "once" | "session" | "always" | "no" | "never";
  note?: string;
}

/** Where a session is shown. Every text may be someone else's, and it is the surface that makes it safe to draw. */
export interface Surface {
  /** The next piece of the model's message. */
  say(text: string): void;
  /** What is being waited for; nothing once the wait is over. */
  busy(label?: string): void;
  toolStarted(action: string): void;
  toolEnded(tool: string, result: ToolResult): void;
  note(text: string): void;
  warn(text: string): void;
  /** Absent when nobody is there. Rejects when `withdrawn` aborts. */
  ask?(question: Question, withdrawn: AbortSignal): Promise<Answer>;
}

/** For a warning whose cause stays, and would otherwise be repeated at every step. */
export function onceEach(warn: (text: string) => void): (text: string) => void {
  const given = new Set<string>();
  return (text) => {
    if (given.has(text)) return;
    given.add(text);
    warn(text);
  };
}
