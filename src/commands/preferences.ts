import type { Client } from "../client/client.ts";
import { toolNamed } from "../core/action.ts";
import type { Scales } from "../core/permissions/shapes.ts";
import type { ProfileChange } from "../kernel/policy-edits.ts";
import { VantaError } from "../platform/errors.ts";
import { preferenceSchema, SCALES } from "../settings/profile.ts";
import type { PolicyView } from "../settings/view.ts";
import { type Report, report, warningsIn } from "./report.ts";

const USAGE = "preferences [show | set SCALE VALUE | set TOOL PREFERENCE | reset [declared|inferred] | export]";

const NAMES: [name: string, scale: keyof Scales][] = [
  ["autonomy", "autonomyLevel"],
  ["scope", "scopeAppetite"],
  ["detail", "detailLevel"],
  ["risk", "riskTolerance"],
];

function show(view: PolicyView): Report {
  const { declared, inferred, evidence, approvalPreferences, habits, signals } = view.profile;
  const row = (...cells: string[]): string =>
    cells
      .map((cell) => cell.padEnd(14))
      .join("")
      .trimEnd();
  const skipped = signals.skipped > 0 ? `; ${signals.skipped} lines cannot be read` : "";
  return report({ ...view.profile, problems: view.problems }, [
    row("", "declared", "inferred", "from"),
    ...NAMES.map(([name, scale]) => row(name, declared[scale], inferred[scale], evidence[scale] ?? "")),
    "",
    `Inferred from ${signals.denied} denied and ${signals.approved} approved requests (confidence ${inferred.confidence}) in ${signals.file}${skipped}`,
    ...Object.entries(approvalPreferences).map(([tool, preference]) => `Preference: ${tool} ${preference}`),
    ...habits.map(
      ({ about, denied, approved }) =>
        `No longer allowed unasked: ${about} (${denied} of the last ${denied + approved} denied)`,
    ),
    ...warningsIn(view),
  ]);
}

function changeIn(words: string[]): ProfileChange {
  const [key = "", value = "", ...extra] = words.flatMap((word) => word.split("="));
  if (!value || extra.length > 0) throw new VantaError("invalid", `usage: ${USAGE}`);
  const name = key.replace(/^(?:declared|approvalPreferences)\./, "");
  const scale = NAMES.find((names) => names.some((each) => each === name))?.[1];
  const choices: readonly string[] = scale ? SCALES[scale] : [...preferenceSchema.options, "none"];
  const choice = scale ? value : value.replaceAll("-", "_");
  if (!choices.includes(choice)) {
    const scales = scale ? "" : `, if it is a tool; the scales are ${NAMES.map(([each]) => each).join(", ")}`;
    throw new VantaError("invalid", `${name} is one of ${choices.join(", ")}${scales}`);
  }
  if (scale) return { declared: { [scale]: choice } };
  const preference = preferenceSchema.options.find((option) => option === choice) ?? null;
  return { approvalPreferences: { [toolNamed(name)]: preference } };
}

export const exportSignals = (operator: Client): Promise<{ file: string; lines: string[] }> =>
  operator.get("/api/policy/signals");

/** `vanta preferences` and `/preferences`. */
export async function preferencesCommand(operator: Client, [verb = "show", ...words]: string[]): Promise<Report> {
  if (verb === "show" && words.length === 0) return show(await operator.get("/api/policy"));
  if (verb === "set") return show(await operator.post("/api/policy/profile", changeIn(words)));
  if (verb === "reset" && words.length <= 1)
    return show(await operator.post("/api/policy/profile/reset", { only: words[0] }));
  if (verb !== "export" || words.length > 0) throw new VantaError("invalid", `usage: ${USAGE}`);
  const signals = await exportSignals(operator);
  return report(signals, [signals.file, ...signals.lines]);
}
