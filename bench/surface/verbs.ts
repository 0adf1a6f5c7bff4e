// One use of every verb, as a whole process, beside an empty Node.
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { connect } from "../../src/client/client.ts";
import { serve } from "../../test/kernel.ts";
import { checkout, cli, run } from "../../test/scratch.ts";
import type { Timings } from "./timings.ts";
import { turn, type Workplace } from "./workplace.ts";

/** In this order each leaves what the next needs. */
const LINES = [
  ...["--help", "agent --help", "status", "doctor", "cockpit --no-open", "project", "scope src", "completions bash"],
  ...["assess ls", "explain ls", "policy test examples.json", "run status", "exec -- true", "log note"],
  ...["undo list", "undo diff turn", "undo turn --yes", "undo redo --yes"],
  ...[
    "approvals",
    "approvals list",
    "approvals grants",
    "sessions",
    "sessions show at-work",
    "replay ../../.claude/projects",
  ],
  ...["audit", "audit --risk ask", "audit verify", "audit export", "goals", "loops", "goals add ship"],
  ...["permissions", "permissions deny web_search", "permissions remove 1", "auto-mode defaults", "auto-mode config"],
  ...["preferences", "preferences export", "trust --yes", "hooks", "hooks test Stop", "trust --revoke"],
  ...["sandbox", "sandbox off", "sandbox on", "pause", "resume", "notify", "away", "back"],
  ...["uninstall codex --yes", "install codex --dry-run", "install codex --yes", "stop"],
];

const FILESYSTEM = join(checkout, "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

async function useServer({ box }: Workplace, timings: Timings, name: string, gateway: string[]): Promise<void> {
  const client = new Client({ name: "bench", version: "1" });
  const args = [...gateway, FILESYSTEM, box.root];
  const options = { command: process.execPath, args, env: box.env, cwd: box.root, stderr: "ignore" } as const;
  await timings.of(`${name} start`, () => client.connect(new StdioClientTransport(options)));
  const call = { name: "read_text_file", arguments: { path: join(box.root, "examples.json") } };
  for (let count = 0; count < 10; count++) await timings.of(`${name} call`, () => client.callTool(call));
  await client.close();
}

export async function useVerbs(place: Workplace, timings: Timings, round: number): Promise<void> {
  const { box, size } = place;
  await turn(box, place.operator, `verbs-${round}`, size.filesInLastTurn);
  await useServer(place, timings, "the filesystem server alone:", []);
  await useServer(place, timings, "vanta mcp", [cli, "mcp", "--", process.execPath]);
  for (const line of LINES) {
    await timings.of("an empty Node", () => run(process.execPath, ["-e", ""], { env: box.env }));
    const { code, stdout, stderr } = await timings.of(`vanta ${line}`, () => box.vanta(line.split(" ")));
    if (code !== 0) throw new Error(`vanta ${line} ended with ${code}: ${stderr || stdout}`);
  }
  place.operator.close();
  await timings.of("vanta serve", () => serve(box));
  place.operator = await connect({ root: box.root, as: "operator", env: box.env });
}
