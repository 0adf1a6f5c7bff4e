// Audit logs in throwaway folders, and logs as the reference implementation writes them.
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import type { AuditEvent } from "../src/audit/event.ts";
import { AuditLog } from "../src/audit/log.ts";

/** One user's folders. They are removed, and the logs closed, when the test ends. */
export function machine() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "vanta-audit-")));
  const logs: AuditLog[] = [];
  onTestFinished(() => {
    for (const log of logs) log.close();
    rmSync(base, { recursive: true, force: true, maxRetries: 3 });
  });
  return function project(name = "shop") {
    const root = join(base, name);
    const place = {
      dir: join(root, ".vanta"),
      stateDir: join(base, "home/projects", name),
      vantaHome: join(base, "home"),
    };
    for (const folder of [place.dir, place.stateDir]) mkdirSync(folder, { recursive: true });
    const file = join(place.dir, "events.jsonl");
    const open = (events = 0, dir = place.dir) => {
      const log = new AuditLog({ ...place, dir });
      logs.push(log);
      for (let number = 1; number <= events; number++) log.append(note(`note ${number}`));
      return log;
    };
    const lines = () => readFileSync(file, "utf8").split("\n").slice(0, -1);
    return { ...place, root, place, file, open, lines, texts: () => lines().map((line) => JSON.parse(line).event) };
  };
}

export const note = (event: string): AuditEvent => ({ kind: "note", event });

/** About a thousand of these fill a segment. */
export const bulky = (text: string): AuditEvent => note(text.padEnd(8000, " ."));

export const compressed = (dir: string) =>
  vi.waitFor(() => expect(readdirSync(join(dir, "audit")).filter((name) => !name.endsWith(".gz"))).toEqual([]), 20_000);

export function referenceLog(texts: string[]): Record<"events.jsonl" | "audit.key" | "audit.head", string> {
  const sha256 = (text: string) => createHash("sha256").update(text).digest("hex");
  const key = sha256("a key");
  let h = "0".repeat(64);
  const lines = texts.map((event, index) => {
    const payload = JSON.stringify({ ts: 1_700_000_000 + index, event });
    h = sha256(key + h + payload);
    return `${payload.slice(0, -1)},"h":"${h}"}\n`;
  });
  return { "events.jsonl": lines.join(""), "audit.key": key, "audit.head": sha256(`${key}|${texts.length}|${h}`) };
}
