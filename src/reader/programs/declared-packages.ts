// The third-party packages that a manifest declares, for each package manager's kind of file.
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { fieldsOf } from "../../core/phrase.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { nameOf } from "../../core/scope/paths.ts";

/** A package that is taken from another source than its name says is named by that source. */
type Parser = (text: string) => string[];

const fieldAt = (value: unknown, ...keys: string[]): unknown => keys.reduce((at, key) => fieldsOf(at)[key], value);
const entriesAt = (value: unknown, ...keys: string[]): [string, unknown][] =>
  Object.entries(fieldsOf(fieldAt(value, ...keys)));
const valuesAt = (value: unknown, ...keys: string[]): unknown[] => entriesAt(value, ...keys).map(([, each]) => each);
const captures = (text: string, pattern: RegExp): string[] => [...text.matchAll(pattern)].map(([, name = ""]) => name);

/** An address may hold a password or a token, which must not reach a reason. */
export const sourceOf = (address: string): string => address.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/s, "");

function nodePackage([name, range]: [string, unknown]): string[] {
  if (typeof range !== "string") return [];
  if (/^(?:workspace|file|link|portal):|^\.{0,2}\//.test(range)) return [];
  const aliased = /^(?:npm|jsr):(@?[^@]+)/.exec(range)?.[1];
  return [aliased ?? (range.includes("/") ? sourceOf(range) : name)];
}

const NODE_FIELDS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "imports"];

const nodeManifest: Parser = (text) => {
  const manifest = parseJsonc(text);
  const overrides = [["overrides"], ["resolutions"], ["pnpm", "overrides"]].flatMap((at) => entriesAt(manifest, ...at));
  return [
    ...NODE_FIELDS.flatMap((field) => entriesAt(manifest, field)).filter(([name]) => name[0] !== "#"),
    // An override that only pins a version brings nothing new.
    ...overrides.filter(([, range]) => /[:/]/.test(String(range))),
  ].flatMap(nodePackage);
};

/** Python's indexes take `Foo_Bar` and `foo-bar` for one name. */
export const pythonName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

function requirement(line: unknown): string[] {
  const text = typeof line === "string" ? line.replace(/(?:^|\s)#.*/, "").trim() : "";
  const address = /\b[a-z][\w+]*:\/\/\S+/.exec(text)?.[0];
  if (address) return address.startsWith("file:") ? [] : [sourceOf(address)];
  const name = /^([a-z\d][\w.-]*)\s*(?:$|[[(<>=!~;\\]|--)/i.exec(text)?.[1];
  return name ? [pythonName(name)] : [];
}

/** A table of `name = "1"` and `name = { git = "…" }`, as Cargo, Poetry and Pipenv write it. */
const tomlPackages = (table: unknown): string[] =>
  entriesAt(table).flatMap(([name, given]) => {
    const { path, workspace, git, url, package: renamed } = fieldsOf(given);
    return path || workspace ? [] : sourceOf(String(git ?? url ?? renamed ?? name));
  });

const pythonPackages = (table: unknown): string[] =>
  tomlPackages(table).map((name) => (name.includes("/") ? name : pythonName(name)));

const pyproject: Parser = (text) => {
  const manifest = parseToml(text);
  const poetry = fieldAt(manifest, "tool", "poetry");
  const lists = [
    fieldAt(manifest, "project", "dependencies"),
    fieldAt(manifest, "build-system", "requires"),
    fieldAt(manifest, "tool", "uv", "dev-dependencies"),
    ...valuesAt(manifest, "project", "optional-dependencies"),
    ...valuesAt(manifest, "dependency-groups"),
    ...valuesAt(manifest, "tool", "pdm", "dev-dependencies"),
  ];
  const tables = [
    fieldAt(manifest, "tool", "uv", "sources"),
    fieldAt(poetry, "dev-dependencies"),
    ...[poetry, ...valuesAt(poetry, "group")].map((group) => fieldAt(group, "dependencies")),
  ];
  return [...lists.flat().flatMap(requirement), ...tables.flatMap(pythonPackages)].filter((name) => name !== "python");
};

const cargoManifest: Parser = (text) => {
  const manifest = parseToml(text);
  const tables = [manifest, manifest.workspace, ...valuesAt(manifest, "target")].flatMap((part) =>
    ["dependencies", "dev-dependencies", "build-dependencies"].map((field) => fieldAt(part, field)),
  );
  return [...tables, ...valuesAt(manifest, "patch")].flatMap(tomlPackages);
};

const requirementsFile: Parser = (text) => text.split("\n").flatMap(requirement);

/** The block of comments in which a Python script declares what it needs (PEP 723). */
export function scriptPackages(text: string): string[] {
  const [, afterStart = ""] = text.split(/^# \/\/\/ script\r?\n/m, 2);
  const [block = ""] = afterStart.split(/^# \/\/\/\r?$/m, 1);
  try {
    return [parseToml(block.replace(/^# ?/gm, "")).dependencies].flat().flatMap(requirement);
  } catch {
    return [];
  }
}

const PARSERS = Object.entries<Parser>({
  "package.json": nodeManifest,
  "deno.json*": nodeManifest,
  "pyproject.toml": pyproject,
  Pipfile: (text) => ["packages", "dev-packages"].flatMap((field) => pythonPackages(parseToml(text)[field])),
  "Cargo.toml": cargoManifest,
  "go.mod": (text) => captures(text.replace(/\/\/.*/g, ""), /(?:^|\s)([\w-]+\.[\w./~-]+)[ \t]+v\d/g),
  Gemfile: (text) => captures(text, /(?:^[ \t]*gem[ \t(]+|\bgit(?:hub)?:[ \t]*)["']([^"'\n]+)/gm).map(sourceOf),
  "*.gemspec": (text) => captures(text, /\.add_\w*dependency[ \t(]+["']([^"'\n]+)/g),
  "composer.json": (text) =>
    ["require", "require-dev"]
      .flatMap((field) => entriesAt(parseJsonc(text), field))
      .flatMap(([name]) => (name.includes("/") ? name : [])),
  "mix.exs": (text) => captures(text, /\{:(\w+),\s*(?:"[~>=\d]|git)/g),
  "*.csproj": (text) => captures(text, /<PackageReference\s+Include="([^"]+)"/g),
});

const REQUIREMENTS = /(?:req|constraints)[^/]*(?:\/[^/]+)?\.(?:txt|in)$/;

const parserFor = (path: string): Parser | undefined =>
  REQUIREMENTS.test(path) ? requirementsFile : PARSERS.find(([glob]) => matchesGlob(glob, nameOf(path)))?.[1];

export const isManifest = (path: string): boolean => parserFor(path) !== undefined;

/** pip takes a file of any name for a list of requirements. A file that cannot be parsed declares nothing. */
export function declaredPackages(path: string, text: string): string[] {
  try {
    return (parserFor(path) ?? requirementsFile)(text);
  } catch {
    return [];
  }
}
