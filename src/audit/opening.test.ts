import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bulky, machine, note, referenceLog } from "../../test/audit.ts";
import { writeTree } from "../../test/scratch.ts";
import { moveLog } from "./moving.ts";
import { verifyLog } from "./verify.ts";

const broken = (problem: RegExp) => ({ intact: false, problem: expect.stringMatching(problem) });

describe("the reference implementation's log", () => {
  const gate = '{"kind":"gate","tool":"shell_cmd","action":"npm publish","risk":"ask","resolution":"denied"}';
  const texts = ["work started", gate, 'decoy ,"h":"00"} \u2028 東京', "TOKEN=abc"];
  const files = referenceLog(texts);

  test("is verified, kept, copied into the chain and sealed, once", async () => {
    const project = machine()();
    writeTree(project.dir, files);
    expect(await verifyLog(project.place)).toEqual({ intact: true, events: 4 });
    project.open().close();
    const log = project.open();
    expect(project.texts()).toEqual([
      ...texts.slice(0, 3),
      "TOKEN=***",
      expect.stringMatching(/sealed .* 4 events.*was verified/),
    ]);
    expect(JSON.parse(project.lines()[1] ?? "")).toMatchObject({
      ts: 1_700_000_001,
      risk: "ask",
      decision: "deny",
      inherited: true,
    });
    expect(await log.verify()).toEqual({ intact: true, events: 5 });

    const kept = join(project.dir, "audit-earlier-1/events.jsonl");
    expect(readFileSync(kept, "utf8")).toBe(files["events.jsonl"]);
    writeFileSync(kept, files["events.jsonl"].replace("publish", "install"));
    expect(await log.verify()).toEqual(broken(/was changed .* line 2 /));
  });

  const { "audit.head": _, ...headless } = files;
  const { "events.jsonl": events, ...logless } = files;
  test.each([
    ["edited", { ...files, "events.jsonl": events.replace("publish", "install") }, /line 2 /],
    ["cut", { ...files, "events.jsonl": events.replace(/[^\n]*\n$/, "") }, /line 4 /],
    ["without its head", headless, /audit\.head is missing/],
    ["deleted", logless, /line 1 /],
  ])("stays broken when it was %s", async (_, found, problem) => {
    const project = machine()();
    writeTree(project.dir, found);
    expect(await verifyLog(project.place)).toEqual(broken(problem));
    expect(await project.open(1).verify()).toEqual(broken(problem));
  });

  test("without a key is taken in, damaged lines too, and said to be unverified", async () => {
    const project = machine()();
    writeTree(project.dir, { "events.jsonl": '{"ts":1,"event":"before hashes"}\r\n\n{"ts":2,"ev' });
    expect(await project.open().verify()).toEqual({ intact: true, events: 3 });
    expect(project.texts()).toEqual(["before hashes", '{"ts":2,"ev', expect.stringContaining("not verified")]);
  });

  test("cannot stand in for a log of ours", async () => {
    const project = machine()();
    project.open(2).close();
    writeTree(project.dir, files);
    expect(await project.open(1).verify()).toEqual(broken(/line 1 /));
  });
});

