// Times whole processes for another benchmark. Starting a process takes longer the more memory its parent holds, and
// that is no part of the process timed, so this one stays small: plain JavaScript, with nothing loaded.
import { spawnSync } from "node:child_process";

process.on("message", ({ program, args, ...options }) => {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, options);
  process.send({ ms: performance.now() - start, status, stderr: String(stderr) });
});
