// A verdict in plain words.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../commands/wording.ts";
import { describeEffect } from "../../core/describe.ts";
import type { Effect } from "../../core/effect.ts";
import type { Layer } from "../../core/permissions/decision.ts";
import type { Finding, Verdict } from "../../core/verdict.ts";
import { capitalised, clipped } from "../format.ts";
import { summaryOf } from "../kernel/policy-rules.ts";
import { byVariety, MOST_FINDINGS } from "./excerpt.ts";
import { Icon } from "./icon.tsx";
import { passFocusUp } from "./keys.ts";
import { Code, Text } from "./text.tsx";

const LAYERS: Record<Layer, string> = {
  kernel: "The kernel",
  config: "A settings file that needs mending",
  rules: "A permission rule",
  "auto-mode": "Auto mode",
  profile: "Your operator profile",
  person: "You",
  hook: "A PreToolUse hook",
  undo: "Undo, which could keep no copy",
  pause: "Your pause",
  sandbox: "The sandbox",
};

/** A log may hold a layer that this version does not know. */
export const describeLayer = (layer: string): string => (Object.hasOwn(LAYERS, layer) ? LAYERS[layer as Layer] : layer);

/** A file inside the project is named as the findings name it. */
function seenFrom(root: string, effect: Effect): Effect {
  if (!("target" in effect) || effect.target.kind === "unknown") return effect;
  const { path } = effect.target;
  if (!`${path}/`.startsWith(`${root}/`)) return effect;
  return { ...effect, target: { ...effect.target, path: path.slice(root.length + 1) || "the project's folder" } };
}

/** Each effect once: those that trip a rule first, and the bare running of programs, which the command shows, last. */
function clausesOf({ effects, findings }: Verdict, root: string): [clause: string, finding?: Finding][] {
  const clauses = new Map<string, Finding | undefined>();
  const tripping = new Set(findings.map((finding) => finding.effect));
  const others = effects.filter((_, index) => !tripping.has(index));
  for (const finding of byVariety(findings)) if (!clauses.has(finding.reason)) clauses.set(finding.reason, finding);
  for (const effect of others.sort((a, b) => Number(a.kind === "run") - Number(b.kind === "run"))) {
    const clause = describeEffect(seenFrom(root, effect));
    clauses.set(clause, clauses.get(clause));
  }
  return [...clauses];
}

/** The line behind a finding, where it stands in a script or an alias, and so not in the action's own text. */
function scriptLineOf(
  verdict: Verdict,
  { effect, span }: Finding,
  text: string,
): [script: string, line: string] | undefined {
  const lines: string[] = [];
  for (let each = verdict.effects[effect]; each; each = verdict.effects[each.by ?? -1]) {
    if (each.kind === "run") lines.push(each.argv.map((word) => word ?? "…").join(" "));
  }
  const [line = "", script] = [lines[0], lines.slice(1).at(-1)];
  return script === undefined || text.slice(span?.start, span?.end).includes(line) ? undefined : [script, line];
}

interface EffectsProps {
  verdict: Verdict;
  /** The action's. */
  text: string;
  root: string;
  limit: number;
}

/** `limit` is stretched for the effects that trip a rule. */
export function Effects({ verdict, text, root, limit }: EffectsProps): VNode | null {
  const [showsAll, setShowsAll] = useState(false);
  const clauses = clausesOf(verdict, root);
  const tripping = Math.min(MOST_FINDINGS, clauses.filter(([, finding]) => finding).length);
  const shown = showsAll || clauses.length <= limit + 1 ? clauses : clauses.slice(0, Math.max(limit, tripping));
  if (clauses.length === 0) return null;
  return (
    <ul class="effects" aria-label="Effects">
      {shown.map(([clause, finding]) => (
        <li key={clause} class={finding?.risk}>
          <Icon name={finding?.risk ?? "dot"} />
          <span>
            <Text>{capitalised(clipped(clause))}</Text>
            {finding && <ScriptLine found={scriptLineOf(verdict, finding, text)} />}
          </span>
          {finding && (
            <code class="tag" title={summaryOf(finding.rule)}>
              {finding.rule}
            </code>
          )}
        </li>
      ))}
      {shown.length < clauses.length && (
        <li>
          <Icon name="dot" />
          <button
            type="button"
            class="link"
            onClick={(event) => {
              passFocusUp(event);
              setShowsAll(true);
            }}
          >
            Show {plural(clauses.length - shown.length, "more effect")}
          </button>
        </li>
      )}
    </ul>
  );
}

const ScriptLine = ({ found }: { found?: [script: string, line: string] }): VNode | null =>
  found ? (
    <small class="script-line">
      <Code>{clipped(found[0])}</Code> runs <Code mark={{ start: 0, end: Infinity }}>{clipped(found[1])}</Code>
    </small>
  ) : null;
