import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bulky, machine, note, referenceLog } from "../../test/audit.ts";
import { writeTree } from "../../test/scratch.ts";
import { keptByVanta, leaksIn } from "../../test/secrets.ts";
import { type Head, readHead, readKey } from "./head.ts";
import { Strike } from "./strike.ts";

const VALUE = "plainwordsthatnobodyknew";

test("a value leaves every segment and the sealed log, while events go on being appended", async () => {
  const project = machine()();
  writeTree(project.dir, referenceLog([`old ${VALUE}`]));
  const log = project.open();
  for (let number = 0; number < 2200; number++) log.append(bulky(number % 1000 === 500 ? btoa(VALUE) : "filler"));
  log.append({ kind: "gate", event: "ls", reason: VALUE });
  const struck = log.strike(VALUE, "operator");
  log.append(note("meanwhile"));
  expect(await struck).toBe(4);
  expect(project.texts().slice(-2)).toEqual([
    "meanwhile",
    expect.stringMatching(/^struck a value from 4 events.*SHA-256/),
  ]);
  log.append(note("afterwards"));
  expect(await log.verify()).toEqual({ intact: true, events: 2206 });
  expect(leaksIn(keptByVanta(project), [VALUE])).toEqual([]);
});

test("a value that is not there changes nothing", async () => {
  const project = machine()();
  const log = project.open(2);
  const before = project.lines();
  expect(await log.strike(VALUE, "operator")).toBe(0);
  expect(project.lines()).toEqual(before);
});

test("a strike cannot hide an edit", async () => {
  const project = machine()();
  const log = project.open(2);
  writeFileSync(project.file, readFileSync(project.file, "utf8").replace("note 1", "note X"));
  await expect(log.strike("note X", "operator")).rejects.toThrow("chain is broken");
});

test("a strike that a crash cut short is finished when the log is next opened", async () => {
  const project = machine()();
  const log = project.open(1);
  log.append(note(VALUE));
  log.close();
  const head = readHead(project.stateDir) as Head;
  new Strike(project.place, readKey(project.vantaHome) as never, head.facts.start, VALUE).commit(head, "operator");
  expect(await project.open().verify()).toEqual({ intact: true, events: 3 });
  expect(readFileSync(join(project.dir, "events.jsonl"), "utf8")).not.toContain(VALUE);
});
