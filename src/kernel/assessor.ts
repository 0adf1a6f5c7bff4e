import { Worker } from "node:worker_threads";
import type { ToolCall } from "../core/action.ts";
import { unreadable } from "../core/judge.ts";
import type { Memory } from "../core/memory.ts";
import { messageOf } from "../platform/errors.ts";
import { withGitInBackground } from "../platform/git/facts.ts";
import { builtFile } from "../platform/installation.ts";
import { RecentMap } from "../platform/recent.ts";
import { localWorld, type World, type WorldSetting } from "../platform/world.ts";
import { type Assessment, assessIn } from "../reader/assess.ts";
import type { Checkout } from "./project.ts";

/** What the assessor uses of the kernel. */
interface Surroundings {
  home: string;
  vantaHome: string;
  port: number;
  permissions: { files: { roots(): string[] } };
}

export interface Job {
  id: number;
  call: ToolCall;
  setting: WorldSetting;
  memory: Memory | undefined;
}

export interface JobDone {
  id: number;
  assessment: Assessment;
}

interface Thread {
  worker: Worker;
  waiting: Map<number, (assessment: Assessment) => void>;
}

/** Longer text could take many milliseconds to read, which other agents must not wait for. */
const LONG_TEXT = 8192;
const IDLE_MS = 10_000;
const MAX_WORLDS = 1000;

/** Judges short actions at once, and long ones on another thread that exists only while it has work. Neither waits for git. */
export class Assessor {
  readonly #kernel: Surroundings;
  readonly #worlds = new RecentMap<string, World>(MAX_WORLDS);
  #jobs = 0;
  #thread?: Thread;
  #idle?: NodeJS.Timeout;

  constructor(kernel: Surroundings) {
    this.#kernel = kernel;
  }

  assessIn(
    memory: Memory | undefined,
    checkout: Checkout,
    call: ToolCall,
    textLength: number,
  ): Assessment | Promise<Assessment> {
    if (textLength <= LONG_TEXT)
      return withGitInBackground(this.worldOf(checkout), (world) => assessIn(memory, call, world));
    const job: Job = { id: this.#jobs++, call, memory, setting: this.#settingOf(checkout) };
    const { worker, waiting } = this.#thread ?? this.#start();
    worker.postMessage(job);
    clearTimeout(this.#idle);
    return new Promise((resolve) => waiting.set(job.id, resolve));
  }

  /** A world holds only where its folders really are, and looks at the disk afresh for all else, so each is made once. */
  worldOf(checkout: Checkout): World {
    const { root, ownFolders } = checkout;
    const key = ownFolders?.length ? [root, ...ownFolders].join("\0") : root;
    let world = this.#worlds.get(key);
    if (!world) {
      world = localWorld(this.#settingOf(checkout));
      this.#worlds.set(key, world);
    }
    return world;
  }

  #settingOf({ root, ownFolders = [] }: Checkout): WorldSetting {
    const { home, vantaHome, port: kernelPort, permissions } = this.#kernel;
    return {
      root,
      home,
      vantaHome,
      kernelPort,
      kernelPid: process.pid,
      // Read from the operator's settings each time that an action names a path outside the root, and only then.
      get extraRoots() {
        return [...permissions.files.roots(), ...ownFolders];
      },
    };
  }

  #start(): Thread {
    const worker = new Worker(builtFile("assess-worker.cjs"));
    const waiting: Thread["waiting"] = new Map();
    const retire = (): void => {
      this.#thread = undefined;
      void worker.terminate();
    };
    worker.on("message", ({ id, assessment }: JobDone) => {
      waiting.get(id)?.(assessment);
      waiting.delete(id);
      if (waiting.size === 0) this.#idle = setTimeout(retire, IDLE_MS).unref();
    });
    worker.on("error", (error) => {
      retire();
      for (const resolve of waiting.values())
        resolve({ verdict: unreadable(`reading it failed: ${messageOf(error)}`) });
    });
    this.#thread = { worker, waiting };
    return this.#thread;
  }
}
