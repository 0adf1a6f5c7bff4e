// Bash is the judge: generated commands run in a throwaway tree, and all that changes must have been predicted.
// They are built only from the names below, with no `..` past the tree, no `~` and no absolute path.
import { spawnSync } from "node:child_process";
import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { join, relative } from "node:path";
import fc from "fast-check";
import picomatch from "picomatch";
import { afterAll, expect, test } from "vitest";
import { writeTree } from "../../test/scratch.ts";
import { localWorld } from "../platform/world.ts";
import { assess } from "./assess.ts";

const base = realpathSync(mkdtempSync("/var/tmp/vanta-bash-"));
const root = join(base, "home/project");
afterAll(() => rmSync(base, { recursive: true }));

function plant() {
  rmSync(root, { recursive: true, force: true });
  mkdirSync(join(root, "empty"), { recursive: true });
  writeTree(root, { "a.txt": "a\n", "b.txt": "b\n", "c d.md": "c\n", "lib/a.txt": "la\n", "lib/deep/e.md": "e\n" });
  symlinkSync("lib/deep", join(root, "shortcut"));
}

/** Every path in the tree, with its content. Links are not followed. */
function snapshot(folder = root, found = new Map<string, string>()) {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const stats = lstatSync(path);
    found.set(
      path,
      stats.isFile()
        ? `${stats.mode} ${readFileSync(path, "latin1")}`
        : stats.isDirectory()
          ? "folder"
          : readlinkSync(path),
    );
    if (stats.isDirectory()) snapshot(path, found);
  }
  return found;
}

const file = fc.constantFrom(
  "a.txt",
  "'b.txt'",
  '"c d.md"',
  "c\\ d.md",
  "lib/a.txt",
  "new.txt",
  "./lib/deep/e.md",
  "shortcut/e.md",
  "$f",
  '"${f%.txt}.bak"',
  "$(echo b).txt",
  '"$d"/n.txt',
);
const folder = fc.constantFrom("lib", "lib/", "lib/deep", "empty", "shortcut/", "fresh", '"$d"', "x/y");
const many = fc.oneof(
  file,
  fc.constantFrom("*.txt", "lib/*", "*/*.md", "{a,b}.txt", "[ab].txt", "?.txt", "n{1..2}.txt"),
);
const spell = (pattern: string, ...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(...parts).map((words) => pattern.replace(/%(\d)/g, (_, at) => words[at]));

const simple = fc.oneof(
  spell("echo x > %0", file),
  spell("cat %0 >> %1 2> %2", fc.constant("a.txt"), fc.constantFrom("b.txt", "new.txt"), file),
  spell("echo x | tee %0", many),
  spell("touch %0", many),
  spell("mkdir -p %0", folder),
  spell("rm -f %0", many),
  spell("rm -rf %0", fc.oneof(folder, fc.constant("shortcut"))),
  spell("rmdir %0", folder),
  spell("cp %0 %1", many, fc.oneof(file, folder)),
  spell("cp -r %0 %1", folder, folder),
  spell("cp -t %0 %1", folder, many),
  spell("mv %0 %1", fc.oneof(many, folder), fc.oneof(file, folder)),
  spell("ln -sf a.txt %0", fc.oneof(file, folder)),
  spell("sed -i%0 s/^/z/ %1", fc.constantFrom("", ".orig"), many),
  spell("sort -o %0 %1", file, file),
  spell("dd if=a.txt of=%0", file),
  spell("truncate -s 0 %0", many),
  spell("chmod +x %0", many),
  spell("gzip -f %0", many),
  spell("tar cf %0 lib/deep", file),
  spell("find %0 -name '*.md' -delete", folder),
  spell("find %0 -type f -exec cp {} {}.old \\;", folder),
  spell("ls %0 | xargs rm -f", fc.constantFrom("*.txt", "lib/*.txt")),
  spell("f=%0", fc.constantFrom("b.txt", "lib/a.txt")),
  spell("d=%0", fc.constantFrom("empty", "lib/deep")),
  spell("cd %0", folder),
);
const compound = fc.oneof(
  { arbitrary: simple, weight: 3 },
  spell("(%0; %1)", simple, simple),
  spell("%0 && %1 || %2", simple, simple, simple),
  spell("if [ -e %0 ]; then %1; else %2; fi", file, simple, simple),
  spell("for f in %0; do %1; done", many, simple),
  spell("g() { %0; }; g; g", simple),
  spell(': "$(%0)"', simple),
);
const script = fc.array(compound, { minLength: 1, maxLength: 3 }).map((parts) => `f=a.txt d=lib; ${parts.join("; ")}`);

function covers({ kind, target, recursive, how }, path: string, isFolder: boolean): boolean {
  if (kind !== "write" && kind !== "delete") return false;
  // An unknown target asks, so nothing is promised about it.
  if (target.kind === "unknown") return true;
  if (isFolder && how === "create" && `${target.path}/`.startsWith(`${path}/`)) return true;
  if (target.kind === "path") return path === target.path || (recursive === true && path.startsWith(`${target.path}/`));
  const below = relative(target.path, path);
  return (
    !below.startsWith("..") &&
    picomatch.isMatch(below, [target.glob, ...(recursive ? [`${target.glob}/**`] : [])], { dot: true })
  );
}

test("every file that bash changes was a predicted effect", () => {
  let changes = 0;
  fc.assert(
    fc.property(script, (command) => {
      plant();
      const { effects } = assess(
        { command },
        localWorld({ root, home: join(base, "home"), vantaHome: join(base, "home/.vanta") }),
      );
      const before = snapshot();
      spawnSync("bash", ["-c", command], { cwd: root, env: { PATH: "/usr/bin:/bin" }, stdio: "ignore" });
      const now = snapshot();
      const changed = [...new Set([...before.keys(), ...now.keys()])].filter(
        (path) => before.get(path) !== now.get(path),
      );
      changes += changed.length;
      expect(
        changed.filter((path) => !effects.some((effect) => covers(effect, path, now.get(path) === "folder"))),
      ).toEqual([]);
    }),
    { seed: 20270102, numRuns: 300 },
  );
  expect(changes).toBeGreaterThan(200);
});
