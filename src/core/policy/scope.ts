// Stage 2. What reaches beyond the project asks.
import { sampleOf } from "../scope/access.ts";
import { OTHER_WORK_TREE } from "./git.ts";
import { type PolicyRule, when, whenAccessed, whenDeleted, whenIt, whenLookedAt, whenWritten } from "./rule.ts";

export const SCOPE = {
  "outside-read": {
    summary: "Reading or listing outside the project",
    answeredBy: "any-rule",
    weight: "mild",
    autoMode: { action: "allow", label: "reading a local file that is no secret" },
    cases: [
      whenLookedAt(
        ({ area }) => area === "outside",
        ({ does }) => `${does}, outside the project`,
      ),
      whenLookedAt(
        ({ area }) => area === "unknown",
        ({ does }) => `${does}, which may be outside the project`,
      ),
    ],
  },
  "outside-write": {
    summary: "Writing, or running unread code, outside the project",
    answeredBy: "any-rule",
    cases: [
      whenWritten(
        ({ area }) => area === "outside",
        ({ does }) => `${does}, outside the project`,
      ),
      whenIt("execute outside-code"),
      when(
        "opaque",
        ({ folder }, { scope }) => folder && (folder.kind === "unknown" || !scope.isTemp(sampleOf(folder))),
        ({ what, folder }, { scope }) =>
          `runs ${what} in ${scope.show(folder ?? "")}, ${folder?.kind === "unknown" ? "which may be " : ""}outside the project`,
      ),
    ],
  },
  "outside-delete": {
    summary: "Deleting or moving something outside the project",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [
      whenDeleted(
        ({ area }) => area === "outside",
        ({ does }) => `${does}, outside the project`,
      ),
    ],
  },
  "other-work-tree": {
    summary: "Changing another work tree of the project, or taking its stash",
    answeredBy: "any-rule",
    cases: OTHER_WORK_TREE,
  },
  "temp-folder": {
    summary: "Scratch work in the temp folder",
    answeredBy: "any-rule",
    weight: "mild",
    autoMode: { action: "allow", label: "scratch work in the temp folder" },
    cases: [
      whenAccessed(
        ({ area }) => area === "temp",
        ({ does }) => `${does}, in the temp folder`,
      ),
      when(
        "opaque",
        ({ folder }, { scope }) => folder && folder.kind !== "unknown" && scope.isTemp(sampleOf(folder)),
        ({ what, folder }, { scope }) => `runs ${what} in ${scope.show(folder ?? "")}, in the temp folder`,
      ),
    ],
  },
} satisfies Record<string, PolicyRule>;
