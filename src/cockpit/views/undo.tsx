import type { VNode } from "preact";
import { useState } from "preact/hooks";
import "../styles/undo.css";
import { Empty, Placeholder, Section } from "../ui/layout.tsx";
import { RestoreDialog, type Subject } from "./undo/restore-dialog.tsx";
import { StepList, useSteps } from "./undo/step-list.tsx";

export function Undo({ root }: { root: string }): VNode {
  const page = useSteps(root, { top: 1 });
  const [subject, setSubject] = useState<Subject>();
  const [revision, setRevision] = useState(0);
  const close = (): void => {
    setSubject(undefined);
    setRevision(revision + 1);
    page.reload();
  };
  if (!page.steps) return <Placeholder error={page.error} />;
  if (page.steps.length === 0) {
    return (
      <Empty icon="undo" title="Nothing to undo">
        Before an agent changes files or git, Vanta keeps the way back. Those actions appear here, under their prompts.
      </Empty>
    );
  }
  return (
    <Section title="What can be taken back" hint="You see the diff first, and every undo can be redone.">
      <StepList page={page} root={root} revision={revision} onChoose={setSubject} />
      {subject && <RestoreDialog root={root} subject={subject} onClose={close} />}
    </Section>
  );
}