describe("a project that was", () => {
  function relocated(how: "moved" | "copied") {
    const project = machine();
    const [before, after] = [project("before"), project("after")];
    const log = before.open(3);
    rmSync(after.root, { recursive: true });
    if (how === "moved") renameSync(before.root, after.root);
    else cpSync(before.root, after.root, { recursive: true });
    return { before, after, log };
  }

  test.each(["moved", "copied"] as const)("%s goes on with its history, and logs where it came from", async (how) => {
    const { before, after } = relocated(how);
    expect(await verifyLog(after.place)).toEqual({ intact: true, events: 3 });
    expect(await after.open(1).verify()).toEqual({ intact: true, events: 5 });
    expect(after.texts()[3]).toContain(`${how} here from ${before.dir}`);
  });

  test("copied leaves the original its own chain", async () => {
    const { after, log } = relocated("copied");
    log.append(note("only in the original"));
    expect(await after.open(2).verify()).toEqual({ intact: true, events: 6 });
    expect(await log.verify()).toEqual({ intact: true, events: 4 });
  });

  test("moved does not shed a cut tail on the way", async () => {
    const { after } = relocated("moved");
    writeFileSync(after.file, `${after.lines()[0]}\n`);
    expect(await after.open().verify()).toEqual(broken(/line 2 /));
  });

  test("moved away and back under a running kernel is whole", async () => {
    const { before, after, log } = relocated("moved");
    after.open(1).close();
    renameSync(after.root, before.root);
    log.append(note("home again"));
    expect(await log.verify()).toEqual({ intact: true, events: 7 });
  });
});

describe("a stranger's folder", () => {
  test("keeps its log apart from ours, and is reported until the operator restarts", async () => {
    const [theirs, ours] = [machine()(), machine()()];
    theirs.open(3);
    cpSync(theirs.dir, ours.dir, { recursive: true });
    const log = ours.open(1);
    expect(ours.texts()).toEqual([expect.stringContaining("audit-earlier-1, has no head"), "note 1"]);
    expect(readFileSync(join(ours.dir, "audit-earlier-1/events.jsonl"))).toEqual(readFileSync(theirs.file));
    expect(await log.verify()).toEqual(broken(/no head.*vanta audit restart/));
  });

  test("leads nowhere through its symlinks", async () => {
    const project = machine()();
    const outside = join(project.root, "outside");
    writeTree(outside, { "events.jsonl": '{"ts":1,"event":"private"}\n' });
    for (const name of ["events.jsonl", "audit.id", "audit.key", "audit.head"])
      symlinkSync(join(outside, "events.jsonl"), join(project.dir, name));
    for (const name of ["audit", "audit-found", "audit-earlier-1"]) symlinkSync(outside, join(project.dir, name));
    const log = project.open();
    for (let number = 0; number < 1100; number++) log.append(bulky("filler"));
    expect(await log.verify()).toEqual({ intact: true, events: 1100 });
    expect(readdirSync(outside)).toEqual(["events.jsonl"]);
    expect(readFileSync(join(outside, "events.jsonl"), "utf8")).toBe('{"ts":1,"event":"private"}\n');
  });

  test("cannot keep the kernel busy with endless lines", async () => {
    const project = machine()();
    writeFileSync(project.file, "x\n".repeat(2_000_001));
    expect(await project.open().verify()).toEqual(broken(/too large/));
  });
});

describe("moving a log into the project", () => {
  function movedIn(found: Record<string, string>) {
    const project = machine()();
    const away = join(project.stateDir, "ledgers");
    mkdirSync(away);
    project.open(2, away).close();
    writeTree(project.dir, found);
    moveLog(away, project.dir);
    expect(existsSync(join(away, "events.jsonl"))).toBe(false);
    return project;
  }

  test("keeps its chain", async () => {
    expect(await movedIn({}).open(1).verify()).toEqual({ intact: true, events: 3 });
  });

  test("takes in a log of the reference's that is there", async () => {
    const project = movedIn(referenceLog(["old"]));
    expect(await project.open().verify()).toEqual({ intact: true, events: 4 });
    expect(project.texts().slice(0, 3)).toEqual(["note 1", "note 2", "old"]);
  });
});

test("a log in format 1 opens whole, and goes on", async () => {
  const project = machine()();
  cpSync(join(import.meta.dirname, "fixtures/format-1/log"), project.dir, { recursive: true });
  cpSync(join(import.meta.dirname, "fixtures/format-1/home"), project.vantaHome, { recursive: true });
  expect(await verifyLog(project.place)).toEqual({ intact: true, events: 3 });
  expect(await project.open(1).verify()).toEqual({ intact: true, events: 4 });
});
