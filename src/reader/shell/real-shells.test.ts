// Bash and zsh are the judges: generated commands run in a throwaway tree, and all that changes must have been predicted.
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
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { writeTree } from "../../../test/scratch.ts";
import { localWorld } from "../../platform/world.ts";
import { assess } from "../assess.ts";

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

// Each of these stays inside the tree, whichever shell reads it and whatever has become of the variables.
const zshWord = fc.constantFrom(
  ...[
    "$l",
    "$l[2]",
    "$l[-1]",
    "${l[1]}",
    '"$l[1,2]"',
    '"${(@)l}"',
    "${^l}.bak",
    "x$l",
    "${l:1}",
    "${l%.txt}.md",
    "$l:r",
  ],
  ...["$s", "$=s", "${(s: :)s}", "${(j:-:)l}", "$g", "$~g", "$s[1,5]", "${${s#* }:r}.txt", '${(f)"$(echo b.txt)"}'],
  ...["$p:t", "$p:h/n.txt", "${p:h:t}", "$p:r.txt", "$p:e", "$p:s/e.md/f.md/", "$f:u", "${p:t:r}.$f:e", "${(P)n}"],
  ...["${u:-$l[2]}", "${u:-*.txt}", "n$#l", "${f:#x}", "${(U)f}", "${l/a/b}", "${f:0:1}.txt", "$l[1]:r.md"],
);
const zshGlob = fc.constantFrom(
  ...["*.txt(N)", "*(.)", "none*(N)", "*.(txt|md)", "(a|b).txt", "lib/(a.txt|deep/e.md)", "**/*.md", "**/*(.N)"],
  ...["*.txt(:r)", "lib/*(.om[1])", "lib/*.txt(:t)", "*(D.)", "n<1-9>.txt", "a.txt(N)"],
);
const zshFiles = fc.oneof(zshWord, zshWord, zshGlob);
const zshSimple = fc.oneof(
  { arbitrary: simple, weight: 2 },
  { arbitrary: spell("rm -f %0", zshFiles), weight: 2 },
  { arbitrary: spell("touch %0", zshFiles), weight: 2 },
  spell("cp %0 empty", zshFiles),
  spell("echo x %0 %1", fc.constantFrom(">!", ">>!", ">|", ">>|", "&>!", ">&"), fc.oneof(file, zshWord)),
  spell("echo %0 > new.txt | xargs rm -f", file),
  spell("print -l %0 | xargs rm -f", fc.constantFrom("$l", "$=s")),
  spell("%0 rm -f %1", fc.constantFrom("noglob", "nocorrect", "command", "-"), file),
  fc.constantFrom(
    ...["l=(b.txt lib/a.txt)", "l=new.txt", "l+=lib/a.txt", "l[1]=lib/a.txt", "set -A l b.txt new.txt"],
    ...["setopt sh_word_split", "setopt rcexpandparam", "echo b.txt | read f", "print -v f new.txt", "chdir lib"],
  ),
);
const zshCompound = fc.oneof(
  { arbitrary: zshSimple, weight: 6 },
  compound,
  spell("for f (%0) %1", zshFiles, zshSimple),
  spell("for f in %0; { %1 }", zshFiles, zshSimple),
  spell("foreach f (%0); %1; end", zshFiles, zshSimple),
  spell("repeat 2 %0", zshSimple),
  spell("if [[ -e %0 ]] { %1 } else { %2 }", file, zshSimple, zshSimple),
  spell("() { %0; touch $1 } %1", zshSimple, zshWord),
  spell("{%0} always { %1 }", zshSimple, zshSimple),
);

const VARIABLES = "f=a.txt d=lib s='a.txt b.txt' g='*.txt' p=lib/deep/e.md n=f u= l=(a.txt b.txt)";
const scriptOf = (part: fc.Arbitrary<string>) =>
  fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => `${VARIABLES}; ${parts.join("; ")}`);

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

const worldOf = () => localWorld({ root, home: join(base, "home"), vantaHome: join(base, "home/.vanta") });
const runIn = (shell: string, command: string) =>
  spawnSync(shell, ["-c", command], { cwd: root, env: { PATH: "/usr/bin:/bin", HOME: root }, encoding: "utf8" });

/** The prediction must hold whether or not the reader is told which shell it is. */
function expectPredicted(shell: string, script: fc.Arbitrary<string>) {
  let changes = 0;
  fc.assert(
    fc.property(script, (command) => {
      plant();
      const readings = [{ name: shell }, undefined].map((told) => assess({ command, shell: told }, worldOf()).effects);
      const before = snapshot();
      runIn(shell, command);
      const now = snapshot();
      const changed = [...new Set([...before.keys(), ...now.keys()])].filter(
        (path) => before.get(path) !== now.get(path),
      );
      changes += changed.length;
      for (const effects of readings)
        expect(
          changed.filter((path) => !effects.some((effect) => covers(effect, path, now.get(path) === "folder"))),
        ).toEqual([]);
    }),
    { seed: 20270102, numRuns: 300 },
  );
  expect(changes).toBeGreaterThan(200);
}

test("every file that bash changes was a predicted effect", () => expectPredicted("bash", scriptOf(compound)));

describe("zsh", () => {
  beforeEach(({ skip }) => skip(spawnSync("zsh", ["--version"]).status !== 0, "zsh is not installed"));

  test("every file that it changes was a predicted effect", () => expectPredicted("zsh", scriptOf(zshCompound)));

  test("a word that is said to be known is the word that it makes", () => {
    let compared = 0;
    plant();
    const word = fc.array(fc.oneof(zshWord, fc.constantFrom("/", "''", "-z")), { minLength: 1, maxLength: 2 });
    fc.assert(
      fc.property(word, fc.boolean(), (parts, isQuoted) => {
        const written = isQuoted ? `"${parts.join("").replaceAll('"', "")}"` : parts.join("");
        const command = `${VARIABLES}; printf '<%s>' first ${written}`;
        const { argv } = assess({ command, shell: { name: "zsh" } }, worldOf()).effects.findLast(
          ({ kind }) => kind === "run",
        );
        if (argv.some((arg) => arg === null || arg.includes("*"))) return;
        compared++;
        expect(
          argv
            .slice(2)
            .map((arg) => `<${arg}>`)
            .join(""),
        ).toBe(runIn("zsh", command).stdout);
      }),
      { seed: 20270102, numRuns: 300 },
    );
    expect(compared).toBeGreaterThan(200);
  });
});
