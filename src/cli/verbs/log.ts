import { connect } from "../../client/client.ts";
import { findHomes } from "../../platform/home.ts";
import { redact } from "../../secrets/redact.ts";
import { secretsOf } from "../../secrets/secrets.ts";
import { printJson } from "../output.ts";
import { splitText, usageError } from "../verb.ts";

export const help = `vanta log TEXT

Appends a note to this project's audit log. Secrets in it are masked.`;

export async function run(args: string[]): Promise<undefined> {
  const text = splitText(args, ["--json"]).words.join(" ").trim();
  if (text === "") throw usageError("vanta log TEXT");
  // With the project's token, because an agent may run this too.
  const client = await connect();
  secretsOf({ root: client.root, home: findHomes().home }).refresh();
  const logged = await client.post<{ logged: true }>("/api/log?via=cli", text).finally(() => client.close());
  printJson({ ...logged, event: redact(text) });
}
