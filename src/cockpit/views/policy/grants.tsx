import type { VNode } from "preact";
import type { SessionGrants } from "../../../kernel/protocol.ts";
import { capitalised } from "../../format.ts";
import { act, useKernel } from "../../kernel/use-kernel.ts";
import { Button } from "../../ui/controls.tsx";
import { Placeholder, ProjectName, Rows, Section } from "../../ui/layout.tsx";
import { Text } from "../../ui/text.tsx";

export function Grants(): VNode {
  const { data: sessions, error, reload } = useKernel<SessionGrants[]>("/api/grants", 5000);
  const revoke = (key: string, id: string): unknown => act("/api/grants/revoke", { key, id }).then(reload);
  return (
    <Section title="Approved for a session" hint="In all your projects. Each holds only in the session that was asked.">
      {sessions ? (
        <Rows none="No session holds a grant.">
          {sessions.flatMap(({ key, agent = "An agent", session, root, grants }) =>
            grants.map(({ id, what }) => (
              <li key={`${key} ${id}`}>
                <span class="grow">
                  <Text>{capitalised(what)}</Text>
                  <small>
                    <Text>{agent}</Text> in <ProjectName root={root} />
                    {session && <Text>{` · session ${session}`}</Text>}
                  </small>
                </span>
                <Button look="quiet" label={`Revoke ${what}`} onClick={() => revoke(key, id)}>
                  Revoke
                </Button>
              </li>
            )),
          )}
        </Rows>
      ) : (
        <Placeholder error={error} />
      )}
    </Section>
  );
}
