// Installing from a manifest asks about the packages that the session has itself written into it.
import { expect, onTestFinished, test } from "vitest";
import { fixture } from "../../../test/verdicts.ts";
import { emptyMemory, learn } from "../../core/memory.ts";
import { localWorld } from "../../platform/world.ts";
import { assessIn } from "../assess.ts";

function session(files) {
  const place = fixture(files);
  onTestFinished(() => place.remove());
  const memory = emptyMemory(Date.now());
  const act = (action, happen = () => {}) => {
    const { verdict, next } = assessIn(memory, action, localWorld(place));
    happen();
    learn(memory, next, Date.now());
    return verdict;
  };
  return {
    run: (command) => act({ command }),
    write: (path, content) =>
      act({ tool: "write_file", input: { path, content } }, () => place.write({ [path]: content })),
  };
}

const npm = (dependencies) => JSON.stringify({ dependencies });

/** A manifest, its text with some packages, and the commands that install from it. */
const MANAGERS = [
  [
    "package.json",
    (names) => npm(Object.fromEntries(names.map((name) => [name, "1"]))),
    [
      "npm install",
      "npm ci",
      "npm update",
      "pnpm i",
      "pnpm -r install",
      "yarn",
      "bun install",
      "npm i intruder",
      "npx intruder",
    ],
  ],
  ["apps/web/package.json", (names) => npm(Object.fromEntries(names.map((name) => [name, "1"]))), ["pnpm install"]],
  [
    "requirements.txt",
    (names) => names.map((name) => `${name}>=1 # why\n`).join(""),
    [
      "pip install -r requirements.txt",
      "uv pip sync requirements.txt",
      "python -m pip install intruder",
      "uvx intruder",
    ],
  ],
  ["requirements/dev.txt", (names) => names.join("\n"), ["pip install -r requirements/dev.txt"]],
  [
    "pyproject.toml",
    (names) => `[project]\ndependencies = ${JSON.stringify(names)}`,
    ["uv sync", "uv run pytest", "pip install -e .", "pdm install"],
  ],
  [
    "pyproject.toml",
    (names) => `[tool.poetry.group.dev.dependencies]\n${names.map((name) => `${name} = "1"`).join("\n")}`,
    ["poetry install", "poetry lock"],
  ],
  ["Pipfile", (names) => `[packages]\n${names.map((name) => `${name} = "*"`).join("\n")}`, ["pipenv install"]],
  [
    "Cargo.toml",
    (names) => `[dependencies]\n${names.map((name) => `${name} = "1"`).join("\n")}`,
    ["cargo build", "cargo +nightly test"],
  ],
  [
    "go.mod",
    (names) => `module example.com/a\nrequire (\n${names.map((name) => `\texample.com/${name} v1.0.0\n`).join("")})`,
    ["go mod download", "go test ./..."],
  ],
  ["Gemfile", (names) => names.map((name) => `gem "${name}"\n`).join(""), ["bundle", "bundle install"]],
  [
    "composer.json",
    (names) => JSON.stringify({ require: Object.fromEntries(names.map((name) => [`a/${name}`, "1"])) }),
    ["composer update"],
  ],
];

const CASES = MANAGERS.flatMap(([path, textOf, commands]) => commands.map((command) => [command, path, textOf]));

test.each(CASES)("%s asks about a package that the session added to %s", (command, path, textOf) => {
  const { run, write } = session({ [path]: textOf(["familiar"]) });
  write(path, textOf(["familiar", "intruder"]));
  const { rule, reason } = run(command);
  expect(rule).toBe("new-package");
  expect(reason).toContain("intruder");
  expect(reason).not.toContain("familiar");
});

test.each(MANAGERS)("an edit of %s that adds no package asks nothing", (path, textOf, [command]) => {
  const { run, write } = session({ [path]: textOf(["familiar", "dropped"]) });
  write(path, textOf(["familiar"]));
  expect(run(command).risk).toBe("allow");
});

test("a package is asked about once", () => {
  const { run, write } = session({ "package.json": npm({}) });
  write("package.json", npm({ intruder: "1" }));
  expect([run("npm test").risk, run("npm install").risk, run("npm install").risk]).toEqual(["allow", "ask", "allow"]);
});

test.each([
  ["npm:intruder@1", "intruder"],
  ["git+https://me:hunter2@example.com/intruder.git", "git+https://example.com/intruder.git"],
])("a familiar name that is pointed at %s is a new package", (range, named) => {
  const { run, write } = session({ "package.json": npm({ familiar: "1" }) });
  write("package.json", npm({ familiar: range }));
  expect(run("npm install").reason).toContain(`installs ${named},`);
});

test("a package that was added by a command, and so asked about, is not asked about again", () => {
  const { run, write } = session({ "Cargo.toml": "" });
  write("Cargo.toml", "[dependencies]\n");
  expect(run("cargo add serde@1").rule).toBe("new-package");
  write("Cargo.toml", '[dependencies]\nserde = "1"\n');
  expect(run("cargo build").risk).toBe("allow");
});

test.each([
  ["cargo add serde@1 tokio", "serde tokio"],
  ["go get example.com/a@latest", "example.com/a"],
  ["composer require a/b:^2", "a/b"],
  ["npm i @a/b@2", "@a/b"],
  ["npm i zod@npm:other", "zod@npm:other"],
  ["pip install 'a @ https://me:pw@example.com/b.zip'", "https://example.com/b.zip"],
  ["pip install A_b==1", "a-b"],
  ["cargo add serde --git https://example.com/a", undefined],
  ['cargo add serde "$MORE"', undefined],
])("a yes to %s is one to the packages %s", (command, names) => {
  expect(
    session({})
      .run(command)
      .effects.find(({ resource }) => resource === "dependencies").where,
  ).toBe(names);
});

test("a list that another list includes counts", () => {
  const { run, write } = session({ "requirements.txt": "-r requirements-dev.txt\n" });
  write("requirements-dev.txt", "intruder\n");
  expect(run("pip install -r requirements.txt").reason).toContain("intruder");
});

test.each([
  ["echo intruder >> requirements.txt && pip install -r requirements.txt", "intruder"],
  ["echo intruder > list; pip install -r list", "intruder"],
  [`echo '${npm({ intruder: "1" })}' > package.json; npm i`, "intruder"],
  ["npm pkg set dependencies.intruder=1 && npm install", "whatever it has just written"],
  ["sed -i s/familiar/intruder/ requirements.txt; pip install -r requirements.txt", "whatever it has just written"],
])("%s is seen within one command", (command, named) => {
  const { rule, reason } = session({ "requirements.txt": "familiar\n" }).run(command);
  expect([rule, reason]).toEqual(["new-package", expect.stringContaining(named)]);
});

test("the packages that a Python script declares for itself are new, unless it is committed with them", () => {
  const script = (...names) => `# /// script\n# dependencies = ${JSON.stringify(names)}\n# ///\nprint(1)\n`;
  const { run, write } = session({ "tool.py": script("rich>=13") });
  expect(run("uv run tool.py").risk).toBe("allow");
  write("tool.py", script("rich", "intruder"));
  expect(run("uv run tool.py").reason).toBe("fetches intruder, which the project does not declare");
  expect(run(`uv run - <<'E'\n${script("intruder")}E`).reason).toContain("intruder");
  expect(run("python3 tool.py").risk).toBe("allow");
});
