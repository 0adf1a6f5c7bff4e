import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Rule } from "../../../core/permissions/shapes.ts";
import { policyRules } from "../../kernel/policy-rules.ts";
import { Dialog, Segments, Select } from "../../ui/controls.tsx";
import { RuleRow } from "./rule-row.tsx";

const ANSWERS = [
  ["allow", "Allow"],
  ["ask", "Ask"],
  ["deny", "Deny"],
] as const;
const KINDS = [
  ["command", "A command"],
  ["path", "A path"],
  ["host", "A host"],
  ["rule", "A kind of action"],
] as const;
const EXAMPLES = { command: "git push", path: "~/notes/**", host: "api.example.com" };

/** What a rule of each kind can be narrowed by. */
const NARROWING: Partial<Record<Kind, { field: "branch" | "method"; label: string; example: string }>> = {
  command: { field: "branch", label: "Only on these branches", example: "Any. For example feature/*, or !main" },
  host: { field: "method", label: "Only with these methods", example: "Any. For example GET,HEAD" },
};

type Kind = (typeof KINDS)[number][0];

interface Props {
  root: string;
  onClose(): void;
  onSave(rule: Rule): unknown;
}

export function NewRule({ root, onClose, onSave }: Props): VNode {
  const [action, setAction] = useState<Rule["action"]>("allow");
  const [kind, setKind] = useState<Kind>("command");
  const [typed, setTyped] = useState("");
  const causes = policyRules.value.filter(({ answeredBy }) => answeredBy !== "nobody");
  const [cause, setCause] = useState<string>(causes[0]?.id ?? "");
  const [project, setProject] = useState(root);
  const [narrowed, setNarrowed] = useState({ branch: "", method: "" });
  const narrowing = NARROWING[kind];
  const value = kind === "rule" ? cause : typed.trim();
  const rule: Rule = {
    action,
    tool: kind === "command" ? "shell_cmd" : undefined,
    [kind]: value,
    ...(narrowing && { [narrowing.field]: narrowed[narrowing.field].trim() || undefined }),
    project: project || undefined,
  };
  return (
    <Dialog
      title="Add a rule"
      onClose={onClose}
      confirm={{ text: "Save the rule", disabled: !value, run: () => onSave(rule) }}
    >
      <div class="heading">
        <Segments label="Answer" value={action} options={ANSWERS} onChange={setAction} />
        <Segments
          label="Where"
          value={project}
          options={[
            [root, "This project"],
            ["", "All projects"],
          ]}
          onChange={setProject}
        />
      </div>
      <div class="inline-form">
        <Select label="Applies to" value={kind} options={KINDS} onChange={setKind} />
        {kind === "rule" ? (
          <Select
            label="Kind of action"
            value={cause}
            options={causes.map(({ id, summary }) => [id, summary])}
            onChange={setCause}
          />
        ) : (
          <input
            aria-label={`The ${kind}`}
            placeholder={EXAMPLES[kind]}
            spellcheck={false}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        )}
      </div>
      {narrowing && (
        <label class="field">
          {narrowing.label}
          <input
            placeholder={narrowing.example}
            spellcheck={false}
            value={narrowed[narrowing.field]}
            onInput={(event) => setNarrowed({ ...narrowed, [narrowing.field]: event.currentTarget.value })}
          />
        </label>
      )}
      {value && (
        <ul class="card rows" aria-label="Rule to save">
          <RuleRow rule={rule} />
        </ul>
      )}
    </Dialog>
  );
}
