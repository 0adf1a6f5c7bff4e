import { expect, test } from "vitest";
import { nextRunOf } from "./schedule.ts";

const local = (text) => new Date(`2027-01-${text}`);
const now = local("04T12:00:30");
const cron = (expr) => ({ kind: "cron", expr });
const heartbeat = (everyTicks) => ({ kind: "heartbeat", everyTicks });

test.each([
  [cron("0 3 * * *"), undefined, "05T03:00:00"],
  [cron("*/15 * * * *"), "01T00:00:00", "04T12:15:00"],
  [cron("30 9 * * sat"), undefined, "09T09:30:00"],
  [cron("@hourly"), undefined, "04T13:00:00"],
  [heartbeat(30), undefined, "04T12:00:30"],
  [heartbeat(30), "04T11:50:00", "04T12:20:00"],
  [heartbeat(30), "01T00:00:00", "04T12:00:30"],
  [heartbeat(30), "20T00:00:00", "04T12:30:30"],
])("%j, last run on %s, is due on %s", (trigger, last, due) => {
  expect(nextRunOf({ trigger, lastRunAt: last ? local(last).toISOString() : null }, now)).toEqual(local(due));
});

test.each([cron("nightly"), cron("61 * * * *"), cron("0 0 30 2 *"), cron("2030-01-01T00:00:00"), cron(), heartbeat(0)])(
  "%j is refused",
  (trigger) => expect(() => nextRunOf({ trigger, lastRunAt: null }, now)).toThrow(/no cron schedule|needs everyTicks/),
);
