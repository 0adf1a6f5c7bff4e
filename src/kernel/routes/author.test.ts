import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../../test/kernel.ts";
import { scratch } from "../../../test/scratch.ts";

test("a note or a goal from the command line is put down to neither the operator nor an agent", async () => {
  const box = scratch();
  onTestFinished(() => box.remove());
  const kernel = await serve(box);
  for (const words of ["log a note", "goals add ship", "goals remove 1"]) await box.vanta(words.split(" "));
  await kernel.agent.log("its own note");
  const { entries } = (await kernel.http("/api/log")).body;
  expect(entries.filter(({ kind }) => kind === "note" || kind === "goal").map(({ by }) => by)).toEqual([
    "agent",
    ...Array(3).fill("command line"),
  ]);
});
