import { expect, test } from "vitest";
import { isHeadless } from "./attendance.ts";

test.each([
  ["claude", "/opt/claude -p go", true],
  ["claude", "claude go", false],
  ["claude", "claude --print --permission-prompt-tool stdio", false],
  ["claude", "pytest -p no:cacheprovider", false],
  ["codex", "/opt/codex/codex exec go", true],
  ["codex", "codex -p work", false],
  ["copilot", "node /opt/copilot/index.js --prompt=go", true],
])("%s as `%s` is headless: %s", (host, line, expected) => {
  expect(isHeadless(host, line.split(" "))).toBe(expected);
});
