import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCount, plural } from "../../../commands/wording.ts";
import type { Rule } from "../../../core/permissions/shapes.ts";
import type { Remedies as Found } from "../../../kernel/cockpit/protocol.ts";
import { withQuery } from "../../kernel/api.ts";
import { policyRuleOf } from "../../kernel/policy-rules.ts";
import { chosenProject } from "../../kernel/session.ts";
import { act, useKernel } from "../../kernel/use-kernel.ts";
import type { Search } from "../../kernel/use-log.ts";
import { followLink } from "../../navigation.ts";
import { Button, Dialog } from "../../ui/controls.tsx";
import { Placeholder } from "../../ui/layout.tsx";
import { Text } from "../../ui/text.tsx";
import { toast } from "../../ui/toast.tsx";
import { RuleRow } from "../policy/rule-row.tsx";
import { adviceOn, meaningOf } from "./words.ts";

const RuleList = ({ rules }: { rules: Rule[] }): VNode => (
  <ul class="rows grow">
    {rules.map((rule) => (
      <RuleRow key={JSON.stringify(rule)} rule={rule} />
    ))}
  </ul>
);

function whyNone(cause: string, { tried, alreadySpared }: Found): string {
  if (policyRuleOf(cause)?.answeredBy === "person") return "Only a person can answer this, each time.";
  return tried > 0 && tried === alreadySpared ? "" : "No rule is proposed for these. You can write one in Policy.";
}

/** What a cause of prompts means, and what would have spared them. */
export function Remedies({ cause, search }: { cause: string; search: Search }): VNode {
  const { data, error, reload } = useKernel<Found>(withQuery("/api/log/remedies", { ...search }), Infinity);
  const [chosen, setChosen] = useState<Rule[]>();

  async function apply(rules: Rule[]): Promise<void> {
    const root = rules[0]?.project ?? search.root ?? chosenProject.value;
    const [route, body] = rules.length > 0 ? ["rules", { rules }] : ["auto-mode", { enabled: true }];
    if (!(await act(withQuery(`/api/policy/${route}`, { root }), body))) return;
    toast(rules.length > 0 ? `Saved ${plural(rules.length, "rule")}` : "Auto mode is on");
    setChosen(undefined);
    reload();
  }

  return (
    <section class="card remedies" aria-label="Remedies">
      <div class="heading">
        <h2>
          <Text>{meaningOf(cause)}</Text>
        </h2>
        <a class="link" href="/policy" onClick={followLink}>
          Open Policy
        </a>
      </div>
      {!data && <Placeholder error={error} />}
      {data && (
        <p class="muted">
          {data.alreadySpared > 0 &&
            `Today's policy already spares ${formatCount(data.alreadySpared)} of the latest ${plural(data.tried, "prompt")}. `}
          {adviceOn(cause) ?? (data.remedies.length === 0 && whyNone(cause, data))}
        </p>
      )}
      {data?.remedies.map(({ rules, spared }) => (
        <div key={JSON.stringify(rules)} class="remedy">
          {rules.length > 0 ? <RuleList rules={rules} /> : <span class="grow">Auto mode, in all your projects</span>}
          <span class="muted">
            Would have spared {formatCount(spared)} of the latest {plural(data.tried, "prompt")}
          </span>
          <Button onClick={() => setChosen(rules)}>{rules.length > 0 ? "Save…" : "Turn on…"}</Button>
        </div>
      ))}
      {chosen && (
        <Dialog
          title={chosen.length > 0 ? "Allow this from now on?" : "Turn auto mode on?"}
          onClose={() => setChosen(undefined)}
          confirm={{ text: chosen.length > 0 ? "Save" : "Turn it on", run: () => apply(chosen) }}
          isDeliberate
        >
          <RuleList rules={chosen} />
          <p class="muted">It holds until you change it in Policy.</p>
        </Dialog>
      )}
    </section>
  );
}
