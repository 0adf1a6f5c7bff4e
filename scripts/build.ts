// Builds dist/. With --package it adds what only an installed copy needs: type declarations.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type BuildOptions, build, type Metafile, type Plugin } from "esbuild";

const sources = (folder: string): string[] =>
  readdirSync(folder)
    .filter((name) => name.endsWith(".ts") && !name.endsWith(".test.ts"))
    .map((name) => join(folder, name));

/** The tests check the built-in tables' examples, so no process loads them. */
const withoutExamples = (key: string, value: unknown): unknown =>
  (key === "examples" && Array.isArray(value)) || (key === "note" && typeof value === "string") ? undefined : value;

/** A process uses few of the tables, so each becomes a getter, which costs nothing until it is called. */
const lazyTables: Plugin = {
  name: "lazy tables",
  setup({ onLoad }) {
    onLoad({ filter: /src\/catalog\/tables\/.*\.json$/ }, ({ path }) => {
      const file: Record<string, object> = JSON.parse(readFileSync(path, "utf8"), withoutExamples);
      const getter = ([key, table]: [string, unknown]): string =>
        `get ${JSON.stringify(key)}() { return ${JSON.stringify(table)}; }`;
      const sections = Object.entries(file).map(
        ([name, tables]) => `${name}: { ${Object.entries(tables).map(getter).join()} }`,
      );
      return { contents: `export default { ${sections.join()} };`, loader: "js" };
    });
  },
};

const shared = {
  plugins: [lazyTables],
  bundle: true,
  platform: "node",
  target: "node20.19",
  // jsonc-parser's CommonJS build loads its parts in a way that cannot be bundled.
  mainFields: ["module", "main"],
  // It ships binaries, which it finds beside its own files.
  external: ["@anthropic-ai/sandbox-runtime"],
  minifyWhitespace: true,
  minifySyntax: true,
  // Node prints the line that an uncaught error was thrown from.
  lineLimit: 200,
  metafile: true,
  logLevel: "warning",
} satisfies BuildOptions;

/** The licence of every package whose code ends up in dist/. */
function notices(metafiles: Metafile[]): string {
  const inputs = metafiles.flatMap((metafile) => Object.keys(metafile.inputs));
  const bundled = inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  return [...new Set([...bundled, "node_modules/preact"])]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
      const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
      return `# ${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
    })
    .join("\n");
}

function contentHash(folder: string): string {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  // A code cache differs from one build of the same code to the next.
  const files = entries.filter((entry) => entry.isFile() && !entry.name.endsWith(".v8"));
  const hash = createHash("sha256");
  for (const path of files.map((file) => join(file.parentPath, file.name)).sort()) hash.update(readFileSync(path));
  return hash.digest("hex").slice(0, 12);
}

process.chdir(dirname(import.meta.dirname));
rmSync("dist", { recursive: true, force: true });
mkdirSync("dist");

// One CommonJS file for each verb and each process: it starts sooner than a graph of modules, and a verb
// loads only what it uses.
const programs = [
  ...sources("src/cli/verbs").map((path) => ({ in: path, out: `verbs/${basename(path, ".ts")}` })),
  ...sources("src/bin").map((path) => ({ in: path, out: basename(path, ".ts") })),
];
const results = await Promise.all([
  build({
    ...shared,
    entryPoints: programs,
    format: "cjs",
    outdir: "dist",
    outExtension: { ".js": ".cjs" },
    define: { "import.meta.dirname": "__dirname", "import.meta.filename": "__filename" },
  }),
  build({ ...shared, entryPoints: ["src/index.ts"], format: "esm", outfile: "dist/index.js" }),
]);
// esbuild leaves such characters in regular expressions, and one of them makes V8 keep a whole file at two bytes each.
for (const path of results.flatMap(({ metafile }) => Object.keys(metafile.outputs))) {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  writeFileSync(path, readFileSync(path, "utf8").replace(/[\u0080-\uffff]/g, escaped));
}
for (const step of sources("scripts/assets")) await import(`../${step}`);
writeFileSync("dist/THIRD-PARTY-LICENSES.md", notices(results.map((result) => result.metafile)));
const buildId = contentHash("dist");
if (process.argv.includes("--package")) {
  execFileSync("node_modules/.bin/tsc", ["-p", "tsconfig.types.json"], { stdio: "inherit" });
}
writeFileSync("dist/build-id", buildId);
