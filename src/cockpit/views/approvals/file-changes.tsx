// A write, an edit or a patch, as a diff.
import type { VNode } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { ShownFile } from "../../../kernel/cockpit/protocol.ts";
import type { DetailField } from "../../../kernel/protocol.ts";
import { withQuery } from "../../kernel/api.ts";
import { isWaiting, type Queued } from "../../kernel/queue.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import { Diff, type Hunk, hunksBetween, signed } from "../../ui/diff.tsx";

const PATCH_VERBS: Record<string, string> = { Add: "Writes", Update: "Edits", Delete: "Deletes" };

const pathOf = ({ text }: Queued): string => text.replace(/^\w+ file /, "");

/** The diff, and the fields that it stands for. Any others are still shown as they are. */
export function diffOf(request: Queued): [diff: VNode | null, drawn: DetailField[]] {
  const fields = request.detail?.fields ?? [];
  const named = (name: string): DetailField | undefined => fields.find((field) => field.name === name);
  const [content, patch] = [named("content"), named("patch")];
  if (request.tool === "write_file" && content)
    return [<Write key="write" request={request} content={content} />, [content]];
  if (request.tool === "apply_patch" && patch) return [<Patch key="patch" text={patch.value} />, [patch]];
  if (request.tool !== "edit_file") return [null, []];

  const edits = fields.flatMap((from) => {
    const to = from.name.endsWith("old_string") && named(from.name.replace(/old_string$/, "new_string"));
    return to ? [[from, to] as const] : [];
  });
  // Where in the file a passage stands is not known here, so its lines have no numbers.
  const hunks = edits.flatMap(([from, to]) =>
    hunksBetween(`${from.value}\n`, `${to.value}\n`).map(({ lines }) => ({ lines })),
  );
  const defaults = fields.filter(({ name, value }) => name.endsWith("replace_all") && value === "false");
  const diff = <Diff verb="Edits" path={pathOf(request)} hunks={hunks} />;
  return edits.length > 0 ? [diff, [...edits.flat(), ...defaults]] : [null, []];
}

function Write({ request, content: { value, cut } }: { request: Queued; content: DetailField }): VNode {
  const path = withQuery(`/api/approvals/${request.id}/file`, { root: request.project });
  const { data: now } = useKernel<ShownFile>(path, 10_000);
  // Once it is answered the file may already have been written, and the card still says what was asked.
  const asked = useRef(now);
  if (isWaiting(request)) asked.current = now;
  const data = asked.current;
  // Against content that is cut short, the end of the file would look deleted.
  const before = cut === 0 ? data?.text : undefined;
  const hunks = useMemo(
    () => (before === undefined ? [{ lines: signed("+", value), newStart: 1 }] : hunksBetween(before, value)),
    [before, value],
  );
  const verb = data ? (data.exists ? "Replaces" : "Creates") : "Writes";
  const isBlind = data?.exists && before === undefined;
  const note = isBlind ? "All that it holds now is lost, and is not shown." : hunks.length === 0 && "Nothing changes.";
  return <Diff verb={verb} path={pathOf(request)} note={note} hunks={hunks} />;
}

/** Every line is shown, also one that the format does not know. */
function Patch({ text }: { text: string }): VNode {
  const files: { verb: string; path: string; hunk: Hunk }[] = [];
  for (const line of text.trimEnd().split("\n")) {
    const [, kind = "", path] = /^\*\*\* (Add|Update|Delete) File: (.*)$/.exec(line) ?? [];
    if (/^(?:\*\*\* (?:Begin|End) Patch|@@)$/.test(line) && (line !== "@@" || !files.at(-1)?.hunk.lines.length))
      continue;
    if (path !== undefined || files.length === 0) {
      files.push({ verb: PATCH_VERBS[kind] ?? "Patch", path: path ?? "", hunk: { lines: [] } });
    }
    if (path === undefined) files.at(-1)?.hunk.lines.push(/^[-+ ]/.test(line) ? line : `\\${line}`);
  }
  return (
    <>
      {files.map(({ verb, path, hunk }, index) => (
        <Diff key={index} verb={verb} path={path} hunks={[hunk]} />
      ))}
    </>
  );
}
