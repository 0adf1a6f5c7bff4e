import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCount } from "../../commands/wording.ts";
import type { LoopStatus, LoopSummary } from "../../ledgers/loops.ts";
import { capitalised, formatAgo } from "../format.ts";
import { withQuery } from "../kernel/api.ts";
import { act, useKernel } from "../kernel/use-kernel.ts";
import { Button, Dialog } from "../ui/controls.tsx";
import { Icon } from "../ui/icon.tsx";
import { Badge, Empty, Facts, Placeholder, type Tone } from "../ui/layout.tsx";
import { Text } from "../ui/text.tsx";
import { FileProblems } from "./file-problems.tsx";

const TONES: Record<LoopStatus, Tone> = { active: "allow", paused: "ask", done: "plain", killed: "block" };

export function Loops({ root }: { root: string }): VNode {
  const { data: loops, error, reload } = useKernel<LoopSummary[]>(withQuery("/api/loops", { root }));
  const steer = (...words: string[]): unknown =>
    act(withQuery(`/api/loops/${words.map(encodeURIComponent).join("/")}`, { root })).then(reload);
  return (
    <>
      <FileProblems root={root} about="/loops/" />
      {!loops && <Placeholder error={error} />}
      {loops?.length === 0 && (
        <Empty icon="loop" title="No loops in this project">
          A loop is work that an agent repeats towards a goal. Those in <code>.vanta/loops</code> can be paused, resumed
          and killed here.
        </Empty>
      )}
      {loops?.map((loop) => (
        <Loop key={loop.id} loop={loop} steer={steer} />
      ))}
    </>
  );
}

function Loop({ loop, steer }: { loop: LoopSummary; steer(...words: string[]): unknown }): VNode {
  const { id, goal, status, trigger, iterations, lastScore, bestScore, lastRunAt, inProgress, escalations } = loop;
  const [isKilling, setIsKilling] = useState(false);
  const lastRun = Date.parse(lastRunAt ?? "");
  const kill = (): void => {
    setIsKilling(false);
    steer("kill", id);
  };
  return (
    <article class="card loop" aria-label={`Loop ${id}`}>
      <header>
        <h2>{id}</h2>
        <Badge tone={TONES[status]}>{capitalised(status)}</Badge>
        <span class="grow muted">{inProgress && "Running now"}</span>
        {status !== "done" && (
          <Button onClick={() => steer(status === "active" ? "pause" : "resume", id)}>
            {status === "active" ? "Pause" : "Resume"}
          </Button>
        )}
        {(status === "active" || status === "paused") && <Button onClick={() => setIsKilling(true)}>Kill…</Button>}
      </header>
      <p>
        <Text>{goal}</Text>
      </p>
      <Facts
        facts={{
          Agent: loop.agent,
          Trigger: Object.values(trigger)
            .filter((value) => typeof value !== "object")
            .join(" "),
          Iterations: formatCount(iterations),
          "Last score": String(lastScore ?? "None"),
          "Best score": String(bestScore ?? "None"),
          "Last run": lastRun ? formatAgo(lastRun) : "Never",
          "Next run": loop.nextRunAt ? new Date(loop.nextRunAt).toLocaleString() : "None is scheduled",
        }}
      />
      {escalations.map(
        (escalation) =>
          escalation.status === "open" && (
            <div key={escalation.id} class="problem ask">
              <Icon name="ask" />
              <span class="grow">
                <Text>{escalation.reason}</Text>
              </span>
              <Button onClick={() => steer("clear", id, escalation.id)}>Clear escalation</Button>
            </div>
          ),
      )}
      {isKilling && (
        <Dialog
          title={`Kill ${id}?`}
          onClose={() => setIsKilling(false)}
          confirm={{ text: "Kill", look: "danger", run: kill }}
        >
          <p class="muted">The loop is marked as killed, and no agent can resume it. You still can.</p>
        </Dialog>
      )}
    </article>
  );
}
