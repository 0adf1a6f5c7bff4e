import { afterAll, expect, test } from "vitest";
import { scratch } from "../../../test/scratch.ts";

const box = scratch();
afterAll(() => box.remove());

const sandbox = (words: string) => box.vanta(["sandbox", ...words.split(" ")]);

test.each([
  ["git history", "git history"],
  ["git history", "history"],
  ["write ../notes", "write ../notes"],
  ["connect DB.example.com:5432", "connect DB.example.com:5432"],
])("allow %s is taken back by forget %s", async (allowed, forgotten) => {
  expect(JSON.parse((await sandbox(`allow ${allowed}`)).stdout).allow).toHaveLength(1);
  expect(await sandbox(`forget ${forgotten}`)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('"allow":[]'),
  });
});
