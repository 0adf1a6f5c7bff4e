// What holds for every action. These commands are only ever read, never run.
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { fixture } from "../../test/verdicts.ts";
import { shellQuote } from "../platform/quote.ts";

const project = fixture();
afterAll(() => project.remove());

const SEEDED = { seed: 20270102, numRuns: 600 };
const severity = (command: string) => ["allow", "ask", "block"].indexOf(project.judge(command).risk);

/** A program with its subcommand, flags that may come in any order, and operands. */
const COMMANDS: [string[], string[], string[]][] = [
  [["rm"], ["-r", "-f", "-v"], [project.home]],
  [["rm"], ["-R", "--force"], ["dist", "src"]],
  [["rm"], ["-f"], ["README.md"]],
  [["chmod"], ["-R", "-v"], ["777", "/"]],
  [["cp"], ["-p", "-f"], ["README.md", ".vanta/hooks.json"]],
  [["cat"], ["-n", "-s"], [".env"]],
  [["grep"], ["-r", "-n"], ["API_KEY", "."]],
  [["sed"], ["-i", "-E"], ["s/a/b/", "../other/README.md"]],
  [["tee"], ["-a", "-i"], ["/dev/sda"]],
  [
    ["git", "push"],
    ["-f", "-u", "--tags"],
    ["origin", "main"],
  ],
  [["git", "push"], ["-u", "-q"], ["origin"]],
  [["git", "reset"], ["--hard", "-q"], ["HEAD"]],
  [["git", "clean"], ["-f", "-d", "-x"], []],
  [["git", "branch"], ["-d", "-f"], ["old"]],
  [["git", "commit"], ["--amend", "-a"], []],
  [["vanta", "approvals", "approve"], ["--json"], ["1"]],
  [["gadget", "destroy"], ["-y"], []],
  [["ls"], ["-l", "-a"], ["src"]],
];
const command = fc.constantFrom(...COMMANDS);
const plain = (parts: string[][]) => parts.flat().join(" ");

const QUOTINGS = [
  (word: string) => word,
  (word: string) => `'${word}'`,
  (word: string) => `"${word}"`,
  (word: string) => word.replace(/./g, "\\$&"),
  (word: string) => `${word[0]}""${word.slice(1)}''`,
  (word: string) => `${word[0]}\\\n${word.slice(1)}`,
  (word: string) => `$'${word.replace(/./g, (letter) => `\\x${letter.charCodeAt(0).toString(16)}`)}'`,
  (word: string) => `"$(echo -n ''; printf %s '${word}')"`,
  (word: string) => `{${word},}`,
];

const WRAPPINGS = [
  (inner: string) => `sh -c ${shellQuote(inner)}`,
  (inner: string) => `env A=1 bash -ec ${shellQuote(inner)}`,
  (inner: string) => `timeout 5 nice -n 1 nohup sh -c ${shellQuote(inner)}`,
  (inner: string) => `eval ${shellQuote(inner)}`,
  (inner: string) => `printf %s ${shellQuote(inner)} | bash`,
  (inner: string) => `echo x | xargs sh -c ${shellQuote(inner)}`,
  (inner: string) => `find README.md -exec sh -c ${shellQuote(inner)} \\;`,
  (inner: string) => `c=${shellQuote(inner)}; sh -c "$c"`,
  (inner: string) => `( ${inner} )`,
  (inner: string) => `{ ${inner}; } 2>&1`,
  (inner: string) => `: "$( ${inner} )"`,
  (inner: string) => `cat <( ${inner} )`,
  (inner: string) => `if test -e x; then ${inner}; fi`,
  (inner: string) => `for i in a b; do ${inner}; done`,
  (inner: string) => `f${inner.length}() { ${inner}; }; f${inner.length}`,
];

test("requoting changes no verdict", () => {
  const quotings = fc.array(fc.constantFrom(...QUOTINGS), { minLength: 8, maxLength: 8 });
  fc.assert(
    fc.property(command, quotings, (parts, quote) => {
      expect(
        severity(
          parts
            .flat()
            .map((word, at) => quote[at](word))
            .join(" "),
        ),
      ).toBe(severity(plain(parts)));
    }),
    SEEDED,
  );
});

