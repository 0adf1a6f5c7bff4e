import { parentPort } from "node:worker_threads";
import type { Job } from "../kernel/assessor.ts";
import { localWorld } from "../platform/world.ts";
import { assess } from "../reader/assess.ts";

parentPort?.on("message", ({ call, setting }: Job) => parentPort?.postMessage(assess(call, localWorld(setting))));
