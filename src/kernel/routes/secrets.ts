import { readdirSync } from "node:fs";
import { join, relative } from "node:path";
import * as v from "valibot";
import { EARLIER } from "../../audit/earlier.ts";
import { keepSpare } from "../../audit/moving.ts";
import { strikeFromFile } from "../../audit/strike.ts";
import { alwaysRedact } from "../../secrets/redact.ts";
import type { ApiRequest, Route } from "../route.ts";
import type { SessionIndex } from "../story/session-index.ts";

export interface Struck {
  events: number;
  /** The other files beside the log that held the value. */
  files: string[];
}

const schema = v.object({
  value: v.pipe(
    v.string(),
    v.minLength(6, "must have 6 characters or more, or ordinary words would be struck"),
    v.maxLength(8192),
  ),
});

/** What Vanta writes beside the log. The operator's own settings and hooks are there too, and are left alone. */
const LEDGER = new RegExp(`^(?:approvals(?:-archive)?\\.tsv$|goals\\.tsv$|loops/|${EARLIER})`);

interface Parts {
  sessionIndex: Pick<SessionIndex, "filesOf">;
}

async function strike(request: ApiRequest<Parts>): Promise<Struck> {
  const { value } = request.json(schema);
  alwaysRedact(value);
  const { audit } = request.project.openLedgers();
  const events = await audit.strike(value, request.by);
  const { dir } = audit.place;
  const files = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
    .filter((name) => LEDGER.test(name) && strikeFromFile(join(dir, name), value));
  if (request.kernel.sessionIndex.filesOf(request.project).strike(value)) files.push("the sessions' prompts");
  keepSpare(audit.place);
  return { events, files };
}

export const secretRoutes: Route<Parts>[] = [
  { method: "POST", path: "/api/log/strike", access: "operator", handle: strike },
];
