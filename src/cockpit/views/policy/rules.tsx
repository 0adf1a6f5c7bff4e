import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { describeNarrowing, describeRule } from "../../../core/permissions/describe.ts";
import type { AutoRule, Rule, Source } from "../../../core/permissions/shapes.ts";
import { RULES, type RuleId } from "../../../core/policy/index.ts";
import type { PolicyView } from "../../../settings/view.ts";
import { Button, Dialog, Segments, Select } from "../../ui/controls.tsx";
import { Badge, ProjectName, Rows, Section, type Tone } from "../../ui/layout.tsx";
import { Code, Text } from "../../ui/text.tsx";
import type { Change } from "./change.ts";

const ACTIONS: Record<(Rule | AutoRule)["action"], [word: string, tone: Tone]> = {
  allow: ["Allow", "allow"],
  ask: ["Ask", "ask"],
  deny: ["Deny", "block"],
  soft_deny: ["Refuse", "block"],
};

export function RuleRow({
  rule,
  children,
}: {
  rule: (Rule | AutoRule) & { source?: Source; origin?: string };
  children?: ComponentChildren;
}): VNode {
  const [word, tone] = ACTIONS[rule.action];
  return (
    <li class="rule">
      <Badge tone={tone}>{word}</Badge>
      <span class="grow">
        <Code>{describeNarrowing(rule) || "everything"}</Code>
        <small>
          <Text>{rule.tool && rule.tool !== "*" ? rule.tool : "Any tool"}</Text>
          {" · "}
          {rule.project ? (
            <>
              only in <ProjectName root={rule.project} />
            </>
          ) : rule.source === "project" ? (
            "this project"
          ) : (
            "all projects"
          )}
          {rule.origin && rule.source !== "user" && <Text>{` · from ${rule.origin}`}</Text>}
        </small>
      </span>
      {children}
    </li>
  );
}

export function Rules({ policy, root, change }: { policy: PolicyView; root: string; change: Change }): VNode {
  const [isAdding, setIsAdding] = useState(false);
  const add = async (rule: Rule): Promise<void> => {
    if (await change("policy/rules", { rules: [rule] })) setIsAdding(false);
  };
  const autoRules = policy.autoRules.filter((rule) => rule.source !== "built-in");
  return (
    <>
      <Section
        title="Rules"
        hint="Deny beats ask, and ask beats allow, whatever their order."
        tools={<Button onClick={() => setIsAdding(true)}>Add a rule…</Button>}
      >
        <Rows none="No rules yet. Always and Never on a request save one.">
          {policy.rules.map(({ source, origin, number, ...rule }) => (
            <RuleRow key={origin + describeRule(rule)} rule={{ ...rule, source, origin }}>
              {number !== undefined && (
                <Button
                  look="quiet"
                  label={`Remove the rule ${describeRule(rule)}`}
                  onClick={() => change("policy/rules/remove", { rule })}
                >
                  Remove
                </Button>
              )}
            </RuleRow>
          ))}
        </Rows>
      </Section>
      {policy.settings.roots.length > 0 && (
        <Section title="Added roots" hint="These folders count as inside every project.">
          <Rows>
            {policy.settings.roots.map((folder) => (
              <li key={folder}>
                <span class="grow">
                  <Code>{folder}</Code>
                </span>
                <Button
                  look="quiet"
                  label={`Remove the root ${folder}`}
                  onClick={() => change("policy/roots", { remove: folder })}
                >
                  Remove
                </Button>
              </li>
            ))}
          </Rows>
        </Section>
      )}
      {autoRules.length > 0 && (
        <Section
          title="Rules of auto mode"
          hint={
            <>
              <code>vanta auto-mode config</code> changes them.
            </>
          }
        >
          <Rows>
            {autoRules.map((rule) => (
              <RuleRow key={rule.origin + describeRule(rule)} rule={rule} />
            ))}
          </Rows>
        </Section>
      )}
      {isAdding && <NewRule root={root} onClose={() => setIsAdding(false)} onSave={add} />}
    </>
  );
}

const KINDS = [
  ["command", "A command"],
  ["path", "A path"],
  ["host", "A host"],
  ["rule", "A kernel rule"],
] as const;
const HINTS = { command: "git push", path: "~/notes/**", host: "api.example.com" };
const ASKING_RULES = Object.entries(RULES).flatMap(([id, { stage }]) =>
  stage === "block-floor" ? [] : [[id, id] as const],
);

function NewRule({ root, onClose, onSave }: { root: string; onClose(): void; onSave(rule: Rule): unknown }): VNode {
  const [action, setAction] = useState<Rule["action"]>("allow");
  const [kind, setKind] = useState<(typeof KINDS)[number][0]>("command");
  const [typed, setTyped] = useState("");
  const [id, setId] = useState<string>("outside-read" satisfies RuleId);
  const [project, setProject] = useState(root);
  const value = kind === "rule" ? id : typed.trim();
  const rule: Rule = {
    action,
    tool: kind === "command" ? "shell_cmd" : undefined,
    [kind]: value,
    project: project || undefined,
  };
  return (
    <Dialog
      title="Add a rule"
      onClose={onClose}
      confirm={{ text: "Save the rule", disabled: !value, run: () => onSave(rule) }}
    >
      <div class="heading">
        <Segments
          label="Answer"
          value={action}
          options={[
            ["allow", "Allow"],
            ["ask", "Ask"],
            ["deny", "Deny"],
          ]}
          onChange={setAction}
        />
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
          <Select label="Kernel rule" value={id} options={ASKING_RULES} onChange={setId} />
        ) : (
          <input
            aria-label={`The ${kind}`}
            placeholder={HINTS[kind]}
            spellcheck={false}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        )}
      </div>
    </Dialog>
  );
}
