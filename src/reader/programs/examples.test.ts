// Every example in every built-in table is a test. The commands are only ever read, never run.

import * as v from "valibot";
import { afterAll, describe, expect, test } from "vitest";
import { fixture, outcomeOf } from "../../../test/verdicts.ts";
import { BUILT_IN_FILES } from "../../catalog/index.ts";
import { catalogSchema } from "../../catalog/schema.ts";
import { localWorld } from "../../platform/world.ts";
import { GIT } from "../git/git.ts";
import { exampleFaults, nameFaults } from "./added/check.ts";
import { BUILT_IN } from "./built-in.ts";
import { notationsOf } from "./notation.ts";
import { READERS } from "./readers/index.ts";

const project = fixture();
afterAll(() => project.remove());

const examplesOf = (table) => [
  ...(table.examples ?? []),
  ...Object.values(table.subcommands ?? {}).flatMap(examplesOf),
];

function inProject(files, check) {
  if (!files) return check(project);
  const place = fixture();
  try {
    place.write(files);
    check(place);
  } finally {
    place.remove();
  }
}

const programs = BUILT_IN_FILES.flatMap((file) => Object.entries(file.programs ?? {}));

for (const [names, table] of programs.filter(([, each]) => examplesOf(each).length > 0)) {
  describe(names, () => {
    for (const [command, effects, files] of examplesOf(table)) {
      test(command, () =>
        inProject(files, (place) =>
          expect(notationsOf(place, place.judge(command).effects).sort()).toEqual(effects.toSorted()),
        ),
      );
    }
  });
}

/** A command, and the same in a spelling that its table's `aliases` give. */
const respellings = programs.flatMap(([names, { aliases = {} }]) =>
  Object.entries(aliases)
    .flatMap(([meaning, others]) => others.map((other) => [meaning, other]))
    .filter(([, other]) => other !== "*" && !/^-|\$/.test(other))
    .map((pair) => pair.map((words) => `${names.split(/[ |]/)[0]} ${words.replace("*", "delete")} name`)),
);

test.each(respellings)("%s gets the same verdict as %s", (command, respelled) => {
  expect(project.judge(respelled).rule).toBe(project.judge(command).rule);
});

describe("git", () => {
  for (const [command, outcome, files] of Object.values(GIT).flatMap(examplesOf)) {
    test(command, () =>
      inProject(files, (place) =>
        expect(outcomeOf(place, command, outcome)).toEqual(Array.isArray(outcome) ? outcome.toSorted() : outcome),
      ),
    );
  }
});

test.each(BUILT_IN_FILES.filter(({ servers }) => servers))("the servers' examples hold", (file) => {
  expect([...exampleFaults(file, undefined, localWorld(project))]).toEqual([]);
});

test("every name in the built-in files leads somewhere, and none is listed twice", () => {
  expect(BUILT_IN_FILES.flatMap((file) => [...nameFaults(file, BUILT_IN)])).toEqual([]);
});

test("every reader is named by a table", () => {
  const text = JSON.stringify(BUILT_IN_FILES);
  expect(Object.keys(READERS).filter((name) => !text.includes(`"reader":"${name}"`))).toEqual([]);
});

test("the built-in files fit the published schema", () => {
  for (const file of BUILT_IN_FILES) expect(v.safeParse(catalogSchema, file).issues).toBeUndefined();
});

test("no program has two tables", () => {
  const names = [...programs.map(([key]) => key), ...Object.keys(GIT)].flatMap((key) => key.split(/[ |]/));
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});
