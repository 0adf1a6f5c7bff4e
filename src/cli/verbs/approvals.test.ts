import { expect, test } from "vitest";
import { describeWaiting } from "./approvals.ts";

test("the time that is left is given as the request's, and not as the agent's wait", () => {
  const request = { id: 1, status: "pending", text: "git push", reason: "pushes", cwd: "/p", project: "/p" };
  const text = describeWaiting({ ...request, asker: "waits", expiresAt: Date.now() + 24 * 3_600_000 });
  expect(text).toMatch(/If it gives up, a yes holds.*the request expires in \d+ min/s);
});
