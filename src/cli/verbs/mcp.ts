import { foldersOf } from "../../gateway/folders.ts";
import { runGateway } from "../../gateway/gateway.ts";
import { isServerName, serverNameOf, warningAbout } from "../../gateway/server-name.ts";
import { VantaError } from "../../platform/errors.ts";
import { warn } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

const USAGE = "vanta mcp [--name NAME] [--root DIR] [--wait SECONDS] [--trust-annotations] -- SERVER [ARGS...]";
/** Most clients give up on a call after a minute. */
const WAIT_SECONDS = 50;

export const help = `${USAGE}

Runs a stdio MCP server behind the gate, for a client that has no hooks. Put this in the place of the server's command
in the client's settings. Each tool call is judged, logged and undoable, and secrets in its result are masked.

  --name NAME           rules and the log know its tools as mcp__NAME__TOOL; by default it is taken from SERVER.
                        It also selects Vanta's table of the tools, so call a filesystem server notes-filesystem, not notes
  --root DIR            the project; by default the one that it is started in, else the first folder in ARGS
  --wait SECONDS        how long a call waits for your answer in the cockpit; by default ${WAIT_SECONDS}
  --trust-annotations   believe the server when it says that a tool only reads`;

export async function run(args: string[]): Promise<undefined> {
  const split = args.indexOf("--");
  const command = args.slice(split + 1);
  if (split < 0 || !command[0]) throw usageError(USAGE);
  const { values, positionals } = parseFlags(args.slice(0, split), {
    name: { type: "string" },
    root: { type: "string" },
    wait: { type: "string" },
    "trust-annotations": { type: "boolean" },
  });
  if (positionals.length > 0) throw usageError(USAGE);
  const { name: server = serverNameOf(command), wait = String(WAIT_SECONDS) } = values;
  if (!isServerName(server)) throw new VantaError("invalid", "--name takes letters, digits, . - and single _");
  if (!/^\d{1,5}$/.test(wait)) throw new VantaError("invalid", "--wait takes a whole number of seconds");
  const warning = warningAbout(server, command);
  if (warning) warn(warning);
  await runGateway({
    command,
    server,
    ...foldersOf(command, values.root),
    waitMs: 1000 * Number(wait),
    trustsAnnotations: values["trust-annotations"] === true,
    warn,
  });
}
