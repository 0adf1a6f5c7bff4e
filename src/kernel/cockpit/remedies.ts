// What would spare the prompts that a search of the log finds. `vanta replay` does this for a whole history.
import { setImmediate as nextTurn } from "node:timers/promises";
import { GAP, loggedCall } from "../../audit/logged-call.ts";
import type { LogFilter, ProjectEntry } from "../../audit/query.ts";
import { type ProjectLog, searchLogs } from "../../audit/search.ts";
import { decideOn, withRules } from "../../core/permissions/decide.ts";
import type { Rule } from "../../core/permissions/shapes.ts";
import type { Subject } from "../../core/permissions/subject.ts";
import { isNeverProposed, suggest } from "../../core/permissions/suggest.ts";
import { redact } from "../../secrets/redact.ts";
import type { Policy } from "../../settings/policy.ts";
import { type GateParts, judgeRequest } from "../gate.ts";
import { subjectOf } from "../judge.ts";
import type { Checkout } from "../project.ts";
import type { Remedies } from "./protocol.ts";

const MOST_TRIED = 100;
const MOST_CANDIDATES = 10;
const MOST_OFFERED = 3;

export interface RemedyParts extends Pick<GateParts, "assessor" | "sessions" | "permissions"> {
  projects: { checkout(folder: string): Checkout };
}

interface Prompt {
  policy: Policy;
  subject: Subject;
}

async function latestPrompts(logs: ProjectLog[], filter: LogFilter): Promise<ProjectEntry[]> {
  const found: ProjectEntry[] = [];
  let cursor: string | undefined;
  do {
    const page = await searchLogs(logs, { ...filter, outcome: "asked", limit: MOST_TRIED - found.length, cursor });
    found.push(...page.entries);
    cursor = page.next ?? undefined;
  } while (cursor && found.length < MOST_TRIED);
  return found;
}

async function judgedAgain(
  parts: RemedyParts,
  { project, tool = "plain_words", event, cwd }: ProjectEntry,
): Promise<Prompt> {
  const checkout = parts.projects.checkout(project);
  const judged = await judgeRequest(parts, checkout, { action: { ...loggedCall(tool, event), cwd } });
  return { policy: parts.permissions.policy(checkout), subject: subjectOf(judged) };
}

/** The rules that "Always" would have saved, those that most prompts need first. */
function candidatesFor(prompts: Prompt[]): Rule[][] {
  const votes = new Map<string, { rules: Rule[]; count: number }>();
  for (const { policy, subject } of prompts) {
    const rules = subject.verdict.findings.some(isNeverProposed) ? [] : suggest(policy, subject, redact).always;
    const key = JSON.stringify(rules);
    if (rules.length > 0) votes.set(key, { rules, count: (votes.get(key)?.count ?? 0) + 1 });
  }
  const commonest = [...votes.values()].sort((a, b) => b.count - a.count);
  return commonest.slice(0, MOST_CANDIDATES).map(({ rules }) => rules);
}

export async function remediesFor(parts: RemedyParts, logs: ProjectLog[], filter: LogFilter): Promise<Remedies> {
  // A text with a gap is another action than the one that was asked about, and no rule lifts what undo or the sandbox asks.
  const entries = (await latestPrompts(logs, filter)).filter(
    ({ event, layer }) => !GAP.test(event) && layer !== "undo" && layer !== "sandbox",
  );
  const asking: Prompt[] = [];
  for (const entry of entries) {
    const prompt = await judgedAgain(parts, entry);
    if (decideOn(prompt.policy, prompt.subject).decision === "ask") asking.push(prompt);
    await nextTurn();
  }
  const sparedBy = (rules: Rule[]): number =>
    asking.filter(
      ({ policy, subject }) =>
        (rules.length > 0 ? decideOn(withRules(policy, rules), subject) : decideOn(policy, subject, "auto"))
          .decision === "allow",
    ).length;
  const remedies: Remedies["remedies"] = [];
  for (const rules of [[], ...candidatesFor(asking)]) {
    remedies.push({ rules, spared: sparedBy(rules) });
    await nextTurn();
  }
  return {
    tried: entries.length,
    alreadySpared: entries.length - asking.length,
    remedies: remedies
      .filter(({ spared }) => spared > 0)
      .sort((a, b) => b.spared - a.spared)
      .slice(0, MOST_OFFERED),
  };
}
