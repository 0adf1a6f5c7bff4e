// One real client with Vanta installed in it, and the operator beside it.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, vi } from "vitest";
import type { AuditEntry } from "../../src/audit/event.ts";
import type { ApprovalRequest } from "../../src/kernel/protocol.ts";
import { configure } from "../../test/hosts.ts";
import { writeTree } from "../../test/scratch.ts";
import { byResults, type Chooser, type Step } from "../model-server.ts";
import type { Client } from "./clients.ts";
import { island } from "./island.ts";

export const EVENTUALLY = { timeout: 120_000, interval: 200 };
/** Keys that come faster are taken for pasted text, and could reach the next menu. */
const KEY_GAP_MS = 1500;
/** How long a menu may stay after it has taken a key. One sent again sooner could answer the next menu. */
const SLOW_TO_DRAW = { timeout: 15_000, interval: 200 };

export async function guarded(client: Client, files: Record<string, string> = {}) {
  const box = await island();
  onTestFinished(() => box.remove());
  writeTree(box.home, { ...client.files(box.modelUrl), ...files });
  expect(await box.vanta(["install", client.host, "--yes"])).toMatchObject({ code: 0, stderr: "" });
  configure(box);
  const env = client.env(box.modelUrl);

  return {
    ...box,
    has: (name: string) => existsSync(join(box.root, name)),
    /** Runs the client to its end, and gives what the model was told of each step. */
    async perform(steps: Step[] | Chooser, flags = [...client.bypass, ...client.trust]) {
      box.play(Array.isArray(steps) ? byResults(steps) : steps);
      const { stderr } = await box.exec([...client.program, ...client.headless, ...flags], env);
      const results = box.model.requests.findLast(({ tools }) => tools.length > 0)?.results;
      if (!results) throw new Error(`${client.title} never asked the model: ${stderr}`);
      return results;
    },
    async answer(decision: "approve" | "deny", text: string) {
      const { id } = await vi.waitUntil(async () => {
        const waiting: ApprovalRequest[] = JSON.parse((await box.vanta(["approvals", "--json"])).stdout);
        return waiting.find((request) => request.text === text);
      }, EVENTUALLY);
      expect((await box.vanta(["approvals", decision, String(id)])).code).toBe(0);
    },
    async log(): Promise<AuditEntry[]> {
      const { stdout } = await box.vanta(["audit", "--json"]);
      return stdout.split("\n").flatMap((line) => (line ? JSON.parse(line) : []));
    },
    /** Opens the client in a terminal. It ends with the island. */
    open(steps: Step[], flags: string[]) {
      box.play(byResults(steps));
      const tmux = (...args: string[]) =>
        execFileSync("tmux", ["-S", join(box.base, "tmux"), "-f", "/dev/null", ...args], {
          env: { ...box.env, ...env, TERM: "xterm-256color" },
          encoding: "utf8",
        });
      tmux("new-session", "-d", "-x", "160", "-y", "50", ...box.inside([...client.program, ...flags]));
      const screen = () => tmux("capture-pane", "-p");
      async function press(...keys: string[]) {
        for (const key of keys) {
          tmux("send-keys", key);
          await sleep(KEY_GAP_MS);
        }
      }
      return {
        press,
        screen,
        /** Answers a menu. A client ignores keys for a moment after it has drawn one, so they go until it has gone. */
        async choose(menu: RegExp, ...keys: string[]) {
          const isOpen = () => menu.test(screen()) && /[❯›] \d\. /.test(screen());
          await vi.waitFor(() => expect(isOpen(), screen()).toBe(true), EVENTUALLY);
          await sleep(KEY_GAP_MS);
          while (isOpen()) {
            await press(...keys);
            await vi.waitUntil(() => !isOpen(), SLOW_TO_DRAW).catch(() => {});
          }
        },
        async type(line: string) {
          await press(line);
          await vi.waitFor(() => expect(screen()).toContain(line), EVENTUALLY);
          await sleep(KEY_GAP_MS);
          await press("Enter");
        },
      };
    },
  };
}
