import { expect, test } from "vitest";
import { parseUntrustedJson } from "./json.ts";

test("long strings are read, whatever they hold", () => {
  const value = { content: '[{},"\\\n'.repeat(500_000), after: [1] };
  expect(parseUntrustedJson(JSON.stringify(value))).toEqual(value);
});

test("a great many values are refused, and broken text is still a syntax error", () => {
  expect(() => parseUntrustedJson(JSON.stringify(Array(500_000).fill({})))).toThrow("too many values");
  expect(() => parseUntrustedJson(`"${"a".repeat(600_000)}\\`)).toThrow(SyntaxError);
});
