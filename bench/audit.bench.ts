// The audit log at a million events: appending, opening, verifying, searching, and what those cost the gate.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, createReadStream, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import type { AuditEvent } from "../src/audit/event.ts";
import { AuditLog } from "../src/audit/log.ts";
import type { LogPage } from "../src/audit/query.ts";
import { exists, readSegment, segmentsAfter } from "../src/audit/segments.ts";
import { connect } from "../src/client/client.ts";
import type { ExportStatus } from "../src/export/exporter.ts";
import { readAddress } from "../src/kernel/address.ts";
import { placeOf } from "../src/platform/project-state.ts";
import { redact } from "../src/secrets/redact.ts";
import { scratch } from "../test/scratch.ts";
import { interleave, quantile, report, time, traffic } from "./measure.ts";

const EVENTS = 1_000_000;
const box = scratch();
const { vantaHome } = box;
const commands = traffic(box);

const eventNumber = (number: number): AuditEvent => ({
  kind: "gate",
  event: commands[number % commands.length] ?? "",
  tool: "shell_cmd",
  agent: number % 3 === 0 ? "codex" : "claude",
  ...(number % 10 === 0
    ? { risk: "ask", decision: "ask", rule: `rule-${number % 70}`, reason: "reads a file outside the project" }
    : { risk: number % 50_000 === 1 ? "block" : "allow", decision: "allow", rule: "allowed", reason: "can be undone" }),
});

function fill(log: AuditLog, count: number): void {
  for (let left = count; left > 0; left--) log.append(eventNumber(log.count));
}

async function appending(): Promise<void> {
  const redactAll = (): unknown => commands.map(redact);
  report("redact, a real command", ((await interleave(5, { redactAll })).redactAll * 1000) / commands.length, "µs");

  const places = {
    large: placeOf(vantaHome, box.root),
    small: { dir: join(box.base, "small"), stateDir: join(box.base, "states/small"), vantaHome },
  };
  mkdirSync(places.small.stateDir, { recursive: true });
  const [large, small] = [new AuditLog(places.large), new AuditLog(places.small)];
  fill(small, 1000);
  while (large.count < EVENTS) {
    fill(large, 250);
    await setImmediate();
  }
  while (segmentsAfter(places.large.dir, 0).some(({ path }) => exists(path))) await sleep(50);

  const append = await interleave(21, { small: () => fill(small, 100), large: () => fill(large, 100) });
  report("append at 1,000 events", append.small * 10, "µs");
  report("append at 1,000,000 events", append.large * 10, "µs");
  report("  against 1,000", append.large / append.small, "times", { atMost: 1.25 });
  for (const log of [large, small]) log.close();
  const open = await interleave(21, {
    small: () => new AuditLog(places.small).close(),
    large: () => new AuditLog(places.large).close(),
  });
  report("open at 1,000 events", open.small, "ms");
  report("open at 1,000,000 events", open.large, "ms");
}

async function verifying(): Promise<void> {
  const plain = join(box.base, "plain.jsonl");
  for (const segment of segmentsAfter(join(box.root, ".vanta"), 0)) {
    for await (const slice of readSegment(segment)) appendFileSync(plain, slice);
  }
  appendFileSync(plain, box.read(".vanta/events.jsonl"));
  const probe = join(box.base, "peak.cjs");
  writeFileSync(probe, 'process.on("exit", () => console.error(process.resourceUsage().maxRSS));');
  let peakKb = 0;
  const { bare, vanta } = await interleave(1, {
    async bare() {
      let h = "";
      const lines = createInterface(createReadStream(plain));
      lines.on("line", (line) => {
        h = createHmac("sha256", "key").update(h).update(line).digest("hex");
      });
      await once(lines, "close");
    },
    async vanta() {
      const { stdout, stderr } = await box.vanta(["audit", "verify"], { env: { NODE_OPTIONS: `--require ${probe}` } });
      if (!stdout.includes("intact")) throw new Error(stderr);
      peakKb = Number(stderr);
    },
  });
  report("vanta audit verify, 1,000,000 events", vanta / 1000, "s");
  report("  speed against a bare read-and-HMAC loop", bare / vanta, "times", { atLeast: 0.5 });
  report("  peak resident memory", peakKb / 1024, "MB", { atMost: 100 });
  report("vanta audit --limit 50", await time(() => box.vanta(["audit", "--limit", "50"])), "ms");
}

async function serving(): Promise<void> {
  const [reader, agent] = [await connect({ ...box, as: "operator" }), await connect(box)];

  /** Times some work, and the gate's answers meanwhile. */
  async function beside(name: string, work: () => Promise<unknown>): Promise<void> {
    let done = false;
    const elapsed = time(work).finally(() => (done = true));
    const waits: number[] = [];
    while (!done) {
      waits.push(await time(() => agent.gate({ command: "git status" })));
      await sleep(5);
    }
    report(name, await elapsed, "ms");
    if (waits.length >= 100) report("  the gate meanwhile, 99th percentile", quantile(waits, 0.99), "ms");
  }

  async function search(query: string): Promise<void> {
    for (let found = 0, cursor: string | null = ""; found < 100 && cursor !== null; ) {
      const page: LogPage = await reader.get(`/api/log?${query}&cursor=${cursor}`);
      found += page.entries.length;
      cursor = page.next;
    }
  }

  for (let round = 0; round < 200; round++) await agent.gate({ command: "git status" });
  await beside("an idle second and a half", () => sleep(1500));
  await beside("GET /api/log, the newest page", () => search(""));
  await beside("GET /api/log/summary, first call", () => reader.get("/api/log/summary"));
  await beside("GET /api/log/summary, again", () => reader.get("/api/log/summary"));
  await beside("search, 100 of a common word", () => search("q=commit"));
  await beside("search, one verdict in 50,000, through the whole log", () => search("risk=block"));
  await beside("search, a word that is nowhere, through the whole log", () => search("q=nowhere-at-all"));
  await beside("GET /api/log/verify, first call", () => reader.get("/api/log/verify"));
  await beside("GET /api/log/verify, again", () => reader.get("/api/log/verify"));

  const backend = createServer((request, response) => request.resume().on("end", () => response.end()));
  await once(backend.listen(0, "127.0.0.1"), "listening");
  const variables = { OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(backend.address() as AddressInfo).port}` };
  const { waiting } = await reader.post<ExportStatus>("/api/log/export", { variables });
  await beside("export, the first 100,000 events", async () => {
    while ((await reader.get<ExportStatus>("/api/log/export")).waiting > waiting - 100_000) await sleep(50);
  });
  backend.close().closeAllConnections();

  const status = `/proc/${readAddress(vantaHome)?.pid}/status`;
  const peakKb = exists(status) ? Number(/VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))?.[1]) : undefined;
  if (peakKb) report("the kernel's peak resident memory through all this", peakKb / 1024, "MB", { atMost: 100 });
  for (const client of [reader, agent]) client.close();
}

try {
  await box.vanta(["log", "start"]);
  await box.vanta(["stop"]);
  await appending();
  await verifying();
  await serving();
} finally {
  await box.remove();
}
