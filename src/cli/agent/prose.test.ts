import fc from "fast-check";
import { expect, test } from "vitest";
import { Prose } from "./prose.ts";

const plain = (_style, text) => text;

function laidOut(pieces: string[], paint = plain) {
  const prose = new Prose(20, paint);
  return pieces.map((piece) => prose.add(piece)).join("") + prose.flush();
}

test.each([
  ["one two three four five six", "one two three four\nfive six"],
  ["```js\n  **code** that is far too long\n```\nafter", "js\n  **code** that is far too long\nafter"],
  ["````\n```\n# kept\n```\n````\n", "```\n# kept\n```\n"],
  ["## A **title**\n", "A title\n"],
  ["- one two three four five\n  * six", "• one two three four\n  five\n  • six"],
  ["10. one two three four", "10. one two three\n    four"],
  ["> one two three four five", "│ one two three four\n│ five"],
  ["---\n", `${"─".repeat(20)}\n`],
  ["[docs](http://a.b)", "docs (http://a.b)"],
  ["| a | 字字 |\n|--|:-:|\n| `one` | 2 |\nend", "a   │ 字字\none │ 2\nend"],
  ["| not a table\n", "| not a table\n"],
  ["`a*b*` \\*c\\*", "a*b* *c*"],
  ...["src/**/*.ts **/a/**", "a_b_c __init__.py", "2 * 3 * 4", "*.ts and *.js", "a[0] and `open"].map((each) => [
    each,
    each,
  ]),
])("%j is drawn as %j, however it arrives", (text, drawn) => {
  expect([laidOut([text]), laidOut([...text])]).toEqual([drawn, drawn]);
});

test("marks become styles", () => {
  expect(laidOut(["**a `b`** *c* ~~d~~"], (style, text) => `${style}(${text})`)).toBe(
    "bold(a) cyan(bold(b)) italic(c) strike(d)",
  );
});

test("words are drawn before their line has ended", () => {
  expect(new Prose(80, plain).add("It is **done** now, and th")).toBe("It is done now, and");
});

test("no letter is lost or added", () => {
  const units = [
    "a",
    "word",
    " ",
    "\n",
    "\t",
    "`",
    "```",
    "*",
    "**",
    "_",
    "#",
    "字",
    "|",
    "-",
    "[",
    "](",
    ")",
    "\\",
    "> ",
  ];
  const letters = (text: string) => text.replace(/[^\p{L}]/gu, "");
  const pieces = fc.array(fc.string({ unit: fc.constantFrom(...units) }));
  // A link whose label is its address is drawn once.
  const keeps = (all) => /\[(.+)\]\(\1\)/.test(all.join("")) || letters(laidOut(all)) === letters(all.join(""));
  fc.assert(fc.property(pieces, keeps), { seed: 6, numRuns: 500 });
});
