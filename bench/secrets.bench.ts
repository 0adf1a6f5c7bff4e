// Masking a tool's result with 1,000 known values, and how often ordinary text is taken for a secret.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { redact } from "../src/secrets/redact.ts";
import { MARKER_OPENING } from "../src/secrets/secret.ts";
import { Secrets } from "../src/secrets/secrets.ts";
import { checkout, scratch } from "../test/scratch.ts";
import { madeUp } from "../test/secrets.ts";
import { interleave, report, sessionInputs, traffic } from "./measure.ts";

const MB = 2 ** 20;
const box = scratch();
const values = Array.from(
  { length: 1000 },
  (_, at) => (at % 2 ? "sk-proj-" : "") + madeUp(`value ${at}`, 16 + (at % 40)),
);
box.write({ ".env": values.map((value, at) => `SERVICE_${at}_KEY=${value}\n`).join("") });

const filesIn = (folder: string): string[] =>
  readdirSync(join(checkout, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
/** Through a buffer, so that it is one flat string, as a parsed result is. */
const filled = (text: string, length: number): string =>
  Buffer.from(text.repeat(Math.ceil(length / text.length)).slice(0, length)).toString();

const started = performance.now();
const secrets = new Secrets(box).search();
report("reading and indexing 1,000 values", performance.now() - started, "ms");

const source = filesIn("src/kernel").map((path) => readFileSync(path, "utf8"));
const TEXTS = {
  "source code": source.join(""),
  "a lock file": readFileSync(join(checkout, "package-lock.json"), "utf8"),
  "a list of paths": filesIn("node_modules").join("\n"),
  "wrapped base64": Buffer.from(source.join("")).toString("base64").replace(/.{76}/g, "$&\n"),
  "hostile: nothing but secrets": values.join(" "),
  "hostile: near misses": values.map((value) => `#${value.slice(1)}`).join(" "),
  "hostile: token prefixes": "ghp_1a-sk-xoxb-1A-",
  "hostile: addresses": "://a:b",
  "hostile: names": "token=a ",
};
for (const [name, text] of Object.entries(TEXTS)) {
  const [small, large, larger] = [5000, MB, 4 * MB].map((length) => filled(text, length)) as [string, string, string];
  const times = await interleave(5, {
    small: () => Array.from({ length: 100 }, () => secrets.mask(small)),
    large: () => secrets.mask(large),
    larger: () => secrets.mask(larger),
    stored: () => redact(large),
  });
  report(`mask 5 KB of ${name}`, times.small / 100, "ms");
  report(`mask 1 MB of ${name}`, times.large, "ms");
  report(`mask 4 MB of ${name}`, times.larger, "ms");
  report(`redact 1 MB of ${name}`, times.stored, "ms");
}

const markersIn = (text: string): number => text.split(MARKER_OPENING).length;
function reportFalseAlarms(name: string, unit: "files" | "calls", texts: string[]): void {
  const markers = texts.reduce((sum, text) => sum + markersIn(secrets.mask(text)) - markersIn(text), 0);
  report(`markers in ${name} (${texts.length} ${unit})`, markers, "");
  report(`${unit} of ${name} that could ask`, texts.filter((text) => secrets.find(text).length > 0).length, "");
}

for (const folders of [["src", "docs", "test", "e2e/hosts", "bench", "examples", "scripts"], ["node_modules"]]) {
  const paths = folders.flatMap(filesIn).filter((path) => statSync(path).size < 16 * MB);
  const texts = paths.map((path) => readFileSync(path, "utf8")).filter((text) => !text.includes("\0"));
  reportFalseAlarms(folders.length > 1 ? "this repository" : "its node_modules", "files", texts);
}
reportFalseAlarms("real traffic", "calls", [...traffic(box), ...traffic(box, "traffic.jsonl"), ...sessionInputs()]);
await box.remove();
