// What an action puts into files: a secret where git would track it, or a marker in the place of a real value.
import type { Effect } from "../../core/effect.ts";
import { isWithin } from "../../core/scope/paths.ts";
import { describeSecret, MARKER_OPENING } from "../../secrets/secret.ts";
import { MAX_TEXT } from "../limits.ts";
import type { SecretReading } from "./reading.ts";

/** Also as JSON and Python write it. */
const MARKERS = /(?:‹|\\u2039)secret: [^\n›]{1,300}?(?=›|\\u203a)/gi;

const markersIn = (text: string): string[] =>
  (text.match(MARKERS) ?? []).map((marker) => marker.replace(/^\\u2039/i, MARKER_OPENING.charAt(0)));

export function readWrites(reading: SecretReading): void {
  const { effects, scope, world, written } = reading.analysis;
  const seen = new Set<string>();
  for (const effect of effects) {
    if (
      effect.kind !== "write" ||
      effect.target.kind === "unknown" ||
      effect.how === "create" ||
      effect.how === "attributes"
    )
      continue;
    const { path } = effect.target;
    if (seen.has(`${effect.by} ${path}`)) continue;
    seen.add(`${effect.by} ${path}`);
    const content = written.get(path);
    const words = effect.how === "maybe" ? "" : reading.wordsOf(effect);
    // A tool's input holds the content already.
    const text = reading.input === "" ? `${content?.text ?? ""}\n${words}` : words;
    const copied = content?.file === undefined ? "" : (world.text(content.file, MAX_TEXT) ?? "");
    if (effect.target.kind === "within") {
      for (const file of markersIn(text).length > 0 ? reading.secrets().filesWithValues() : []) {
        if (isWithin(file, path)) keepValues(reading, file, text, effect);
      }
      continue;
    }
    keepValues(reading, path, copied === "" ? text : `${text}\n${copied}`, effect);

    const secret = scope.secret(path) ? undefined : reading.newSecretIn(text, () => world.text(path, MAX_TEXT));
    const repository = secret && world.git.repositoryOf(path);
    if (!secret || !repository || isWithin(path, repository.folders.own) || repository.isIgnored(path).value) continue;
    reading.state(
      "change secret",
      `writes ${describeSecret(secret)} into ${scope.show(path)}, which git would track`,
      effect,
    );
  }
}

/** `git remote set-url` and `gh secret set` replace a value too, in a place that no write names. */
export function readStoredMarkers(reading: SecretReading): void {
  if (!reading.command.includes(MARKER_OPENING)) return;
  const storesWords = (effect: Effect): boolean =>
    (effect.kind === "git" && effect.git === "remote") ||
    (effect.kind === "use" && effect.resource === "credentials") ||
    (effect.kind === "change" && effect.resource !== "forge");
  for (const effect of reading.analysis.effects.filter(storesWords)) {
    const [marker] = markersIn(reading.wordsOf(effect));
    if (marker)
      reading.state("destroy secret", `stores the marker ${marker}› as if it were the value that it hides`, effect);
  }
}

/** An agent that was shown a file with markers in it, and writes that file back, would wipe out the values. */
function keepValues(reading: SecretReading, path: string, text: string, cause: Effect): void {
  const markers = markersIn(text);
  const { scope, world } = reading.analysis;
  const now = markers.length > 0 ? world.text(path, 32 * MAX_TEXT) : undefined;
  if (now === undefined) return;
  const hidden = markersIn(reading.secrets().search().mask(now.replace(MARKERS, "")));
  // A marker for another secret would wipe a value out just as well, unless the file had that marker as its own text.
  const marker = markers.find((each) => hidden.includes(each) || (hidden.length > 0 && !now.includes(each)));
  if (marker === undefined) return;
  const advice = "change only the lines that hold no marker";
  reading.state(
    "destroy secret",
    `writes the marker ${marker}› into ${scope.show(path)}, over the real value that it hides; ${advice}`,
    cause,
  );
}
