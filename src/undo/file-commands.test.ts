import { mkdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { run } from "../../test/scratch.ts";
import { snapshot, type UndoBox, undoBox } from "../../test/undo.ts";
import { restore } from "../commands/undo.ts";

// No name leads upwards and every link is relative, so no command can leave its folder.
const path = fc.constantFrom(
  "a.txt",
  "b.txt",
  "'c d.bin'",
  "run.sh",
  "link",
  "dlink",
  "d",
  "d/x.txt",
  "d/e",
  "d/e/y.log",
  "n",
  "n/m.txt",
  "dlink/x.txt",
);
const START = `mkdir -p d/e empty; echo a > a.txt; printf 'b\\r\\n' > b.txt; printf '\\0\\377' > 'c d.bin'; echo : > run.sh
  echo x > d/x.txt; echo y > d/e/y.log; chmod 750 run.sh d; chmod 600 b.txt; ln -s a.txt link; ln -s d dlink`;

const FORMS = [
  ...["echo new > $1", "echo more >> $1", ": > $1", "echo t | tee $1 $2", "truncate -s 1 $1", "sed -i s/./z/ $1"],
  ...["rm $1", "rm -f $1 $2", "rm -r $1", "rmdir empty", "rm *.txt", "find . -name '*.log' -delete"],
  ...["mv $1 $2", "mv *.txt d/", "cp $1 $2", "cp -r $1 $2", "sed -i s/./q/ *.txt"],
  ...["mkdir -p $1/p/q", "touch $1", "chmod 700 $1", "chmod -R go-r $1", "ln -s b.txt $1", "ln -sfn d $1"],
];
const command = fc
  .tuple(fc.constantFrom(...FORMS), path, path)
  .map(([form, a, b]) => form.replace("$1", a).replace("$2", b));

let box: UndoBox;
let projects = 0;
beforeAll(async () => {
  box = await undoBox();
});
afterAll(() => box.remove());

test.each([true, false])("random file commands are undone to the byte, and redone (reported: %s)", async (reports) => {
  const property = fc.asyncProperty(
    fc.array(command, { minLength: 1, maxLength: 8, size: "max" }),
    async (commands) => {
      const root = join(box.home, `plain-${projects++}`);
      mkdirSync(root);
      const bash = (script: string) => run("bash", ["-c", script], { cwd: root, env: { ...box.env, SHLVL: "1" } });
      const client = box.kernel.operator.at(root);
      await bash(START);
      const trees = [snapshot(root)];
      for (const each of commands) {
        let answer = await client.gate({ command: each });
        if (answer.approval) {
          await client.answer(answer.approval.id, "approve");
          answer = await client.gate({ command: each });
        }
        if (answer.decision !== "allow") continue;
        await bash(each);
        if (reports) await client.post("/api/undo/done", { command: each });
        if (JSON.stringify(snapshot(root)) !== JSON.stringify(trees.at(-1))) trees.push(snapshot(root));
      }
      for (const tree of trees.toReversed().slice(1)) {
        await restore(client, "last", {});
        expect(snapshot(root)).toEqual(tree);
      }
      for (const tree of trees.slice(1)) {
        await restore(client, "redo", {});
        expect(snapshot(root)).toEqual(tree);
      }
    },
  );
  await fc.assert(property, { seed: reports ? 8 : 9, numRuns: Number(process.env.RUNS ?? 25) });
});
