// What a replay counts. None of it grows with the number of calls.
import type { Decision } from "../core/permissions/decision.ts";
import { onlyLooks } from "../kernel/hosts/prompts.ts";
import type { Judgement } from "./judge.ts";
import { byScenario, type Cause, SCENARIOS, type Scenario } from "./scenarios.ts";
import type { Site } from "./sites.ts";
import type { PastCall } from "./transcripts/reader.ts";

/** Time counts as worked in slots of this length, each of which holds a call. Sessions side by side count once. */
export const SLOT_MINUTES = 10;

export class Tally {
  readonly decisions = byScenario((): Record<Decision["decision"], number> => ({ allow: 0, ask: 0, deny: 0 }));
  /** Of prompts. */
  readonly causes = new Map<Cause, Record<Scenario, number>>();
  readonly sources: Record<PastCall["source"], number> = { claude: 0, codex: 0, log: 0 };
  readonly projects = new Set<string>();
  readonly goneProjects = new Set<string>();
  readonly policyProblems = new Set<string>();
  /** Calls that auto mode allows, and for which the host may have shown a prompt of its own. */
  hostPrompts = 0;
  from?: string;
  to?: string;
  readonly #slots = new Set<number>();

  get actions(): number {
    return this.sources.claude + this.sources.codex + this.sources.log;
  }

  get hours(): number {
    return (this.#slots.size * SLOT_MINUTES) / 60;
  }

  add({ source, at, hostMayPrompt }: PastCall, { policy, isGone }: Site, { rulings, subject }: Judgement): void {
    this.sources[source]++;
    for (const scenario of SCENARIOS) {
      const { decision, cause } = rulings[scenario];
      this.decisions[scenario][decision]++;
      if (decision !== "ask" || !cause) continue;
      const counts = this.causes.get(cause) ?? byScenario(() => 0);
      counts[scenario]++;
      this.causes.set(cause, counts);
    }
    if (hostMayPrompt && rulings.auto.decision === "allow" && !onlyLooks(subject.verdict.effects)) {
      this.hostPrompts++;
    }
    this.projects.add(policy.scope.project);
    if (isGone) this.goneProjects.add(policy.scope.project);
    for (const problem of policy.problems) this.policyProblems.add(problem);
    if (at !== undefined) this.#addTime(at);
  }

  #addTime(at: string): void {
    const time = Date.parse(at);
    if (Number.isNaN(time)) return;
    this.#slots.add(Math.floor(time / (SLOT_MINUTES * 60_000)));
    if (this.from === undefined || at < this.from) this.from = at;
    if (this.to === undefined || at > this.to) this.to = at;
  }
}
