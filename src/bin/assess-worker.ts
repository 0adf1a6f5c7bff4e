import { parentPort } from "node:worker_threads";
import type { Job, JobDone } from "../kernel/assessor.ts";
import { withGitInBackground } from "../platform/git/facts.ts";
import { localWorld } from "../platform/world.ts";
import { assess } from "../reader/assess.ts";

parentPort?.on("message", async ({ id, call, setting }: Job) => {
  const verdict = await withGitInBackground(localWorld(setting), (world) => assess(call, world));
  parentPort?.postMessage({ id, verdict } satisfies JobDone);
});
