import { parentPort } from "node:worker_threads";
import type { Job, JobDone } from "../kernel/assessor.ts";
import { withGitInBackground } from "../platform/git/facts.ts";
import { localWorld } from "../platform/world.ts";
import { assessIn } from "../reader/assess.ts";

parentPort?.on("message", async ({ id, call, setting, memory }: Job) => {
  const assessment = await withGitInBackground(localWorld(setting), (world) => assessIn(memory, call, world));
  parentPort?.postMessage({ id, assessment } satisfies JobDone);
});
