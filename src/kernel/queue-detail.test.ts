import { expect, test } from "vitest";
import { detailOf } from "./queue-detail.ts";

const shown = (tool: string, input: unknown) =>
  Object.fromEntries(detailOf({ tool, input })?.fields.map(({ name, value }) => [name, value]) ?? []);
const long = "x".repeat(100_000);

test.each([
  ["an upload's path", { content: long, path: "/Public" }, { path: "/Public" }],
  ["a nested path", { file: { content: long, path: "/Public" } }, { "file.path": "/Public" }],
  ["a path after a long list", { rows: Array(5000).fill(1), path: "/Public" }, { path: "/Public" }],
  ["an input that is no object", "/Public", { input: "/Public" }],
])("%s is shown", (_, input, expected) => {
  expect(shown("mcp__drive__upload", input)).toMatchObject(expected);
});

test("what does not fit is counted", () => {
  expect(detailOf({ tool: "write_file", input: { path: "a", content: long } })?.fields).toEqual([
    { name: "content", value: long.slice(0, 16_384), cut: 100_000 - 16_384 },
  ]);
  expect(detailOf({ tool: "mcp__db__insert", input: Array(250).fill(1) })?.omitted).toBe(50);
});

test("an action that its text tells whole has no detail", () => {
  expect(detailOf({ tool: "shell_cmd", input: { command: "ls" } })).toBeUndefined();
  expect(detailOf({ tool: "mcp__db__vacuum", input: {} })).toBeUndefined();
});
