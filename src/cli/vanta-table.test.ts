// The catalog's table for `vanta` says which verbs an agent may run, so it must know the verbs that the CLI really has.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { BUILT_IN } from "../reader/programs/built-in.ts";
import { indexOf, lookUp } from "../reader/programs/names.ts";

const { program: vanta } = BUILT_IN.find("programs", "vanta");
const folder = `${import.meta.dirname}/verbs`;
const verbs = readdirSync(folder).flatMap((name) => /^([\w-]+)\.ts$/.exec(name)?.[1] ?? []);

const listedIn = (table) => [...indexOf(table.subcommands ?? {}).keys()].filter((name) => /^\w/.test(name)).sort();

/** The words that the help gives right after the verb: `vanta loops pause | resume ID`, `vanta hooks [list]`. */
function wordsAfter(verb, help) {
  const forms = help.matchAll(new RegExp(`^vanta ${verb} \\[?([a-z][\\w-]*(?: ?\\| ?[a-z][\\w-]*)*)`, "gm"));
  return [...new Set([...forms].flatMap(([, words]) => words.split(/ ?\| ?/)))].sort();
}

/** Every real form is listed, and so has been thought about. Nothing is left open to agents that does not exist. */
function expectToMatch(table, real) {
  const isOpen = (name) => !JSON.stringify(lookUp(table.subcommands, name)[1]).includes("change guard");
  expect(listedIn(table)).toEqual(expect.arrayContaining(real));
  expect(real).toEqual(expect.arrayContaining(listedIn(table).filter(isOpen)));
}

test("the table lists every verb", () => {
  expectToMatch(vanta, [...verbs, "help"]);
});

describe.each(verbs.filter((verb) => lookUp(vanta.subcommands, verb)?.[1].subcommands))("vanta %s", (verb) => {
  const [, table] = lookUp(vanta.subcommands, verb);

  test("the table lists the forms that the help gives", async () => {
    const { help } = await import(`./verbs/${verb}.ts`);
    expectToMatch(table, wordsAfter(verb, help));
  });

  // Else `vanta undo --root diff` would pass for `vanta undo diff`.
  test("the table knows each option that takes a value", () => {
    const options = readFileSync(`${folder}/${verb}.ts`, "utf8").matchAll(
      /"?([\w-]+)"?: (?:\{ type: "string"|text\b)/g,
    );
    const names = [...options].map(([, name]) => `--${name}`);
    expect(names.filter((name) => !lookUp({ ...vanta.options, ...table.options }, name))).toEqual([]);
  });
});
