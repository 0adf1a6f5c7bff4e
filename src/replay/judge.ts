// Judges each past call as the gate would today, as the next one of its session.
import { recordedVerdict } from "../core/judge.ts";
import { emptyMemory, expect, isWarning, type Lesson, learn, type Memory, teachesAnything } from "../core/memory.ts";
import { withReadable } from "../core/permissions/decide.ts";
import type { Subject } from "../core/permissions/subject.ts";
import { describeCall } from "../core/phrase.ts";
import type { Verdict } from "../core/verdict.ts";
import type { Host } from "../hosts/host.ts";
import { hostNamed } from "../hosts/index.ts";
import { ownFoldersIn, readableFoldersIn } from "../hosts/own-folders.ts";
import { grantsOf, opensNothing } from "../kernel/containment/grants.ts";
import { needsOutside, runsUnreadHere, stepsOf } from "../kernel/containment/steps.ts";
import { RecentMap } from "../platform/recent.ts";
import type { World } from "../platform/world.ts";
import { assessIn } from "../reader/assess.ts";
import { byScenario, isStopped, type Ruling, rulingOn, type Scenario } from "./scenarios.ts";
import type { Sites } from "./sites.ts";
import type { PastCall } from "./transcripts/reader.ts";

/** Agents run the same short commands, and read the same files, again and again. */
const REUSED = { tools: ["shell_cmd", "read_file"], longest: 200, count: 2000 };
const OPEN_SESSIONS = 50;
/** How many of a session's latest questions may still turn out to have been refused. */
const OPEN_QUESTIONS = 32;

export interface Judgement {
  subject: Subject;
  rulings: Record<Scenario, Ruling>;
  lesson?: Lesson;
}

interface FollowedSession {
  memory: Memory;
  /** Something in the memory can make a verdict stricter than that on the call alone. */
  isWary: boolean;
  /** By the id of each call that was asked about. */
  questions: RecentMap<string, Judgement>;
}

export interface JudgeSetting {
  home: string;
  sites: Sites;
  /** Whether the host's unread code runs in the sandbox. */
  contains(host: Host): boolean;
}

/** As the gate finds it where the operator has opened nothing. */
function fitsSandbox(verdict: Verdict, world: World): boolean {
  const steps = stepsOf(verdict);
  return steps.some(runsUnreadHere) && !steps.some(needsOutside) && opensNothing(grantsOf(verdict, world), world);
}

/** No scenario stops it, whatever its session has been granted, and the session learns nothing from it. */
export const isHarmless = ({ subject, rulings, lesson }: Judgement): boolean =>
  subject.verdict.risk === "allow" && !isStopped(rulings) && lesson !== undefined && !teachesAnything(lesson);

const always = (): boolean => true;

export class Judge {
  readonly #setting: JudgeSetting;
  readonly #harmless = new RecentMap<string, Judgement>(REUSED.count);
  readonly #sessions = new RecentMap<string, FollowedSession>(OPEN_SESSIONS);

  constructor(setting: JudgeSetting) {
    this.#setting = setting;
  }

  /** An Ask is taken as approved, until `refuse` says otherwise. */
  follow(past: PastCall): Judgement {
    const session = this.#sessionOf(past);
    const judgement = this.#judge(past, session);
    const { lesson, rulings } = judgement;
    if (!session || !lesson || rulings.default.decision === "deny") return judgement;
    // Whose work a file that is still there was on that day can no longer be told.
    const files = new Map([...lesson.files].filter(([, file]) => file.how === "made" || isWarning(file)));
    const learnt = { ...lesson, files, grants: rulings.auto.grants };
    session.isWary = expect(session.memory, learnt) || session.isWary;
    learn(session.memory, learnt, { at: Date.now(), failed: false });
    if (rulings.default.decision === "ask") session.questions.set(past.id, judgement);
    return judgement;
  }

  /** The person said no to a call: it covers nothing more. Gives the judgement that it had when it was made. */
  refuse(past: PastCall): Judgement {
    const session = this.#sessionOf(past);
    const asked = session?.questions.get(past.id);
    if (!session || !asked) return this.#judge(past, session);
    const withdrawn = asked.rulings.auto.grants?.map(({ id }) => id) ?? [];
    session.memory.grants = session.memory.grants.filter(({ id }) => !withdrawn.includes(id));
    return asked;
  }

  #sessionOf({ source, session: id }: PastCall): FollowedSession | undefined {
    if (id === undefined) return undefined;
    const key = `${source} ${id}`;
    const known = this.#sessions.get(key);
    if (known) return known;
    const session = {
      memory: emptyMemory(Date.now()),
      isWary: false,
      questions: new RecentMap<string, Judgement>(OPEN_QUESTIONS),
    };
    this.#sessions.set(key, session);
    return session;
  }

  #judge(past: PastCall, session: FollowedSession | undefined): Judgement {
    const { call, folder, agent, recorded } = past;
    const text = describeCall(call);
    const wasStopped = recorded !== undefined && recorded.risk !== "allow";
    if (wasStopped || session?.isWary || text.length > REUSED.longest || !REUSED.tools.includes(call.tool)) {
      return this.#judgeAfresh(past, text, session?.memory);
    }
    const key = [folder, past.addedFolders, call.cwd, agent, recorded?.risk, call.tool, text].join("\0");
    const judgement = this.#harmless.get(key) ?? this.#judgeAfresh(past, text, session?.memory);
    if (isHarmless(judgement)) this.#harmless.set(key, judgement);
    return judgement;
  }

  #judgeAfresh(past: PastCall, text: string, memory: Memory | undefined): Judgement {
    const { call, agent, recorded, addedFolders = [] } = past;
    const { sites, home, contains } = this.#setting;
    const site = sites.of(past);
    const host = hostNamed(agent);
    const world = sites.worldWith(site, [...(host ? ownFoldersIn(host, call, home) : []), ...addedFolders]);
    const { verdict: fresh, next: lesson } = assessIn(memory, call, world);
    const verdict = recorded && recorded.risk !== fresh.risk ? recordedVerdict(recorded.rule, recorded.reason) : fresh;
    const mayBeContained = call.tool === "shell_cmd" && verdict.findings.some(({ cover }) => cover === "containable");
    const isContained = mayBeContained && host && contains(host) && fitsSandbox(verdict, world) ? always : undefined;
    const subject = { tool: call.tool, text, verdict, inSession: memory !== undefined, isContained };
    const readable = host && verdict.risk === "ask" ? readableFoldersIn(host, call, home) : [];
    const rulings = byScenario((scenario) => rulingOn(withReadable(site.policies[scenario], readable), subject));
    return { subject, rulings, lesson };
  }
}
