import { Worker } from "node:worker_threads";
import type { ToolCall } from "../core/action.ts";
import type { Verdict } from "../core/verdict.ts";
import { messageOf } from "../platform/errors.ts";
import { builtFile } from "../platform/installation.ts";
import { localWorld, type World, type WorldSetting } from "../platform/world.ts";
import { assess, unreadable } from "../reader/assess.ts";
import type { Kernel } from "./kernel.ts";
import type { Checkout } from "./project.ts";

export interface Job {
  call: ToolCall;
  setting: WorldSetting;
}

interface Thread {
  worker: Worker;
  waiting: ((verdict: Verdict) => void)[];
}

/** Longer text could take many milliseconds to read, which other agents must not wait for. */
const LONG_TEXT = 8192;
const IDLE_MS = 10_000;
const MAX_WORLDS = 1000;

/** Judges short actions at once, and long ones on another thread that exists only while it has work. */
export class Assessor {
  readonly #kernel: Kernel;
  readonly #worlds = new Map<string, World>();
  #thread?: Thread;
  #idle?: NodeJS.Timeout;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
  }

  assess(checkout: Checkout, call: ToolCall, textLength: number): Verdict | Promise<Verdict> {
    if (textLength <= LONG_TEXT) return assess(call, this.worldOf(checkout));
    const job: Job = { call, setting: this.#settingOf(checkout) };
    const { worker, waiting } = this.#thread ?? this.#start();
    worker.postMessage(job);
    clearTimeout(this.#idle);
    return new Promise((resolve) => waiting.push(resolve));
  }

  /** A world holds only where its folders really are, and looks at the disk afresh for all else, so each is made once. */
  worldOf(checkout: Checkout): World {
    const { root, ownFolders } = checkout;
    const key = ownFolders?.length ? [root, ...ownFolders].join("\0") : root;
    let world = this.#worlds.get(key);
    if (!world) {
      if (this.#worlds.size >= MAX_WORLDS) this.#worlds.clear();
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
    const waiting: Thread["waiting"] = [];
    const retire = (): void => {
      this.#thread = undefined;
      void worker.terminate();
    };
    worker.on("message", (verdict: Verdict) => {
      waiting.shift()?.(verdict);
      if (waiting.length === 0) this.#idle = setTimeout(retire, IDLE_MS).unref();
    });
    worker.on("error", (error) => {
      retire();
      for (const resolve of waiting) resolve(unreadable(`reading it failed: ${messageOf(error)}`));
    });
    this.#thread = { worker, waiting };
    return this.#thread;
  }
}
