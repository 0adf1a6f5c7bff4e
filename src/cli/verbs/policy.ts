import { resolve } from "node:path";
import { type ExampleResult, testPolicy } from "../../commands/policy-test.ts";
import { findRoot } from "../../platform/project.ts";
import { visibleLine } from "../../platform/visible.ts";
import { paint, print, printJson, warn } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

const USAGE = "vanta policy test FILE [--managed SETTINGS] [--json]";

export const help = `${USAGE}

Checks that each example in FILE gets the answer under which it is listed, and exits with 1 if one does not:

  { "allow": ["npm test"], "ask": ["git push"], "block": [{ "tool": "read", "path": "customers.csv" }] }

It judges by the managed settings, and by this project's rules and tables as if they were trusted. Your own rules play
no part, and nothing is run. With "mode": "auto" in FILE, it judges as auto mode does.

  --managed SETTINGS   take this file for /etc/vanta/settings.json, to try it before you roll it out`;

const describeFailure = ({ action, expected, got, reason }: ExampleResult): string =>
  `${paint("red", "✗")} ${visibleLine(action)}\n  expected ${expected}, got ${got}: ${visibleLine(reason)}`;

export function run(args: string[]): number {
  const { values, positionals } = parseFlags(args, { managed: { type: "string" }, json: { type: "boolean" } });
  const [form, file, ...rest] = positionals;
  if (form !== "test" || file === undefined || rest.length > 0) throw usageError(USAGE);
  const root = findRoot(process.cwd(), process.env);
  const { results, notes } = testPolicy(file, root, values.managed && resolve(values.managed));
  const failures = results.filter(({ expected, got }) => expected !== got);
  const passed = results.length - failures.length;
  for (const note of notes) warn(note);
  if (values.json) printJson({ passed, failed: failures.length, results });
  else print([...failures.map(describeFailure), `${passed} passed, ${failures.length} failed.`].join("\n"));
  return failures.length > 0 ? 1 : 0;
}