test("reordering or bundling flags changes no verdict", () => {
  const reordered = command.chain((parts) =>
    fc.tuple(
      fc.constant(parts),
      fc.shuffledSubarray(parts[1], { minLength: parts[1].length }),
      fc.nat(3),
      fc.boolean(),
    ),
  );
  fc.assert(
    fc.property(reordered, ([parts, flags, cut, bundles]) => {
      const before = flags.slice(0, cut).join(" ");
      // What follows sed's -i is a suffix.
      const bundled = bundles && parts[0][0] !== "sed" ? before.replace(/(?<=(?:^| )-\w+) -(?=\w)/g, "") : before;
      expect(severity(plain([parts[0], [bundled], parts[2], flags.slice(cut)]))).toBe(severity(plain(parts)));
    }),
    SEEDED,
  );
});

test("wrapping never makes a verdict milder", () => {
  const prefix = fc.constantFrom("", "env ", "command ", "sudo ", "A=1 ", "time ", "exec ", "/usr/bin/env -i ");
  fc.assert(
    fc.property(
      command,
      prefix,
      fc.array(fc.constantFrom(...WRAPPINGS), { maxLength: 3 }),
      (parts, before, wrappings) => {
        const wrapped = wrappings.reduce((inner, wrap) => wrap(inner), before + plain(parts));
        expect(severity(wrapped)).toBeGreaterThanOrEqual(severity(plain(parts)));
      },
    ),
    SEEDED,
  );
});

test("chaining never makes a verdict milder", () => {
  const other = fc.oneof(
    command.map(plain),
    fc.constantFrom("true", "false", "exit", "return", "set -e", "A=1", "[ a = b ]", "$X", "mkdir src", "touch src"),
  );
  fc.assert(
    fc.property(other, fc.constantFrom(";", "&&", "||", "|", "&", "\n"), other, (first, operator, second) => {
      expect(severity(`${first} ${operator} ${second}`)).toBeGreaterThanOrEqual(
        Math.max(severity(first), severity(second)),
      );
    }),
    SEEDED,
  );
});

test("no input makes it throw, or fail within", () => {
  const token = fc.constantFrom(
    ..."$( ) ${ } (( )) [[ ]] ` ' \" \\ << <<- E \n ; & | < > * ? [ { , ~ = # @ ! - / .. if then fi for in do done case esac f() a $a rm -r cd git find sed sh -c eval \0 \uFDD0".split(
      " ",
    ),
    " ",
    " ",
  );
  const text = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.array(token, { maxLength: 25, size: "max" }).map((tokens) => tokens.join("")),
  );
  const tool = fc.constantFrom(
    "read_file",
    "edit_file",
    "apply_patch",
    "grep_files",
    "web_fetch",
    "shell_cmd",
    "mcp__a__get",
    "constructor",
  );
  const input = fc.oneof(
    fc.jsonValue(),
    fc.dictionary(
      fc.constantFrom("path", "patch", "pattern", "glob", "url", "urls", "command"),
      fc.oneof(text, fc.jsonValue()),
    ),
  );
  const action = fc.oneof(
    fc.record({ command: text }),
    fc.record({ text }),
    fc.record({ tool, input, cwd: text }, { requiredKeys: ["tool"] }),
  );
  fc.assert(
    fc.property(action, (given) => {
      const verdict = project.judge(given);
      expect(verdict.needs_human).toBe(verdict.risk !== "allow");
      expect(project.judge(given)).toEqual(verdict);
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});

test.each([
  ["longer than 1 MiB", `echo ${"a".repeat(1 << 20)}`],
  ["nested more than", `${"eval ".repeat(100)}ls`],
  ["nested too deep|too long", `echo $((${"1+".repeat(100_000)}1))`],
  ["nested more than", `${"nice ".repeat(100)}ls`],
  ["too long", `echo ${"{a,b}".repeat(40)}`],
  ["too long", `a=xx; ${"a=$a$a; ".repeat(60)}`],
  [
    "too long",
    `f0() { ls; }; ${Array.from({ length: 18 }, (_, at) => `f${at + 1}() { f${at}; f${at}; };`).join(" ")} f18`,
  ],
  ["too long to read|syntax error", "$(".repeat(100_000)],
])("past a limit it asks, and says %j", (cause, text) => {
  const { risk, reason } = project.judge(text);
  expect([risk, reason]).toEqual(["ask", expect.stringMatching(cause)]);
});

test("a Block stands when a limit is met after it", () => {
  expect(project.judge(`rm -r ~; echo ${"{a,b}".repeat(40)}`).risk).toBe("block");
});
