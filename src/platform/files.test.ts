import { expect, test } from "vitest";
import { decodeStrictly } from "./files.ts";

const rules = "# mine\ndeny\tread_file\tcafé/*\n";

test("UTF-8 is read, without its byte order mark", () => {
  expect(decodeStrictly(Buffer.from(`\ufeff${rules}`), "rules")).toBe(rules);
});

test.each([
  [Buffer.from(rules, "latin1"), /^rules:2: .*Windows-1252/],
  [Buffer.from(`\ufeff${rules}`, "utf16le"), /^rules:1: .*UTF-16/],
  [Buffer.from("deny", "utf16le"), /^rules:1: .*UTF-16/],
])("another encoding is refused with its line and its name (%#)", (bytes, message) => {
  expect(() => decodeStrictly(bytes, "rules")).toThrow(message);
});
