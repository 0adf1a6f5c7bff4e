// What a look finds for the first time may have been there all along. Taken for the action's, undo would delete it.
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { writeTree } from "../../test/scratch.ts";
import { snapshot, type UndoBox, undoBox } from "../../test/undo.ts";

let box: UndoBox;
beforeEach(async () => {
  box = await undoBox({ "src/cart.js": "TAX\n", "bin/run": "TAX\n", ".gitignore": ".venv\ndist\nnode_modules\n" });
  box.write({ ".venv/pyvenv.cfg": "", ".venv/bin/activate": "1", "dist/app.js": "1", "src/node_modules/a/b.js": "1" });
  writeTree(box.home, { "outside/python": "a program", "outside/lib/os.js": "1" });
  await box.bash("ln -s ~/outside/python .venv/bin/python");
});
afterEach(() => box.remove());

const everything = () => [box.tree(), snapshot(join(box.home, "outside"))];

test.each([
  "grep -rl TAX . --exclude-dir=.git | xargs sed -i s/TAX/VAT/",
  "grep -rl TAX . --exclude-dir=.git | xargs rm",
  "shopt -s globstar; sed -i s/TAX/VAT/ **/cart.js; touch -c *",
  "touch -c dist src/*; sed -i s/TAX/VAT/ */*.js",
  "sed -i s/TAX/VAT/ s*/c*.js */cart*; echo .venv > .gitignore",
  "sed -i s/TAX/VAT/ bin/*; ln -s ~/outside/python bin/python",
  "sed -i s/TAX/VAT/ src/c*.js; touch -c src/*/*.js; ln -s ~/outside/lib src/lib",
])("undo removes nothing that was there before `%s`", async (command) => {
  const before = everything();
  await box.act(command);
  expect(everything()).not.toEqual(before);
  await box.undo();
  expect(everything()).toEqual(before);
});

test.each(["rm ~/out/notes/*", "rm -r ~/out/notes", "rm build/notes/*"])(
  "a folder is kept though one above it has a build's name: %s",
  async (command) => {
    writeTree(box.home, { "out/notes/a.txt": "mine" });
    box.write({ "build/notes/a.txt": "mine" });
    const before = [box.tree(), snapshot(join(box.home, "out"))];
    await box.act(command);
    await box.undo();
    expect([box.tree(), snapshot(join(box.home, "out"))]).toEqual(before);
  },
);
