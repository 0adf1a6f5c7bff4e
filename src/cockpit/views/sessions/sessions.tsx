import type { VNode } from "preact";
import { describeCounts, describeState } from "../../../commands/session-words.ts";
import { formatCount } from "../../../commands/wording.ts";
import type { SessionPage, SessionSummary } from "../../../kernel/story/protocol.ts";
import { capitalised, formatAgo } from "../../format.ts";
import { withQuery } from "../../kernel/api.ts";
import { useKernel } from "../../kernel/use-kernel.ts";
import { followLink, navigate, useQuery } from "../../navigation.ts";
import { Button } from "../../ui/controls.tsx";
import { Badge, Empty, Page, Placeholder, ProjectName, Section, type Tone } from "../../ui/layout.tsx";
import { Text } from "../../ui/text.tsx";
import { SessionStory } from "./story.tsx";

const AT_A_TIME = 50;
const TONES: Record<SessionSummary["state"], Tone> = {
  working: "allow",
  waiting: "plain",
  paused: "block",
  ended: "plain",
};

export function Sessions(): VNode {
  const query = useQuery();
  const [id, root] = [query.get("id"), query.get("root")];
  return (
    <Page title="Sessions">
      <div class="column">
        {id ? (
          <SessionStory key={id} id={id} root={root} Heading={Heading} />
        ) : (
          <SessionList limit={Number(query.get("limit")) || AT_A_TIME} />
        )}
      </div>
    </Page>
  );
}

function SessionList({ limit }: { limit: number }): VNode {
  const { data, error } = useKernel<SessionPage>(withQuery("/api/sessions", { limit }));
  if (!data) return <Placeholder error={error} />;
  if (data.total === 0) {
    return (
      <Empty icon="clock" title="No sessions yet">
        Each agent's session shows here from its first prompt or tool call.
      </Empty>
    );
  }
  const { sessions, total } = data;
  const groups: [title: string, holds: (session: SessionSummary) => boolean][] = [
    ["Needs you", ({ questions }) => questions > 0],
    ["Open", ({ questions, state }) => questions === 0 && state !== "ended"],
    ["Ended", ({ questions, state }) => questions === 0 && state === "ended"],
  ];
  return (
    <>
      {groups.map(
        ([title, holds]) =>
          sessions.some(holds) && (
            <Section key={title} title={title}>
              <div class="card rows">
                {sessions.filter(holds).map((session) => {
                  const address = withQuery("/sessions", { id: session.id, root: session.project });
                  return (
                    <a key={address} class="session-row" href={address} onClick={followLink}>
                      <Heading session={session} />
                    </a>
                  );
                })}
              </div>
            </Section>
          ),
      )}
      {total > sessions.length && (
        <Button onClick={() => navigate(withQuery("/sessions", { limit: limit + AT_A_TIME }), "replace")}>
          Show more ({formatCount(total - sessions.length)} left)
        </Button>
      )}
    </>
  );
}

function Heading({ session }: { session: SessionSummary }): VNode {
  const { agent = "An agent", project, branch, firstPrompt, id, state, questions, lastAt } = session;
  return (
    <>
      <span class="grow session-heading">
        <strong>
          <Text>{firstPrompt ?? id}</Text>
        </strong>
        <small>
          <Text>{agent}</Text> in <ProjectName root={project} />
          {branch && <Text>{` on ${branch}`}</Text>} · {describeCounts(session)} · {formatAgo(lastAt)}
        </small>
      </span>
      <Badge tone={questions > 0 ? "ask" : TONES[state]}>{capitalised(describeState(session))}</Badge>
    </>
  );
}
