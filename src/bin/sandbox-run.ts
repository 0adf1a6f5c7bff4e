// What the hosts' wrapper starts on macOS, in the supervisor's place.
// Usage: node sandbox-run.cjs HOME VANTA_HOME TICKET SHELL [OPTIONS] SCRIPT
import { connect } from "../client/client.ts";
import { trustedPath } from "../kernel/containment/programs.ts";
import { messageOf } from "../platform/errors.ts";
import { Seatbelt } from "../sandbox/macos/seatbelt.ts";
import { NOT_STARTED, reportEnd } from "../sandbox/sandbox.ts";

async function main([HOME, VANTA_HOME, given = "", shell, ...rest]: string[]): Promise<number> {
  const { VANTA_NODE_OPTIONS, ...inherited } = process.env;
  const env = { ...inherited, NODE_OPTIONS: VANTA_NODE_OPTIONS || undefined, PERL_BADLANG: undefined };
  const client = await connect({ as: "operator", env: { HOME, VANTA_HOME } });
  const seatbelt = new Seatbelt(client, trustedPath(env, client.root));
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interrupt.abort());
  try {
    const job = { command: rest.at(-1) ?? "", ticket: given, cwd: process.cwd(), env, signal: interrupt.signal };
    const { ticket, ...ended } = await seatbelt.run(job, shell);
    const told = ticket && (await reportEnd(client, { ...ended, ticket }));
    if (told) console.error(`vanta: ${told}`);
    return ended.code;
  } finally {
    seatbelt.close();
    client.close();
  }
}

main(process.argv.slice(2)).then(
  (code) => {
    process.exitCode = code;
  },
  (error: unknown) => {
    console.error(`vanta: the sandbox failed: ${messageOf(error)}`);
    process.exitCode = NOT_STARTED;
  },
);
