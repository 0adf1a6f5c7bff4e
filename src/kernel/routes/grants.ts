// What a person has approved for the rest of a session: listed, and revoked.
import * as v from "valibot";
import { VantaError } from "../../platform/errors.ts";
import type { Projects } from "../projects.ts";
import type { SessionGrants } from "../protocol.ts";
import type { ApiRequest, Route } from "../route.ts";
import { grantsIn } from "../session.ts";
import type { Sessions } from "../sessions.ts";

interface Parts {
  projects: Pick<Projects, "checkout">;
  sessions: Sessions;
}

function revoke(request: ApiRequest<Parts>): Promise<SessionGrants[]> {
  const { key, id } = request.json(v.strictObject({ key: v.string(), id: v.optional(v.string()) }));
  const { sessions, projects } = request.kernel;
  const session = sessions.byKey(key);
  const revoked = session ? grantsIn(session.toJSON()).filter((grant) => grant.id === (id ?? grant.id)) : [];
  if (!session || revoked.length === 0) throw new VantaError("missing", "that session holds no such grant");
  // First, as a log that cannot be written must not keep a grant alive.
  session.revoke(id);
  const event = `revoked for one session: ${revoked.map(({ what }) => what).join("; ")}`;
  projects.checkout(session.root).project.log({ kind: "policy", event, by: request.by });
  return sessions.withGrants();
}

export const grantRoutes: Route<Parts>[] = [
  { method: "GET", path: "/api/grants", access: "operator", handle: ({ kernel }) => kernel.sessions.withGrants() },
  { method: "POST", path: "/api/grants/revoke", access: "operator", handle: revoke },
];
