// Judges a past call as the gate would today, in the project where it was made. Nothing here writes anything.
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { recordedVerdict } from "../core/judge.ts";
import { emptyMemory, expect, isWarning, type Lesson, type Memory } from "../core/memory.ts";
import { decideOn } from "../core/permissions/decide.ts";
import type { Decision, Mode } from "../core/permissions/decision.ts";
import type { Subject } from "../core/permissions/subject.ts";
import { describeCall } from "../core/phrase.ts";
import { hostNamed } from "../hosts/index.ts";
import { ownFoldersIn } from "../hosts/own-folders.ts";
import type { Homes } from "../platform/home.ts";
import { findRoot, gitFoldersOf, mainRootOf } from "../platform/project.ts";
import { RecentMap } from "../platform/recent.ts";
import { localWorld, realPath, type World } from "../platform/world.ts";
import { assessIn } from "../reader/assess.ts";
import { type Policy, PolicyFiles } from "../settings/policy.ts";
import type { PastCall } from "./transcripts/reader.ts";

/** Agents run the same short commands, and read the same files, again and again. */
const REMEMBERED = { tools: ["shell_cmd", "read_file"], longest: 200, count: 2000 };

const OPEN_SESSIONS = 100;

export type Decisions = Record<Mode, Decision["decision"]>;

export interface Judgement {
  subject: Subject;
  decisions: Decisions;
  /** The downloads, copies of secrets and changed manifests that the call leaves. */
  warnings?: Lesson;
}

/** A work tree in which agents have worked. */
export interface Site {
  policy: Policy;
  world: World;
  isGone: boolean;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export class Sites {
  readonly #homes: Homes;
  readonly #files: PolicyFiles;
  readonly #roots = new Map<string, string>();
  readonly #sites = new Map<string, Site>();
  readonly #remembered = new Map<string, Judgement>();
  readonly #memories = new RecentMap<string, Memory>(OPEN_SESSIONS);

  constructor(homes: Homes) {
    this.#homes = homes;
    this.#files = new PolicyFiles(homes);
  }

  of({ folder, source }: PastCall): Site {
    const root = source === "log" ? folder : (this.#roots.get(folder) ?? this.#findRoot(folder));
    return this.#sites.get(root) ?? this.#open(root);
  }

  /**
   * Judges a call as the next of its session. Whose work a file was on that day can no longer be told, so the memory
   * holds only its warnings. Where they change the verdict, the call that is returned keeps it for later trials.
   */
  follow(past: PastCall): Judgement & { past: PastCall } {
    const key = `${past.source} ${past.session}`;
    const alone = this.judge(past);
    if (past.session === undefined) return { ...alone, past };
    const memory = this.#memories.get(key) ?? emptyMemory();
    const judgement = memory.files.size > 0 ? this.#judgeAfresh(past, alone.subject.text, memory) : alone;
    if (judgement.warnings) {
      expect(memory, judgement.warnings);
      this.#memories.set(key, memory);
    }
    const { risk, rule, reason } = judgement.subject.verdict;
    return {
      ...judgement,
      past: rule === alone.subject.verdict.rule ? past : { ...past, recorded: { risk, rule, reason } },
    };
  }

  judge(past: PastCall): Judgement {
    const { call, folder, agent, recorded } = past;
    const text = describeCall(call);
    if (recorded || text.length > REMEMBERED.longest || !REMEMBERED.tools.includes(call.tool)) {
      return this.#judgeAfresh(past, text);
    }
    const key = [folder, call.cwd, agent, call.tool, text].join("\0");
    const judgement = this.#remembered.get(key) ?? this.#judgeAfresh(past, text);
    if (this.#remembered.size >= REMEMBERED.count) this.#remembered.clear();
    this.#remembered.set(key, judgement);
    return judgement;
  }

  #judgeAfresh(past: PastCall, text: string, memory = emptyMemory()): Judgement {
    const { call, agent, recorded } = past;
    const { world, policy } = this.of(past);
    const host = hostNamed(agent);
    const own = host ? ownFoldersIn(host, call, this.#homes.home) : [];
    const { verdict, next } = assessIn(
      memory,
      call,
      own.length === 0 ? world : this.#worldOf(world.root, [...policy.settings.roots, ...own]),
    );
    const differs =
      recorded !== undefined &&
      (recorded.risk !== verdict.risk || (past.source !== "log" && recorded.rule !== verdict.rule));
    const subject = {
      tool: call.tool,
      text,
      verdict: differs ? recordedVerdict(recorded.rule, recorded.reason) : verdict,
    };
    const inMode = (mode: Mode): Decision["decision"] => decideOn(policy, subject, mode).decision;
    const files = new Map([...(next?.files ?? [])].filter(([, file]) => isWarning(file)));
    const warnings = files.size > 0 ? { files } : undefined;
    return { subject, decisions: { default: inMode("default"), auto: inMode("auto") }, warnings };
  }

  /** A folder that is gone belongs to the repository around it, unless that is the whole home folder. */
  #findRoot(folder: string): string {
    let left = folder;
    while (!isFolder(left)) left = dirname(left);
    const around = findRoot(left);
    const belongs = left === folder || (around !== realPath(this.#homes.home) && gitFoldersOf(around) !== undefined);
    const root = belongs ? around : folder;
    this.#roots.set(folder, root);
    return root;
  }

  #open(root: string): Site {
    const isGone = !isFolder(root);
    const policy = this.#files.policyOf(root, isGone ? root : mainRootOf(root));
    const site = { policy, world: this.#worldOf(root, policy.settings.roots), isGone };
    this.#sites.set(root, site);
    return site;
  }

  #worldOf(root: string, extraRoots: string[]): World {
    const world = localWorld({ root, ...this.#homes, extraRoots });
    const otherRoots = world.otherRoots();
    return { ...world, otherRoots: () => otherRoots };
  }
}
