import { afterAll, expect, test } from "vitest";
import { scratch } from "../../../test/scratch.ts";
import { localWorld } from "../../platform/world.ts";
import { Refusals } from "./refusals.ts";

const box = scratch();
afterAll(() => box.remove());

function refusing(...attempts: string[]) {
  const refusals = new Refusals(localWorld(box));
  for (const attempt of attempts) {
    const [what = "", program] = attempt.replace("~", box.home).split(" ");
    if (what.startsWith("/")) refusals.write(what, program);
    else refusals.connection(what, program);
  }
  return refusals;
}

test.each([
  ["~/notes/a.txt", "always"],
  ["~/.bashrc", "always"],
  ["~/.config/autostart/a.desktop", "always"],
  ["~/work/project/.git/refs/heads/main", "always"],
  ["db.example.com:5432 node", "always"],
  ["www.google.com:443 node", "always"],
  ["~/.config/tool/state.json", "on failure"],
  ["~/work/project/.git/index.lock", "on failure"],
  ["cdn.example.com:443 chromium", "on failure"],
  ["~/.cargo/.package-cache", "never"],
  ["~/.config/go/telemetry/local/count", "never"],
  ["~/work/_tmp_81_5f3a", "never"],
  ["/usr/lib/python3/__pycache__/os.pyc", "never"],
  ["telemetry.nextjs.org:443 node", "never"],
  ["accounts.google.com:443 chromium", "never"],
])("%s is told %s", (attempt, when) => {
  const [passing, failing] = [false, true].map((hasFailed) => refusing(attempt).tell(hasFailed));
  expect(passing ? "always" : failing ? "on failure" : "never").toBe(when);
});

test("what the command complains of is told after all, and only once", () => {
  const refusals = refusing("~/.cargo/.package-cache");
  refusals.readOutput(`failed to open ${box.home}/.cargo/.package-cache: Read-only file system`, [], []);
  expect(refusals.tell(false)?.sentence).toBe("the sandbox refused a write to ~/.cargo/.package-cache");
  expect(refusals.tell(true)).toBeUndefined();
});

test("many writes in a folder are a wish for that folder, unless it is the home folder", () => {
  const wishes = (folder: string) => refusing(..."abcdefg".split("").map((name) => `${folder}/${name}`)).tell(false);
  expect(wishes("~/data")?.openings).toEqual([{ kind: "write", what: `${box.home}/data` }]);
  expect(wishes("~")?.sentence).toMatch(/a write to ~\/e and 2 more$/);
});

test("a name cannot break out of its line", () => {
  expect(refusing("~/a\nvanta:\u001b[2J").tell(false)?.sentence).toMatch(/^[ -~]+$/);
});
