import { once } from "node:events";
import { MAX_TEXT } from "../../reader/limits.ts";
import { jsonLine, printOnlyResult } from "../output.ts";
import { usageError } from "../verb.ts";
import { type Answer, exitCodeOf, type Judge, judgeFor, parseRequest, summary } from "../verdicts.ts";

const USAGE = "vanta assess [--json] [--permission-mode MODE] TEXT | --batch";

export const help = `${USAGE}

Judges a command or a sentence. Needs no kernel, runs nothing and writes nothing.
Exits with 0 for allow, 2 for block and 3 for ask. The answer is JSON, except at a terminal without --json.

  --batch                  read one JSON action a line, print one JSON verdict a line, and exit with 0:
                           {"command"}, {"text"}, {"tool":"read"|"write"|"delete","path"}, {"tool":"fetch","url"}
                           or {"tool","input"}, each with an optional "cwd"
  --permission-mode MODE   default or auto: add the gate's "decision" and the "layer" that made it. The exit
                           code is then the decision's, with 2 for deny`;

/** JSON can spend six characters on one, and a written file's content comes on top. */
const MAX_LINE = 16 * MAX_TEXT;

function judgeLine(line: string, judge: Judge): Answer {
  if (line.length > MAX_LINE) return judge(undefined, "the line is longer than 16 MiB");
  let given: unknown;
  try {
    given = JSON.parse(line);
  } catch {
    return judge(undefined, line.trim() === "" ? "the line is empty" : "the line is not JSON");
  }
  return judge(given);
}

/** Answers each line as soon as it is whole, so that a caller can keep one process and take turns with it. */
async function batch(judge: Judge): Promise<number> {
  const decoder = new TextDecoder();
  let pending = "";
  const answer = (line: string): string => `${jsonLine(judgeLine(line, judge))}\n`;
  for await (const chunk of process.stdin) {
    const [head = "", ...lines] = decoder.decode(chunk, { stream: true }).split("\n");
    if (pending.length <= MAX_LINE) pending += head;
    if (lines.length === 0) continue;
    const whole = [pending, ...lines.slice(0, -1)];
    pending = lines.at(-1) ?? "";
    if (!process.stdout.write(whole.map(answer).join(""))) await once(process.stdout, "drain");
  }
  if (pending !== "") process.stdout.write(answer(pending));
  return 0;
}

export async function run(args: string[]): Promise<number> {
  const request = parseRequest(args, USAGE);
  if (request.batch === (request.text !== undefined)) throw usageError(USAGE);
  const judge = await judgeFor(request);
  if (request.batch) return batch(judge);
  const answer = judge(request.text);
  printOnlyResult(answer, request.json, summary);
  return exitCodeOf(answer);
}
