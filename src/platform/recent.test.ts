import { expect, test } from "vitest";
import { RecentMap } from "./recent.ts";

test("the entry that was used longest ago makes room", () => {
  const evicted: string[] = [];
  const map = new RecentMap<string, number>(2, (_, key) => evicted.push(key));
  map.set("a", 1).set("b", 2).get("a");
  map.set("c", 3);
  expect([[...map.keys()], evicted]).toEqual([["a", "c"], ["b"]]);
});
