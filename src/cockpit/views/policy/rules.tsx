import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { describeRule } from "../../../core/permissions/describe.ts";
import type { Rule } from "../../../core/permissions/shapes.ts";
import type { PolicyView } from "../../../settings/view.ts";
import { Button } from "../../ui/controls.tsx";
import { Rows, Section } from "../../ui/layout.tsx";
import { Code } from "../../ui/text.tsx";
import { NewRule } from "./new-rule.tsx";
import type { PostPolicy } from "./post-policy.ts";
import { RuleRow } from "./rule-row.tsx";

export function Rules({ policy, root, change }: { policy: PolicyView; root: string; change: PostPolicy }): VNode {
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
