// What long use leaves behind, made at once.
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { AuditLog } from "../src/audit/log.ts";
import { exists, segmentsAfter } from "../src/audit/segments.ts";
import type { Rule } from "../src/core/permissions/shapes.ts";
import { SessionFiles } from "../src/kernel/story/session-files.ts";
import { placeOf } from "../src/platform/project-state.ts";
import { appendRules } from "../src/settings/rules-file.ts";
import { serve } from "../test/kernel.ts";
import type { Scratch } from "../test/scratch.ts";
import { traffic } from "./measure.ts";

const EVENTS_IN_A_SESSION = 200;
const PROGRAMS = ["git", "npm", "docker", "gh", "cargo", "kubectl", "python3", "make"];

/** Every kind of rule. A fifth name programs that the commands really run, so they have to be tried one by one. */
export const rulesOf = (count: number): string =>
  appendRules(
    "",
    Array.from({ length: count }, (_, n): Rule => {
      const narrowings = [
        { tool: "shell_cmd", command: `${PROGRAMS[n % PROGRAMS.length]} verb${n}` },
        { tool: "shell_cmd", command: `tool${n} run` },
        { host: `host${n}.example.com` },
        { path: `/srv/data${n}` },
        { tool: "shell_cmd", pattern: `${n.toString(36)}-word ${n}` },
      ];
      return { action: (["allow", "ask", "deny"] as const)[n % 3] ?? "deny", ...narrowings[n % narrowings.length] };
    }),
  );

export const signalsOf = (count: number): string =>
  Array.from({ length: count }, (_, n) => {
    const [chosen, rejected] = n % 4 === 0 ? ["deny", "allow"] : ["allow", "deny"];
    const about = [`outside-read /srv/file${n % 5000}`, "outside-read"];
    return `${JSON.stringify({
      id: crypto.randomUUID(),
      timestamp: new Date(1.8e12 + n * 1000).toISOString(),
      kind: "approval_decision",
      context: `reads /srv/file${n}, outside the project: cat /srv/file${n}`,
      chosen: { label: chosen, value: chosen },
      rejected: { label: rejected, value: rejected },
      provenance: { source: "human_approval", toolName: "shell_cmd", actionClass: "broad_scope", about },
    })}\n`;
  }).join("");

export const deniedApprovals = (count: number): string =>
  Array.from({ length: count }, (_, n) => `${n + 1}\tgit push origin b${n}\task\ttrue\tdenied\tpushes\n`).join("");

/** Writes a log of real commands, in sessions of 200, while no kernel runs. */
export async function fillLog(box: Scratch, events: number): Promise<void> {
  await (await serve(box)).kill("SIGTERM");
  const commands = traffic(box);
  const log = new AuditLog(placeOf(box.vantaHome, box.root));
  const index = new SessionFiles(log.place.stateDir);
  for (let number = 0; number < events; number++) {
    const risk = number % 10 === 0 ? "ask" : "allow";
    const event = number === 0 ? "echo the-oldest-event" : (commands[number % commands.length] ?? "");
    const rule = risk === "ask" ? "outside-read" : "allowed";
    const nth = Math.floor(number / EVENTS_IN_A_SESSION);
    const [agent, session] = [nth % 3 ? "claude" : "codex", `session-${nth}`];
    const { seq } = log.append({ kind: "gate", event, agent, session, risk, decision: risk, rule });
    if (number % EVENTS_IN_A_SESSION === 0) {
      const counts = { turns: 1, calls: EVENTS_IN_A_SESSION, asked: 20, refused: 0, contained: 0 };
      const where = {
        firstSeq: seq,
        lastSeq: seq + EVENTS_IN_A_SESSION - 1,
        startedAt: Date.now(),
        lastAt: Date.now(),
      };
      const record = { id: session, agent, firstPrompt: event.slice(0, 200), ...counts, ...where };
      index.changed(record);
      index.records.set(session, record);
    }
    if (number % 250 === 0) await setImmediate();
  }
  while (segmentsAfter(log.place.dir, 0).some(({ path }) => exists(path))) await sleep(50);
  index.save();
  log.close();
}
