// The dialog that stops the agents, and what every view says while they are stopped or the operator is away.
import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Pause, Standing } from "../../kernel/protocol.ts";
import { formatAgo } from "../format.ts";
import { withQuery } from "../kernel/api.ts";
import { act, useKernel } from "../kernel/use-kernel.ts";
import { Store, useStore } from "../store.ts";
import { Button, Dialog, Select } from "../ui/controls.tsx";
import { ProjectName, useProjectOptions } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";

const standing = new Store<Standing>({ pauses: [] });

/** A `root` names the project whose pause it is. */
async function change(route: "pause" | "resume" | "away", body: object, root?: string): Promise<boolean> {
  const now = await act<Standing>(withQuery(`/api/${route}`, { root }), root ? { ...body, project: true } : body);
  if (now) standing.value = now;
  return now !== undefined;
}

export function PauseDialog({ onClose }: { onClose(): void }): VNode {
  const [root, setRoot] = useState("");
  const projects = useProjectOptions();
  const run = (): unknown => change("pause", {}, root).then((isPaused) => isPaused && onClose());
  return (
    <Dialog title="Pause agents" onClose={onClose} confirm={{ text: "Pause", look: "danger", run }}>
      <Select
        label="Agents to pause"
        value={root}
        options={[["", "In all projects"], ...projects]}
        onChange={setRoot}
      />
      <p class="muted">
        Every tool call is refused until you resume, and the model is told to stop and wait. Commands that are running
        in the sandbox are suspended; others run to their end.
      </p>
    </Dialog>
  );
}

export function PauseAlerts(): VNode {
  const { data } = useKernel<Standing>("/api/pause");
  useLayoutEffect(() => {
    if (data) standing.value = data;
  }, [data]);
  const { pauses, awaySince } = useStore(standing);
  return (
    <>
      {pauses.map((pause) => (
        <PauseAlert key={`${pause.projectId} ${pause.session}`} pause={pause} isOnly={pauses.length === 1} />
      ))}
      {awaySince !== undefined && (
        <div class="alert plain" role="status">
          <p>
            <strong>You are away.</strong> Questions wait here, and agents go on with other work.
          </p>
          <Button onClick={() => change("away", { away: false })}>I am back</Button>
        </div>
      )}
    </>
  );
}

function PauseAlert({ pause: { project, session, at, note }, isOnly }: { pause: Pause; isOnly: boolean }): VNode {
  const isEverywhere = project === undefined && session === undefined;
  return (
    <div class="alert ask" role="status">
      <p>
        <strong>
          Paused: {isEverywhere && "all agents"}
          {project && <ProjectName root={project} />}
          {session && <Text>{`session ${session}`}</Text>}
        </strong>
        <small>
          <Text>{[formatAgo(at), note].filter(Boolean).join(" · ")}</Text>
        </small>
      </p>
      {/* To resume all agents ends the narrower pauses too. */}
      <Button onClick={() => change("resume", { session }, project)}>
        {isEverywhere && !isOnly ? "Resume all" : "Resume"}
      </Button>
    </div>
  );
}
