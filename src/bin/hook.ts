// The hook's way to the kernel where the bash one cannot serve: no recent bash, or no kernel of this version.
// Usage: hook.cjs HOME VANTA_HOME HOST ORIGIN SECONDS_SPENT, with the payload on standard input.
// It loads as little as it can.
import { readFileSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { openProven, type Proven, whileKernelLives } from "../client/handshake.ts";
import { HOOK_SECONDS } from "../hosts/host.ts";
import { answerIn, formatHead, formatReply, OUTDATED, PAYLOAD_LIMIT, parseOrigin } from "../kernel/hosts/wire.ts";
import { messageOf } from "../platform/errors.ts";
import type { refusalFor } from "./hook-refusal.ts";

const LIMIT_SECONDS = HOOK_SECONDS - 20;
/** After this the launcher takes over, and waits longer. */
const FIRST_TRY_MS = 250;
/** A kernel may be replaced in mid-call, and its successor too. */
const MAX_TRIES = 8;

const [home = "", vantaHome = "", host = "", event = "", secondsSpent] = process.argv.slice(2);

function send({ socket, address }: Proven, payload: Buffer): Promise<string> {
  const head = formatHead({ token: address.hookToken, host, event, bytes: payload.length });
  socket.write(Buffer.concat([Buffer.from(head), payload]));
  const answer = new Promise<string>((resolve) => {
    const chunks: Buffer[] = [];
    const finish = (): void => resolve(answerIn(Buffer.concat(chunks).toString()));
    socket.on("data", (chunk) => chunks.push(chunk));
    socket.on("end", finish).on("close", finish);
  });
  return whileKernelLives(vantaHome, answer);
}

async function askKernel(): Promise<string> {
  const payload = readFileSync(0);
  if (payload.length > PAYLOAD_LIMIT) throw new Error(`it is over the limit of ${PAYLOAD_LIMIT} bytes`);
  const running = await openProven(vantaHome, FIRST_TRY_MS);
  let answer = running ? await send(running, payload) : "";
  let answeredBy = running?.address.pid;
  for (let tries = 0; tries < MAX_TRIES && (answer === "" || answer === OUTDATED); tries++) {
    const { reachKernel, replaceKernel } = await import("../client/launcher.ts");
    // Its code may have moved and be the same, which the launcher would take for current.
    const outdated = answer === OUTDATED && (await openProven(vantaHome));
    if (outdated && outdated.address.pid === answeredBy) await replaceKernel(vantaHome, outdated);
    const current = await reachKernel({ home, vantaHome });
    answeredBy = current.address.pid;
    answer = await send(current, payload);
  }
  return answer;
}

function refuse(cause: string): void {
  const refusal = `Vanta refused this call: ${cause}`;
  const built: { refusalFor: typeof refusalFor } = createRequire(import.meta.filename)("./hook-refusal.cjs");
  relay(formatReply({ stdout: built.refusalFor(host, parseOrigin(event).event, refusal), refusal }));
}

function relay(answer: string): void {
  const [, code, stdout, stderr] = /^([02]) ([^\n]*)\n?(.*)$/s.exec(answer) ?? [];
  if (!code) throw new Error(answer || "its kernel stopped before it answered");
  if (stdout) writeSync(1, `${stdout}\n`);
  if (stderr) writeSync(2, `${stderr}\n`);
  process.exit(Number(code));
}

setTimeout(() => refuse("its kernel did not answer in time"), 1000 * (LIMIT_SECONDS - Number(secondsSpent)));
askKernel()
  .then(relay)
  .catch((error: unknown) => refuse(messageOf(error)));
