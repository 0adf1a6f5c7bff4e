import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Hook, TrustState } from "../../../hooks/shapes.ts";
import type { PolicyView } from "../../../settings/view.ts";
import { Button, Dialog } from "../../ui/controls.tsx";
import { Badge, Section, type Tone } from "../../ui/layout.tsx";
import { Code, Text } from "../../ui/text.tsx";
import type { PostPolicy } from "./post-policy.ts";

const STATES: Record<TrustState, [word: string, tone: Tone]> = {
  none: ["None", "plain"],
  untrusted: ["Not trusted", "ask"],
  trusted: ["Trusted", "allow"],
  changed: ["Changed since trusted", "block"],
};

const TrustBadge = ({ state }: { state: TrustState }): VNode => (
  <Badge tone={STATES[state][1]}>{STATES[state][0]}</Badge>
);

function HookRow({ hook, state }: { hook: Hook; state?: TrustState }): VNode {
  const facts = [
    hook.event,
    hook.matcher && `on ${hook.matcher}`,
    hook.unsupported && `cannot be run: ${hook.unsupported}`,
  ];
  return (
    <li>
      <span class="grow">
        <Code>{hook.command}</Code>
        <small>
          <Text>{facts.filter(Boolean).join(" · ")}</Text>
        </small>
      </span>
      {hook.source === "user" ? <Badge tone="plain">Yours</Badge> : state && <TrustBadge state={state} />}
    </li>
  );
}

export function Hooks({ policy, change }: { policy: PolicyView; change: PostPolicy }): VNode {
  // What is trusted is what the dialog opened with, even if the files change while it is read.
  const [reviewed, setReviewed] = useState<PolicyView>();
  const { hooks, plugins } = policy.trust;
  const states = [hooks.state, plugins.state];
  const trust = async (): Promise<void> => {
    await change("trust", { digest: reviewed?.trust.digest });
    setReviewed(undefined);
  };
  const tools = (
    <>
      {(states.includes("trusted") || states.includes("changed")) && (
        <Button onClick={() => change("trust/revoke")}>Revoke trust</Button>
      )}
      {(states.includes("untrusted") || states.includes("changed")) && (
        <Button look="primary" onClick={() => setReviewed(policy)}>
          Review and trust…
        </Button>
      )}
    </>
  );
  return (
    <Section title="Hooks" hint="A project's own hooks and plugins run only once you trust them." tools={tools}>
      <ul class="card rows">
        {policy.hooks.length === 0 && (
          <li class="muted">
            <span>
              No hooks. They go in <code>.vanta/hooks.json</code>.
            </span>
          </li>
        )}
        {policy.hooks.map((hook, index) => (
          <HookRow key={index} hook={hook} state={hooks.state} />
        ))}
        {plugins.state !== "none" && (
          <li>
            <span class="grow">This project's plugins</span>
            <TrustBadge state={plugins.state} />
          </li>
        )}
      </ul>
      {reviewed && (
        <Dialog
          title="Trust this project?"
          onClose={() => setReviewed(undefined)}
          confirm={{ text: "Trust", run: trust }}
          isDeliberate
        >
          <p class="muted">These will run with your rights, until one of the files changes.</p>
          <ul class="card rows">
            {reviewed.hooks.map((hook, index) => hook.source === "project" && <HookRow key={index} hook={hook} />)}
          </ul>
          <ul class="card rows" aria-label="Files">
            {[...reviewed.trust.hooks.files, ...reviewed.trust.plugins.files].map(({ path, sha256, changed }) => (
              <li key={path}>
                <span class="grow">
                  <Code>{path}</Code>
                </span>
                {changed && <Badge tone="ask">New or changed</Badge>}
                <code class="tag">{sha256?.slice(0, 12) ?? "missing"}</code>
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </Section>
  );
}
