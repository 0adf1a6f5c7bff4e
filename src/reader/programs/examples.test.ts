// Every example in every table is a test. The commands are only ever read, never run.
import { rmSync } from "node:fs";
import { afterAll, describe, expect, test } from "vitest";
import { fixture, outcomeOf } from "../../../test/verdicts.ts";
import { CORE_PROGRAMS } from "./core/index.ts";
import { TOOL_PROGRAMS } from "./tools/index.ts";

const project = fixture();
afterAll(() => project.remove());

const examplesOf = (program) => [
  ...(program.examples ?? []),
  ...Object.values(program.subcommands ?? {}).flatMap(examplesOf),
];

function withFiles(files, check) {
  const place = fixture();
  try {
    place.write(files);
    check(place);
  } finally {
    rmSync(place.base, { recursive: true });
  }
}

for (const [names, program] of [...Object.entries(CORE_PROGRAMS), ...Object.entries(TOOL_PROGRAMS)]) {
  const examples = examplesOf(program);
  if (examples.length === 0) continue;
  describe(names, () => {
    for (const [command, outcome, files] of examples) {
      const check = (place) =>
        expect(outcomeOf(place, command, outcome)).toEqual(Array.isArray(outcome) ? outcome.toSorted() : outcome);
      test(command, () => (files ? withFiles(files, check) : check(project)));
    }
  });
}

test("no program has two tables", () => {
  const names = [...Object.keys(CORE_PROGRAMS), ...Object.keys(TOOL_PROGRAMS)].flatMap((key) => key.split(/\s+/));
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});
