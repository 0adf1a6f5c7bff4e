import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Hook, TrustState } from "../../../hooks/shapes.ts";
import type { FileToTrust } from "../../../kernel/cockpit/protocol.ts";
import type { PolicyView } from "../../../settings/view.ts";
import { withQuery } from "../../kernel/api.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import { Button, Dialog } from "../../ui/controls.tsx";
import { Diff, hunksBetween, signed } from "../../ui/diff.tsx";
import { Badge, Placeholder, Section, type Tone } from "../../ui/layout.tsx";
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

export function Hooks({ policy, root, change }: { policy: PolicyView; root: string; change: PostPolicy }): VNode {
  // What is trusted is what the dialog opened with, even if the files change while it is read.
  const [reviewed, setReviewed] = useState<PolicyView>();
  const { hooks, plugins, programs, rules } = policy.trust;
  const states = [hooks.state, plugins.state, programs?.state, rules?.state];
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
        {Object.entries({ plugins, "program tables": programs, "allow rules": rules }).map(
          ([name, part]) =>
            part &&
            part.state !== "none" && (
              <li key={name}>
                <span class="grow">This project's {name}</span>
                <TrustBadge state={part.state} />
              </li>
            ),
        )}
      </ul>
      {reviewed && (
        <Dialog
          wide
          title="Trust this project?"
          onClose={() => setReviewed(undefined)}
          confirm={{ text: "Trust", run: trust }}
          isDeliberate
        >
          <p class="muted">These will run with your rights, until one of the files changes.</p>
          <ul class="card rows">
            {reviewed.hooks.map((hook, index) => hook.source === "project" && <HookRow key={index} hook={hook} />)}
          </ul>
          <FilesToTrust root={root} digest={reviewed.trust.digest} />
        </Dialog>
      )}
    </Section>
  );
}

function FilesToTrust({ root, digest }: { root: string; digest: string }): VNode | VNode[] {
  const { data: files, error } = useKernel<FileToTrust[]>(
    withQuery("/api/cockpit/files-to-trust", { root, digest }),
    Infinity,
  );
  if (!files) return <Placeholder error={error} />;
  return files.map((file) => <FileDiff key={file.path} file={file} />);
}

function FileDiff({ file: { path, exists, text, trusted } }: { file: FileToTrust }): VNode {
  const isChanged = text !== undefined && trusted !== undefined && text !== trusted;
  const hunks = useMemo(
    () => (isChanged ? hunksBetween(trusted, text) : [{ lines: signed(" ", text ?? ""), newStart: 1 }]),
    [isChanged, text, trusted],
  );
  if (text === undefined) {
    const note = exists ? "It is binary, secret or too much to show. Read it before you trust it." : undefined;
    return <Diff verb={exists ? "Not shown" : "Missing"} path={path} note={note} hunks={[]} />;
  }
  return (
    <Diff verb={isChanged ? "Changed" : trusted === undefined ? "File" : "As trusted"} path={path} hunks={hunks} />
  );
}
