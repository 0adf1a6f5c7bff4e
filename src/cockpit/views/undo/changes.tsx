// The list of a restore's files, and beside it the diff of each.
import type { VNode } from "preact";
import { type FileDiff, headingOf, shortFormOf, verbOfChange, warningsOf } from "../../../commands/undo-diff.ts";
import { formatCount, plural } from "../../../commands/wording.ts";
import type { UndoChange } from "../../../undo/protocol.ts";
import { capitalised } from "../../format.ts";
import { Diff } from "../../ui/diff.tsx";
import { Code, Text } from "../../ui/text.tsx";

export interface ChangedFile {
  change: UndoChange;
  diff: FileDiff;
}

/** The page stays quick with a long list: later diffs show only their first lines. */
const [FULL_DIFFS, LINES_IN_FULL, LINES_IN_BRIEF] = [30, 120, 8];

const isFolder = ({ now, restored }: UndoChange): boolean => (restored ?? now)?.kind === "folder";
const nameOf = (change: UndoChange): string => change.path + (isFolder(change) ? "/" : "");
const anchorOf = (index: number): string => `undo-file-${index}`;

export function Counts({ diffs }: { diffs: FileDiff[] }): VNode {
  const [added, removed] = (["added", "removed"] as const).map((key) =>
    diffs.reduce((sum, diff) => sum + diff[key], 0),
  );
  return (
    <span class="line-counts">
      {added ? <span class="allow">+{formatCount(added)}</span> : null}
      {removed ? <span class="block">−{formatCount(removed)}</span> : null}
    </span>
  );
}

interface Props {
  files: ChangedFile[];
  /** How many more paths there are than the kernel has listed. */
  unlisted: number;
  onToggle(change: UndoChange): void;
}

export function Changes({ files: all, unlisted, onToggle }: Props): VNode {
  // A path keeps its place whatever is chosen for it.
  const files = all.filter(({ change }) => !change.isGit).sort((a, b) => (a.change.path < b.change.path ? -1 : 1));
  const ofGit = all.filter(({ change }) => change.isGit);
  return (
    <div class={`undo-changes ${files.length > 0 ? "with-list" : ""}`}>
      {files.length > 0 && (
        <ul class="file-list" aria-label="Files">
          {files.map(({ change, diff }, index) => (
            <li key={change.path} class={change.stays ? "muted" : ""}>
              <input
                type="checkbox"
                aria-label={`Put back ${change.path}`}
                checked={!change.stays}
                disabled={change.blocked !== undefined}
                onChange={() => onToggle(change)}
              />
              <button
                type="button"
                class="grow"
                onClick={() => document.getElementById(anchorOf(index))?.scrollIntoView()}
              >
                <Code>{nameOf(change)}</Code>
              </button>
              {!change.stays && <Counts diffs={[diff]} />}
            </li>
          ))}
        </ul>
      )}
      <div class="file-diffs">
        {ofGit.length > 0 && <GitChanges changes={ofGit.map(({ change }) => change)} />}
        {files.map((file, index) => (
          <div key={file.change.path} id={anchorOf(index)} class={file.change.stays ? "stays" : ""}>
            <FileChange {...file} linesAtFirst={index < FULL_DIFFS ? LINES_IN_FULL : LINES_IN_BRIEF} />
          </div>
        ))}
        {unlisted > 0 && <p class="muted">And {plural(unlisted, "more path")}.</p>}
      </div>
    </div>
  );
}

const sentencesOf = (parts: (string | undefined)[]): VNode | undefined => {
  const text = parts.flatMap((part) => (part ? capitalised(part) : [])).join(" · ");
  return text ? <Text>{text}</Text> : undefined;
};

function FileChange({ change, diff, linesAtFirst }: ChangedFile & { linesAtFirst: number }): VNode {
  const hunks = change.stays ? [] : diff.hunks.map((hunk) => ({ ...hunk, heading: headingOf(hunk) }));
  const note = sentencesOf([...warningsOf(change), ...(change.stays ? [] : [shortFormOf(change), ...diff.remarks])]);
  const verb = change.stays ? "Leave" : capitalised(verbOfChange(change));
  return <Diff verb={verb} path={nameOf(change)} note={note} hunks={hunks} linesAtFirst={linesAtFirst} />;
}

/** HEAD is a file of one line, which reads best as git's other parts do. */
function summaryOf(change: UndoChange): string | undefined {
  const texts = [change.now, change.restored].map((side) => side?.text?.replace("ref: refs/heads/", "").trim());
  return change.path.endsWith("/HEAD") && texts.every(Boolean) ? texts.join(" → ") : shortFormOf(change);
}

const GitChanges = ({ changes }: { changes: UndoChange[] }): VNode => (
  <section class="git-changes" aria-label="Git">
    <strong>Git</strong>
    <ul>
      {changes.map((change) => (
        <li key={change.path} class={change.stays ? "muted" : ""}>
          {change.stays ? "Leave" : capitalised(verbOfChange(change))} <Code>{nameOf(change)}</Code>{" "}
          <small>
            {change.stays ? (
              sentencesOf(warningsOf(change))
            ) : (
              <Text>{[summaryOf(change), ...warningsOf(change)].filter(Boolean).join(" · ")}</Text>
            )}
          </small>
        </li>
      ))}
    </ul>
  </section>
);
