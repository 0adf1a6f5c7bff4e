// Imports point down the list of rooms only, never in a circle, and the kernel's process loads few libraries.
// The core does no I/O, and nothing outside it names a rule of the policy.
import { readFileSync } from "node:fs";
import { cruise } from "dependency-cruiser";
import { RULE_IDS } from "../src/core/policy/index.ts";

const FLOORS: string[][] = [
  ["bin", "index.ts"],
  ["cli", "cockpit"],
  ["agent", "setup", "gateway"],
  ["commands", "install", "replay"],
  ["sandbox", "client", "export"],
  ["kernel"],
  ["hosts", "settings", "notify"],
  ["hooks", "audit", "undo", "ledgers"],
  ["reader"],
  ["catalog", "secrets"],
  ["core"],
  ["platform"],
];
const KERNEL_LIBRARIES = /node_modules\/(unbash|acorn|@lezer\/\w+|jsonc-parser|smol-toml|picomatch|valibot)\//;

const PURE = /^src\/platform\/(errors|quote)\.ts$/;
/** An id of one word, such as `push`, is an ordinary word too. */
const RULE_ID = new RegExp(`["'](${RULE_IDS.filter((id) => id.includes("-")).join("|")})["']`);

const roomOf = (path: string): string => path.split("/")[1] ?? "";
const floorOf = (room: string): number => FLOORS.findIndex((rooms) => rooms.includes(room));

function fault(from: string, to: { resolved: string; coreModule: boolean; circular: boolean }, typeOnly: boolean) {
  const room = roomOf(from);
  if (to.coreModule)
    return (
      ["core", "reader"].includes(room) &&
      !/^(node:)?(path|vm)/.test(to.resolved) &&
      "the core and the reader do no I/O"
    );
  if (!to.resolved.startsWith("src/")) {
    const inKernel = floorOf(room) >= floorOf("kernel");
    return inKernel && !KERNEL_LIBRARIES.test(to.resolved) && "the kernel loads only parsers and the schema library";
  }
  const target = roomOf(to.resolved);
  if (floorOf(target) < floorOf(room)) return "imports point down only";
  if (room === "core" && target === "platform" && !typeOnly && !PURE.test(to.resolved)) return "the core does no I/O";
  if (to.circular) return "a circle";
  if (["agent", "gateway"].includes(room) && target === "kernel" && !typeOnly)
    return `the ${room} reaches the kernel through client/`;
  return false;
}

async function readModules() {
  const { output } = await cruise(["src"], {
    exclude: "\\.test\\.ts$",
    doNotFollow: "node_modules",
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default", "types"] },
  });
  if (typeof output === "string") throw new Error(output);
  return output.modules.filter((module) => module.source.startsWith("src/"));
}

const modules = await readModules();
const faults = modules.flatMap(({ source, dependencies }) => [
  ...(floorOf(roomOf(source)) < 0 ? [`${source}: not in a known room`] : []),
  ...dependencies.flatMap((to) => {
    const why = fault(source, to, to.dependencyTypes.includes("type-only"));
    return why ? [`${source} -> ${to.resolved}: ${why}`] : [];
  }),
]);
for (const { source } of modules.filter(({ source }) => roomOf(source) !== "core")) {
  const [, id] = RULE_ID.exec(readFileSync(source, "utf8")) ?? [];
  if (id) faults.push(`${source}: names the rule ${id}`);
}
if (modules.length === 0) faults.push("no modules were read");
console.log(faults.join("\n") || `imports: ${modules.length} modules, all pointing down`);
process.exitCode = faults.length > 0 ? 1 : 0;
