// Codex skips a hook that is not trusted, and says nothing. Its app server tells which hooks it will run.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fieldsOf } from "../../core/phrase.ts";
import { type JsonObject, unquoted } from "../../hosts/tools.ts";
import { VantaError } from "../../platform/errors.ts";
import { version } from "../../platform/installation.ts";
import { signalGroup } from "../../platform/process.ts";

const PATIENCE_MS = 60_000;
const LISTING = 2;

export interface CodexHook {
  key: string;
  command?: string;
  enabled: boolean;
  trustStatus: string;
}

export async function listCodexHooks(cwd: string, env: NodeJS.ProcessEnv): Promise<CodexHook[]> {
  const server = spawn("codex", ["app-server"], { cwd, env, detached: true, stdio: ["pipe", "pipe", "ignore"] });
  let cause = "it gave no list";
  server.on("error", (error) => (cause = error.message));
  server.stdin.on("error", () => {});
  const send = (message: JsonObject): unknown => server.stdin.write(`${JSON.stringify(message)}\n`);
  const stop = (): void => signalGroup(server.pid, "SIGKILL");
  const timer = setTimeout(stop, PATIENCE_MS);
  try {
    send({ id: 1, method: "initialize", params: { clientInfo: { name: "vanta", version: version() } } });
    for await (const line of createInterface({ input: server.stdout })) {
      const { id, result, error } = fieldsOf(unquoted(line));
      if (error) cause = String(fieldsOf(error).message);
      if (error || (id === LISTING && !Array.isArray(fieldsOf(result).data))) break;
      if (id === LISTING) return (result as { data: { hooks: CodexHook[] }[] }).data.flatMap(({ hooks }) => hooks);
      if (id !== 1) continue;
      send({ method: "initialized" });
      send({ id: LISTING, method: "hooks/list", params: { cwds: [cwd] } });
    }
    throw new VantaError(
      "unavailable",
      `Codex was not started, as it could not be asked which hooks it runs: ${cause}`,
    );
  } finally {
    clearTimeout(timer);
    stop();
  }
}
