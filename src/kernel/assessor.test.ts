import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { serve } from "../../test/kernel.ts";
import { scratch, writeTree } from "../../test/scratch.ts";

test("an action that waits for git holds up no other, and its failure is an Ask that is not kept", {
  timeout: 30_000,
}, async () => {
  const box = scratch();
  onTestFinished(() => box.remove());
  const { agent } = await serve(box);
  // Git waits for ever at a pipe among its settings.
  const pipe = join(box.home, "aliases");
  execFileSync("mkfifo", [pipe]);
  box.git("config", "include.path", pipe);

  const long = `echo ${"a".repeat(20_000)};`;
  const answered = [];
  const commands = ["git up", `${long} git up`, "ls", `${long} ls`];
  const verdicts = await Promise.all(
    commands.map(async (command) => {
      const verdict = await agent.assess({ command });
      answered.push(verdict.risk);
      return verdict;
    }),
  );
  expect(answered).toEqual(["allow", "allow", "ask", "ask"]);
  expect(verdicts[0].reason).toBe("cannot tell whether git up is an alias, since git did not answer within 3 s");

  rmSync(pipe);
  writeTree(box.home, { aliases: "[alias]\nup = push --force\n" });
  expect((await agent.assess({ command: "git up" })).rule).toBe("force-push");
});
