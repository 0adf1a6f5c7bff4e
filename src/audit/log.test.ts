import { createHmac } from "node:crypto";
import {
  appendFileSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { bulky, compressed, machine, note } from "../../test/audit.ts";
import { type Head, headFile, readHead, writeHead } from "./head.ts";
import { verifyLog } from "./verify.ts";

const broken = (problem: string | RegExp) => ({ intact: false, problem: expect.stringMatching(problem) });
const joined = (lines: string[]) => lines.map((line) => `${line}\n`).join("");

test("lines form the documented chain, whatever their text", async () => {
  const project = machine()();
  const log = project.open();
  const texts = ["tab\tnewline\nreturn\r", "café 東京 🚀 \u2028 \ud800", 'decoy ,"h":"0000"}'];
  for (const text of texts) log.append(note(text));
  expect(project.texts()).toEqual(texts);

  const key = Buffer.from(readFileSync(join(project.vantaHome, "audit.key"), "utf8"), "hex");
  let h = readFileSync(join(project.dir, "audit.id"), "utf8");
  for (const line of project.lines()) {
    h = createHmac("sha256", key)
      .update(h + line.slice(0, line.lastIndexOf(',"h":"')))
      .digest("hex");
    expect(line).toMatch(new RegExp(`^\\{"ts":\\d{10},"event":.*,"h":"${h}"\\}$`, "s"));
  }
  expect(await log.verify()).toEqual({ intact: true, events: 3 });
  expect(statSync(project.file).mode & 0o777).toBe(0o600);
});

const TAMPERING: [string, (lines: string[]) => string | undefined, RegExp][] = [
  ["an edit", (lines) => joined(lines).replace("note 3", "nose 3"), /line 3 was edited/],
  ["a longer last line", (lines) => joined(lines).replace("note 5", "note 5 and more"), /line 5 was edited/],
  ["a changed hash", (lines) => joined(lines.with(1, `${lines[1]?.slice(0, -3)}x"}`)), /line 2 was edited/],
  ["a repeated line", (lines) => joined(lines.toSpliced(3, 0, lines[0] ?? "")), /line 4 was inserted/],
  [
    "a forged last line",
    (lines) => joined([...lines, lines[4]?.replace('"seq":5', '"seq":6') ?? ""]),
    /line 6 was edited or forged/,
  ],
  ["added text", (lines) => joined([...lines, "hello"]), /line 6 is not an event/],
  ["a swap", ([a = "", b = "", c = "", ...rest]) => joined([a, c, b, ...rest]), /line 2 is event 3/],
  ["a removed line", (lines) => joined(lines.toSpliced(1, 1)), /line 2 is event 3/],
  ["a cut start", (lines) => joined(lines.slice(2)), /line 1 is event 3/],
  ["a cut tail", (lines) => joined(lines.slice(0, 3)), /line 4 .*events 4 to 5/],
  ["a cut inside the last line", (lines) => joined(lines).slice(0, -20), /line 5 is not an event/],
  ["CRLF", (lines) => joined(lines).replaceAll("\n", "\r\n"), /line 1 .*CRLF/],
  ["an emptied log", () => "", /line 1 .*events 1 to 5/],
  ["a deleted log", () => undefined, /line 1 .*events 1 to 5/],
];

describe.each(["running", "stopped"])("with the kernel %s", (kernel) => {
  test.each(TAMPERING)("%s is named, and appending does not heal it", async (_, change, problem) => {
    const project = machine()();
    let log = project.open(5);
    if (kernel === "stopped") log.close();
    const content = change(project.lines());
    if (content === undefined) rmSync(project.file);
    else writeFileSync(project.file, content);
    expect(await verifyLog(project.place)).toEqual(broken(problem));

    if (kernel === "stopped") log = project.open();
    log.append(note("afterwards"));
    expect(JSON.parse(project.lines().at(-1) ?? "").event).toBe("afterwards");
    expect(await log.verify()).toEqual(broken(problem));
    log.close();
    expect(await project.open(1).verify()).toEqual(broken(/vanta audit restart/));
  });
});

test("a file replaced by its exact copy, or put back before the next event, is whole", async () => {
  const project = machine()();
  project.open(2).close();
  const content = readFileSync(project.file);
  rmSync(project.file);
  const log = project.open();
  writeFileSync(`${project.file}.new`, content);
  renameSync(`${project.file}.new`, project.file);
  log.append(note("last"));
  expect(project.texts()).toEqual(["note 1", "note 2", "last"]);
  expect(await log.verify()).toEqual({ intact: true, events: 3 });
});

test("another project's log does not pass for this one's", async () => {
  const project = machine();
  const [shop, blog] = [project("shop"), project("blog")];
  blog.open(3);
  const log = shop.open(3);
  writeFileSync(shop.file, readFileSync(blog.file));
  expect(await log.verify()).toEqual(broken(/line 1 /));
});

test.each([
  ["head is deleted", "projects/shop/audit-head", undefined, /no head/],
  ["head is emptied", "projects/shop/audit-head", "", /damaged|no head/],
  ["key is deleted", "audit.key", undefined, /audit\.key/],
])("when the %s, work goes on and the chain is broken until it is restarted", async (_, name, content, problem) => {
  const project = machine()();
  project.open(3).close();
  if (content === undefined) rmSync(join(project.vantaHome, name));
  else writeFileSync(join(project.vantaHome, name), content);
  expect(await verifyLog(project.place)).toEqual(broken(problem));
  const log = project.open(1);
  expect(await log.verify()).toEqual(broken(problem));
  await log.restart("operator");
  expect(await log.verify()).toEqual({ intact: true, events: 1 });
});

test("a restart keeps the old files and records what was wrong", async () => {
  const project = machine()();
  const log = project.open(3);
  const edited = readFileSync(project.file, "utf8").replace("note 2", "nose 2");
  writeFileSync(project.file, edited);
  expect(await log.restart("operator")).toMatchObject({
    seq: 4,
    by: "operator",
    event: expect.stringMatching(/audit-earlier-1.*line 2 was edited/),
  });
  expect(readFileSync(join(project.dir, "audit-earlier-1/events.jsonl"), "utf8")).toBe(edited);
  expect(log.count).toBe(1);
});

test("a symlink in the log's place is a refusal, and nothing is written through it", () => {
  const project = machine()();
  const log = project.open(1);
  const target = join(project.root, "precious");
  writeFileSync(target, "");
  rmSync(project.file);
  symlinkSync(target, project.file);
  expect(() => log.append(note("lost"))).toThrow(expect.objectContaining({ fault: "unavailable" }));
  expect(readFileSync(target, "utf8")).toBe("");
});

describe("a crash is not tampering", () => {
  /** Five events, of which the head says that only three were synced. */
  function crashed(change: (head: Head, third: Head) => Head) {
    const project = machine()();
    project.open(3).close();
    const third = readHead(project.stateDir) as Head;
    project.open(2).close();
    const head = readHead(project.stateDir) as Head;
    writeHead(project.stateDir, change({ ...head, marks: { ...head.marks, synced: third.marks.synced } }, third));
    return { ...project, syncedBytes: third.marks.synced.bytes };
  }
  const powerCut = (head: Head) => ({ ...head, marks: { ...head.marks, boot: head.marks.boot - 3600 } });

  test("half a line is removed, and that is logged", async () => {
    const project = crashed((head) => head);
    appendFileSync(project.file, '{"ts":17');
    expect(await verifyLog(project.place)).toEqual({ intact: true, events: 5 });
    expect(await project.open().verify()).toEqual({ intact: true, events: 6 });
    expect(project.texts().at(-1)).toMatch(/crash: removed 8 /);
  });

  test("lines that the head had not caught up with are kept", async () => {
    const project = crashed((_, third) => third);
    expect(await project.open(1).verify()).toEqual({ intact: true, events: 6 });
  });

  test.each(["", "\0\0\0\0 the end of a line\n"])(
    "a power cut may lose what was not synced, leaving %j",
    async (rest) => {
      const project = crashed(powerCut);
      truncateSync(project.file, project.syncedBytes);
      appendFileSync(project.file, rest);
      expect(await verifyLog(project.place)).toEqual({ intact: true, events: 3 });
      expect(await project.open().verify()).toEqual({ intact: true, events: 4 });
      expect(project.texts().at(-1)).toMatch(/2 events had not reached the disk/);
    },
  );

  test("but it cannot lose what was synced, and a killed kernel loses nothing", async () => {
    for (const [project, kept] of [
      [crashed(powerCut), 2],
      [crashed((head) => head), 4],
    ] as const) {
      writeFileSync(project.file, joined(project.lines().slice(0, kept)));
      expect(await project.open().verify()).toEqual(broken(`line ${kept + 1} `));
    }
  });
});

describe("segments", { timeout: 60_000 }, () => {
  async function rolled() {
    const project = machine()();
    const log = project.open();
    for (let number = 1; number <= 2200; number++) log.append(bulky(`note ${number}`));
    const verifiedMeanwhile = log.verify();
    await compressed(project.dir);
    expect(await verifiedMeanwhile).toEqual({ intact: true, events: 2200 });
    const [first = "", second = ""] = readdirSync(join(project.dir, "audit")).map((name) =>
      join(project.dir, "audit", name),
    );
    return { project, log, first, second };
  }

  test("any change to one is named, also after it was found good", async () => {
    const { log, first, second } = await rolled();
    const content = readFileSync(second);
    expect(await log.verify()).toEqual({ intact: true, events: 2200 });
    writeFileSync(
      second,
      gzipSync(
        gunzipSync(content)
          .toString()
          .replace(/\n(.*?)note/, "\n$1nose"),
      ),
    );
    expect(await log.verify()).toEqual(broken(`${second} line 2 was edited`));
    writeFileSync(second, content.subarray(0, 2000));
    expect(await log.verify()).toEqual(broken(`${second} cannot be read`));
    writeFileSync(second, content);
    rmSync(first);
    expect(await log.verify()).toEqual(broken(`${second} line 1 is event`));
    await expect(log.prune(Infinity, "operator")).rejects.toThrow(/would hide/);
  });

  test("pruning takes only whole, old segments, and is logged", async () => {
    const { project, log, first, second } = await rolled();
    const firstEnd = Number(/(\d+)\.jsonl/.exec(first)?.[1]);
    expect(await log.prune(Date.now() / 1000 - 3600, "operator")).toBe(0);
    expect(await log.prune(Infinity, "operator", firstEnd + 10)).toBe(firstEnd);
    expect(readdirSync(join(project.dir, "audit")).map((name) => join(project.dir, "audit", name))).toEqual([second]);
    expect(project.texts().at(-1)).toContain(`pruned events 1 to ${firstEnd}`);
    log.close();
    expect(await project.open().verify()).toEqual({ intact: true, events: 2201 - firstEnd });
  });

  test("a roll that was cut short is finished", async () => {
    const project = machine()();
    const log = project.open();
    while (statSync(project.file).size < 8 * 2 ** 20) log.append(bulky("filler"));
    log.close();
    const head = readFileSync(headFile(project.stateDir));
    const events = log.count;
    project.open(1).close();
    rmSync(project.file);
    writeFileSync(headFile(project.stateDir), head);
    expect(await verifyLog(project.place)).toEqual({ intact: true, events });
    expect(await project.open(1).verify()).toEqual({ intact: true, events: events + 1 });
    await compressed(project.dir);
  });
});
