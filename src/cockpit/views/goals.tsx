import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Goal } from "../../ledgers/goals.ts";
import { withQuery } from "../kernel/api.ts";
import { act, useKernel } from "../kernel/use-kernel.ts";
import { Button, Dialog, Form } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";
import { Empty, Placeholder, Rows, Section } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";
import { FileProblems } from "./file-problems.tsx";

export function Goals({ root }: { root: string }): VNode {
  const path = withQuery("/api/goals", { root });
  const { data: goals, error, reload } = useKernel<Goal[]>(path);
  const [text, setText] = useState("");
  const add = async (): Promise<void> => {
    if (await act(path, text).finally(reload)) setText((now) => (now === text ? "" : now));
  };
  const [open, setOpen] = useState<{ verb: "edit" | "remove"; goal: Goal }>();
  async function change(verb: string, { id, text }: Goal): Promise<void> {
    if (await act(withQuery(`/api/goals/${verb}/${id}`, { root }), text).finally(reload)) setOpen(undefined);
  }
  const button = (goal: Goal, word: string, run: () => unknown): VNode => (
    <Button look="quiet" label={`${word.replace("…", "")} goal ${goal.id}`} onClick={run}>
      {word}
    </Button>
  );

  const list = (title: string, rows: Goal[]): VNode | false =>
    rows.length > 0 && (
      <Section title={title}>
        <Rows>
          {rows.map((goal) => (
            <li key={goal.id} class={`goal ${goal.status === "done" ? "allow" : "plain"}`}>
              <Icon name={goal.status === "done" ? "allow" : "circle"} />
              <span class="number">{goal.id}</span>
              <span class={`grow ${goal.status === "done" ? "muted" : ""}`}>
                <Text>{goal.text}</Text>
              </span>
              {goal.status === "active"
                ? button(goal, "Complete", () => change("complete", goal))
                : button(goal, "Reopen", () => change("reopen", goal))}
              {button(goal, "Edit…", () => setOpen({ verb: "edit", goal }))}
              {button(goal, "Remove…", () => setOpen({ verb: "remove", goal }))}
            </li>
          ))}
        </Rows>
      </Section>
    );
  return (
    <>
      <Form class="inline-form" onSubmit={add}>
        <input
          aria-label="New goal"
          placeholder="What should the agents work towards?"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Button look="primary" disabled={!text.trim()}>
          Add goal
        </Button>
      </Form>
      <FileProblems root={root} about="goals.tsv" />
      {!goals && <Placeholder error={error} />}
      {goals?.length === 0 && (
        <Empty icon="target" title="No goals yet">
          Goals are kept with the project, where its agents can read and complete them.
        </Empty>
      )}
      {list("Active", goals?.filter((goal) => goal.status === "active") ?? [])}
      {list("Done", goals?.filter((goal) => goal.status === "done").reverse() ?? [])}
      {open?.verb === "edit" && (
        <Dialog
          title={`Edit goal ${open.goal.id}`}
          onClose={() => setOpen(undefined)}
          confirm={{ text: "Save", disabled: !open.goal.text.trim(), run: () => change("edit", open.goal) }}
        >
          <input
            aria-label="Goal"
            value={open.goal.text}
            onInput={(event) => setOpen({ verb: "edit", goal: { ...open.goal, text: event.currentTarget.value } })}
          />
        </Dialog>
      )}
      {open?.verb === "remove" && (
        <Dialog
          title={`Remove goal ${open.goal.id}?`}
          onClose={() => setOpen(undefined)}
          confirm={{ text: "Remove", look: "danger", run: () => change("remove", open.goal) }}
        >
          <Text>{open.goal.text}</Text>
        </Dialog>
      )}
    </>
  );
}
