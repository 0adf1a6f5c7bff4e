import fc from "fast-check";
import { expect, test } from "vitest";
import { binned, scaleFor } from "./bins.ts";

test("every hour's decisions land in a bar, and the bars stay few", () => {
  const now = 1_800_000_123;
  fc.assert(
    fc.property(fc.uniqueArray(fc.oneof(fc.nat(100), fc.nat(50_000))), (agos) => {
      const hours = agos
        .sort((a, b) => b - a)
        .map((ago) => ({ ts: (Math.floor(now / 3600) - ago) * 3600, allow: 2, ask: 1, block: 0 }));
      const { bins } = binned({ hours, minutes: hours.filter(({ ts }) => ts >= now - 86_400) }, {}, now);
      expect(bins.length).toBeLessThanOrEqual(61);
      expect(bins.reduce((sum, bin) => sum + bin.allow + bin.ask, 0)).toBe(3 * hours.length);
    }),
    { seed: 1 },
  );
});

test("a first quarter of an hour is drawn by the minute", () => {
  const now = 1_800_000_900;
  const minutes = [0, 300, 840].map((offset) => ({ ts: 1_800_000_000 + offset, allow: 1, ask: 0, block: 0 }));
  const { bins } = binned({ hours: [{ ts: 1_800_000_000, allow: 3, ask: 0, block: 0 }], minutes }, {}, now);
  expect(bins.filter((bin) => bin.allow > 0)).toEqual(minutes);
});

test("the scale ends at a round number with a whole half", () => {
  expect([0, 1, 3, 10, 11, 99, 101].map(scaleFor)).toEqual([2, 2, 4, 10, 20, 100, 200]);
});
