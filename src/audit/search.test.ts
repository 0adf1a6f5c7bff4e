import { readFileSync, writeFileSync } from "node:fs";
import { afterEach, expect, test, vi } from "vitest";
import { bulky, compressed, machine, note } from "../../test/audit.ts";
import type { AuditEntry } from "./event.ts";
import type { LogQuery, ProjectEntry } from "./query.ts";
import { type ProjectLog, searchLogs } from "./search.ts";
import { summarise } from "./summary.ts";

afterEach(() => vi.useRealTimers());

async function everyPage(logs: ProjectLog[], query: LogQuery) {
  const entries: ProjectEntry[] = [];
  let cursor: string | undefined;
  do {
    const page = await searchLogs(logs, { limit: 300, ...query, cursor });
    entries.push(...page.entries);
    cursor = page.next ?? undefined;
  } while (cursor);
  return entries;
}

test("pages over segments and projects give what a plain filter gives", { timeout: 60_000 }, async () => {
  const project = machine();
  const logs = ["shop", "blog"].map((name) => ({ project: name, log: project(name).open() }));
  const start = 1_800_000_000;
  const all: ProjectEntry[] = [];
  vi.useFakeTimers({ toFake: ["Date"] });
  for (let number = 0; number < 2600; number++) {
    const { project, log } = logs[number % 7 === 0 ? 1 : 0] as (typeof logs)[0];
    vi.setSystemTime((start + number * 10) * 1000);
    const risk = number === 3 ? "block" : number % 5 === 0 ? "ask" : "allow";
    const event = {
      ...bulky(`step-${number}.`),
      kind: "gate",
      risk,
      rule: `rule-${number % 2}`,
      agent: `agent-${number % 3}`,
    } as const;
    all.unshift({ ...log.append(event), project });
  }
  vi.useRealTimers();
  await compressed(logs[0]?.log.place.dir ?? "");

  const cases: [LogQuery, (entry: AuditEntry) => boolean][] = [
    [{}, () => true],
    [{ risk: "block" }, ({ risk }) => risk === "block"],
    [{ risk: "ask", agent: "agent-1", limit: 40 }, ({ risk, agent }) => risk === "ask" && agent === "agent-1"],
    [{ q: "STEP-12 7." }, ({ event }) => /^step-12\d*7\./.test(event)],
    [{ since: start + 9000, until: start + 13_000 }, ({ ts }) => ts >= start + 9000 && ts <= start + 13_000],
    [{ q: "seq" }, () => false],
  ];
  const name = ({ project, seq }: ProjectEntry) => `${project} ${seq}`;
  for (const [query, matches] of cases) {
    expect((await everyPage(logs, query)).map(name), JSON.stringify(query)).toEqual(all.filter(matches).map(name));
  }

  // With every look at the clock a second later, each page ends at the first chance.
  let ticks = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => ticks++ * 1000);
  const hurried = await everyPage(logs, { q: "00." });
  clock.mockRestore();
  expect(hurried.map(name)).toEqual(all.filter(({ event }) => event.includes("00.")).map(name));

  const summary = await summarise(
    logs.map(({ log }) => log),
    {},
  );
  expect(summary).toMatchObject({ events: 2600, prompts: [{ count: 260 }, { count: 260 }] });
  expect(summary.hours).toHaveLength(8);
  expect(summary.hours[0]).toEqual({ ts: start, allow: 287, ask: 72, block: 1 });
  expect(summary.agents.map(({ count }) => count)).toEqual([867, 867, 866]);
});

test.each(["CAFÉ", "東京", '"quoted"', "a\\b", "(.*", "end café"])("finds %s as plain text", async (q) => {
  const log = machine()().open(2);
  log.append(note('Café 東京 "quoted" a\\b (.*\nend'));
  log.append(note("cafè 京都"));
  expect(await everyPage([{ project: "shop", log }], { q })).toMatchObject([{ seq: 3 }]);
});

test("a damaged line costs no other, and new events join the counts", async () => {
  const project = machine()();
  const log = project.open(3);
  writeFileSync(project.file, readFileSync(project.file, "utf8").replace('"note 2"', "?note 2?"));
  expect(await everyPage([{ project: "shop", log }], { limit: 1 })).toMatchObject([{ seq: 3 }, { seq: 1 }]);
  expect((await summarise([log], {})).events).toBe(2);
  log.append(note("more"));
  expect((await summarise([log], {})).events).toBe(3);
});

test("an action counts once however it was answered, under what asked about it", async () => {
  const log = machine()().open();
  const push = { kind: "gate", event: "git push", risk: "ask", rule: "push" } as const;
  log.append({ ...push, decision: "ask", layer: "kernel" });
  log.append({ ...push, decision: "ask", layer: "kernel", retry: true });
  log.append({ ...push, kind: "assess" });
  log.append({ ...push, kind: "approval", decision: "allow" });
  log.append({ ...push, decision: "allow", layer: "person" });
  log.append({ kind: "gate", event: "ls", risk: "allow", rule: "allowed", decision: "ask", layer: "profile" });
  expect(await summarise([log], {})).toMatchObject({
    prompts: [
      { rule: "push", count: 1 },
      { rule: "profile", count: 1 },
    ],
  });
  expect((await summarise([log], {})).hours.reduce((sum, { ask }) => sum + ask, 0)).toBe(2);
});

test("the counts are of the gate's decisions, whatever the verdict was, and can be searched for", async () => {
  const log = machine()().open();
  log.append({ kind: "gate", event: "npm test", risk: "allow", decision: "deny", layer: "rules", session: "one" });
  log.append({ kind: "gate", event: "cat ../a", risk: "ask", decision: "allow", layer: "auto-mode" });
  log.append({ kind: "gate", event: "git push", risk: "ask", rule: "push", decision: "ask", layer: "rules" });
  const counts = [{ allow: 1, ask: 1, block: 1 }];
  const sum = (periods) => [
    Object.fromEntries(
      ["allow", "ask", "block"].map((key) => [key, periods.reduce((all, each) => all + each[key], 0)]),
    ),
  ];
  const { hours, minutes, prompts } = await summarise([log], {});
  expect([sum(hours), sum(minutes), prompts]).toEqual([counts, counts, [{ rule: "rules", count: 1 }]]);
  for (const [filter, event] of [
    [{ outcome: "refused" }, "npm test"],
    [{ cause: "rules" }, "git push"],
    [{ session: "one" }, "npm test"],
    [{ q: "cat" }, "cat ../a"],
  ] as const) {
    expect(await everyPage([{ project: "shop", log }], filter)).toMatchObject([{ event }]);
    expect((await summarise([log], filter)).events).toBe(1);
  }
});
