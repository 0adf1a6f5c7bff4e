// Vanta's plugin for OpenCode 1 and 2. It only carries each event to the hook; every decision is the kernel's.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";

/** The hook's command for each event. `vanta install` writes it above this code. */
declare const COMMANDS: Record<string, string>;

// biome-ignore lint/suspicious/noExplicitAny: the plugin loads without OpenCode's packages, and so without their types
type Theirs = any;

interface Call {
  sessionID: string;
  id: string;
  tool: string;
  input: unknown;
  agent?: string;
}

/** What both versions need, for the project in one folder. */
class Guard {
  /** Calls for which Vanta answers OpenCode's own prompt. */
  readonly allowed = new Set<string>();
  /** A sub-agent's work is part of the turn that started it. */
  readonly parents = new Map<string, string>();
  /** The agent that each session was last prompted as. `plan` is meant to change nothing. */
  readonly agents = new Map<string, string>();
  /** Each session that has started, with the report of its last stop. There is none while its turn goes on. */
  readonly #stops = new Map<string, Promise<unknown> | undefined>();
  readonly #cwd: string;

  constructor(cwd: string) {
    this.#cwd = cwd;
  }

  /** Throws when the call is refused, and also when the hook fails in any way. */
  async before(call: Call): Promise<void> {
    if ((await this.#aboutCall("tool", call)).allow) this.allowed.add(call.id);
  }

  /** Gives the result with its secrets masked, if it held any, and what the project's hooks add to it. */
  async after(call: Call, tool_response: unknown, failed = false): Promise<{ output?: unknown; remark?: string }> {
    this.allowed.delete(call.id);
    return this.#aboutCall("result", call, { tool_response, failed });
  }

  /** Masks texts that belong to no call of this process, such as those of a session that was resumed. */
  async mask(session: string, texts: string[]): Promise<string[]> {
    return (await this.#send("result", session, { tool_response: texts })).output ?? texts;
  }

  async prompt(session: string, prompt: string): Promise<void> {
    if (this.parents.has(session)) return;
    if (!this.#stops.has(session)) await this.#send("start", session, { source: "startup" });
    this.#stops.set(session, undefined);
    await this.#send("prompt", session, { prompt });
  }

  stop(session: string): void {
    if (this.#stops.has(session)) this.#stops.set(session, this.#send("stop", session, {}));
  }

  /** OpenCode waits for no event's listener before it exits, and may not even deliver the last event. It waits for this. */
  async close(): Promise<void> {
    const stops = [...this.#stops].map(([session, sent]) => sent ?? this.#send("stop", session, {}));
    this.#stops.clear();
    await Promise.all(stops);
  }

  #aboutCall(event: string, { sessionID, id, tool, input, agent }: Call, more: object = {}): Promise<Theirs> {
    if (agent) this.agents.set(sessionID, agent);
    const isPlanning = this.agents.get(this.parents.get(sessionID) ?? "") === "plan";
    const permission_mode = isPlanning ? "plan" : this.agents.get(sessionID);
    return this.#send(event, sessionID, {
      tool_name: tool,
      tool_input: input,
      tool_use_id: id,
      permission_mode,
      ...more,
    });
  }

  async #send(event: string, session: string, fields: object): Promise<Theirs> {
    try {
      // Version 2 starts its exit by ending its process group, which the last stop must outlive.
      const detached = event === "stop";
      const hook = spawn("/bin/sh", ["-c", COMMANDS[event] as string], { cwd: "/", env: {}, detached });
      const payload = { session_id: this.parents.get(session) ?? session, cwd: this.#cwd, ...fields };
      hook.stdin.on("error", () => {}).end(JSON.stringify(payload));
      const [answer, reason, [code]] = await Promise.all([text(hook.stdout), text(hook.stderr), once(hook, "close")]);
      if (code !== 0) throw new Error(reason.trim() || "Vanta's hook was stopped before it answered.");
      return JSON.parse(answer || "{}");
    } catch (error) {
      if (event === "tool") throw error;
      return {};
    }
  }
}

const textIn = (parts: Theirs[] = []): string => parts.flatMap((part) => part.text ?? []).join("\n");

async function version1({ directory, client }: Theirs): Promise<object> {
  const guard = new Guard(directory);
  const maskedErrors = new Map<string, string | undefined>();
  const hasFailed = (part: Theirs): boolean => part.state?.status === "error";
  const callOf = ({ sessionID, callID, tool }: Theirs, input: unknown): Call => ({
    sessionID,
    id: callID,
    tool,
    input,
  });
  return {
    "tool.execute.before": (call: Theirs, { args }: Theirs) => guard.before(callOf(call, args)),
    async "tool.execute.after"(call: Theirs, result: Theirs) {
      const field = result?.output === undefined ? "content" : "output";
      const { output, remark } = await guard.after(callOf(call, call.args), result?.[field]);
      if (output !== undefined) result[field] = output;
      if (remark && result) result.output = `${result.output ?? ""}\n${remark}`;
    },
    // No hook can change the error that is stored, so it is masked each time that the model is to be sent it.
    async "experimental.chat.messages.transform"(_: Theirs, { messages }: Theirs) {
      const failed: Theirs[] = messages.flatMap(({ parts }: Theirs) => parts).filter(hasFailed);
      const unseen = failed.filter(({ id }) => !maskedErrors.has(id));
      if (unseen.length > 0) {
        const errors = unseen.map(({ state }) => state.error);
        const masked = await guard.mask(unseen[0].sessionID, errors);
        for (const [index, { id }] of unseen.entries()) maskedErrors.set(id, masked[index]);
      }
      for (const part of failed) part.state = { ...part.state, error: maskedErrors.get(part.id) };
    },
    "chat.message"({ sessionID, agent }: Theirs, { message, parts }: Theirs) {
      guard.agents.set(sessionID, message?.agent ?? agent);
      return guard.prompt(sessionID, textIn(parts));
    },
    async event({ event: { type, properties: about } }: Theirs) {
      if (type === "session.created" && about.info.parentID) guard.parents.set(about.info.id, about.info.parentID);
      if (type === "session.idle") guard.stop(about.sessionID);
      // A tool that failed gets no "after".
      if (type === "message.part.updated" && hasFailed(about.part)) {
        await guard.after(callOf(about.part, about.part.state.input), about.part.state.error, true);
      }
      if (type === "permission.asked" && about.permission !== "doom_loop" && guard.allowed.has(about.tool?.callID)) {
        const path = { id: about.sessionID, permissionID: about.id };
        await client.postSessionIdPermissionsPermissionId({ path, body: { response: "once" } });
      }
    },
    dispose: () => guard.close(),
  };
}

/** Gives the plugin's clean-up. */
async function version2(context: Theirs): Promise<(() => Promise<void>) | undefined> {
  // Version 1 calls this too.
  if (!context.tool) return undefined;
  const guard = new Guard(context.location.directory);
  const scripts = new Set<string>();
  await context.tool.hook("execute.before", (call: Call) => {
    if (call.tool === "execute") scripts.add(call.id);
    return guard.before(call);
  });
  await context.permission.hook("evaluate", async (request: Theirs) => {
    const { sessionID, source, action, resources } = request;
    try {
      // A script's own `fetch` is no tool call, and shows only here.
      for (const url of action === "webfetch" && scripts.has(source?.id) ? resources : []) {
        await guard.before({ sessionID, id: source.id, tool: "webfetch", input: { url } });
      }
      if (request.effect === "ask" && guard.allowed.has(source?.id)) request.effect = "allow";
    } catch (error) {
      Object.assign(request, { effect: "deny", message: (error as Error).message });
    }
  });
  await context.tool.hook("execute.after", async (call: Theirs) => {
    if (call.tool === "execute") scripts.delete(call.id);
    const { result, error } = call;
    const { output, remark } = await guard.after(call, error ? error.message : result?.content, Boolean(error));
    if (output !== undefined && error) error.message = output;
    else if (output !== undefined) result.content = output;
    if (remark && Array.isArray(result?.content)) result.content.push({ type: "text", text: remark });
  });
  await context.session.hook("prompt", async ({ sessionID, prompt }: Theirs) => {
    const { parentID } = await context.session.get({ sessionID }).catch(() => ({}));
    if (parentID) guard.parents.set(sessionID, parentID);
    await guard.prompt(sessionID, prompt.text);
  });
  void (async () => {
    for await (const { type, data } of context.event.subscribe()) {
      if (/^session\.execution\.(?!started)/.test(type)) guard.stop(data.sessionID);
    }
  })().catch(() => {});
  return () => guard.close();
}

export default { id: "vanta", server: version1, setup: version2 };
