// The person at the terminal, for set-up. An answer is a line, so that no stray Enter reaches the next question.
import { createInterface } from "node:readline";
import { VantaError } from "../platform/errors.ts";
import type { Person } from "../setup/conversation.ts";
import { paint, print } from "./output.ts";

const WIDEST = 100;

/** Breaks at spaces. Later lines start under the first one's text. */
function wrapped(line: string, width: number): string {
  const [lead = ""] = /^ *(?:[✓✗] )?/.exec(line) ?? [];
  const room = Math.max(20, width - lead.length - 1);
  const pieces = line.slice(lead.length).match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, "g")) ?? [];
  return lead + pieces.join(`\n${" ".repeat(lead.length)}`);
}

export function say(...lines: string[]): void {
  const { isTTY, columns } = process.stdout;
  for (const line of lines) {
    const text = isTTY ? wrapped(line, Math.min(columns || WIDEST, WIDEST)) : line;
    print(text.replace(/(?<=^ *)[✓✗]/, (mark) => paint(mark === "✓" ? "green" : "red", mark)));
  }
}

function readLine(prompt: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise((resolve, reject) => {
    const leave = (): void => {
      print();
      reject(new VantaError("invalid", "nothing was changed"));
    };
    lines.once("close", leave).question(prompt, (answer) => {
      lines.off("close", leave).close();
      resolve(answer.trim().toLowerCase());
    });
  });
}

async function ask(question: string, byDefault: boolean, showMore?: () => void): Promise<boolean> {
  const keys = `${byDefault ? "Y/n" : "y/N"}${showMore ? ", or d to see the change" : ""}`;
  for (;;) {
    const answer = await readLine(`${paint("bold", question)} [${keys}] `);
    if (answer === "") return byDefault;
    if (/^(?:y|yes|n|no)$/.test(answer)) return answer.startsWith("y");
    if (showMore && /^d(?:iff)?$/.test(answer)) showMore();
    else print("Please answer y or n.");
  }
}

export const personAtTerminal: Person = {
  say,
  agrees: ask,
  agreesAfterLooking: (question, showMore) => ask(question, true, showMore),
  async waitFor(line, work) {
    process.stdout.write(paint("dim", line));
    try {
      return await work();
    } finally {
      process.stdout.write(`\r${" ".repeat(line.length)}\r`);
    }
  },
};
