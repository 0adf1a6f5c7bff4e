// A step that asks to run apart. Unread code can ask too, and has had time to change the project, so the step must be
// one that the gate let through, word for word, and is read again before it runs.
import { isWithin } from "../../core/scope/paths.ts";
import { findRoot } from "../../platform/project.ts";
import { shellQuote } from "../../platform/quote.ts";
import type { Confinement } from "./confinement.ts";
import type { Judgement } from "./grants.ts";
import type { Variables } from "./network.ts";
import { findProgram, trustedPath } from "./programs.ts";
import { runsUnreadHere, stepsOf } from "./steps.ts";

export interface ClearedStep {
  command: string;
  verdict: Judgement;
  runsUnread: boolean;
  program: string;
  variables: Variables;
}

/** The variables that the line itself sets. Undefined if one has a value that the line does not show. */
function assignedIn(line: string, before: Variables, now: Variables): Record<string, string> | undefined {
  const assigned = Object.entries(now).flatMap(([name, value = ""]) =>
    value !== before[name] && /^\w+$/.test(name) && new RegExp(`\\b${name}=`).test(line) ? [{ name, value }] : [],
  );
  const isShown = ({ name, value }: (typeof assigned)[number]): boolean =>
    ["", "'", '"'].some((quote) => line.includes(`${name}=${quote}${value}${quote} `));
  return assigned.every(isShown) ? Object.fromEntries(assigned.map(({ name, value }) => [name, value])) : undefined;
}

export async function clearStep(
  { ticket, apart, env, world }: Confinement,
  asked: { words: string[]; cwd: string; env: Variables },
  assess: (command: string) => Promise<Judgement>,
): Promise<ClearedStep | undefined> {
  const at = apart.findIndex(({ words }) => JSON.stringify(words) === JSON.stringify(asked.words));
  const assigned = assignedIn(ticket.command.replace(/[;&\n]/g, " "), env, asked.env);
  const PATH = trustedPath(env, world.root);
  const program = findProgram(asked.words[0] ?? "", PATH);
  const isAtHome = isWithin(asked.cwd, world.root) || asked.cwd === ticket.cwd;
  const [step] = at >= 0 && assigned && program && isAtHome ? apart.splice(at, 1) : [];
  if (!step || !assigned || !program) return undefined;

  const assignments = Object.entries(assigned).map(([name, value]) => `${name}=${shellQuote(value)}`);
  const command = [...assignments, ...asked.words.map(shellQuote)].join(" ");
  const verdict = await assess(command);
  const runsUnread = stepsOf(verdict).some(runsUnreadHere);
  const known = new Set(ticket.verdict.findings.map(({ rule }) => rule));
  // Unread code cannot change the project's own repository, so what git does there is what the gate saw.
  const isAsJudged =
    (asked.words[0] === "git" && asked.words[1] !== "-C" && findRoot(asked.cwd) === world.root) ||
    verdict.findings.every(({ rule }) => known.has(rule));
  if (!isAsJudged || (runsUnread && !runsUnreadHere(step))) return undefined;
  return { command, verdict, runsUnread, program, variables: { ...assigned, PATH, PWD: asked.cwd } };
}
