// Gives each test of the cockpit its own home, kernel and signed-in page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Browser, BrowserContextOptions, Locator } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium, launchFirefox, openCockpit } from "../test/browser.ts";
import { serve } from "../test/kernel.ts";
import { cli, type Scratch, scratch } from "../test/scratch.ts";

export const isFirefox = process.env.BROWSER_UNDER_TEST === "firefox";

const PATIENCE = { timeout: 30_000 };

export const eventually = <T>(read: () => T) => expect.poll(read, PATIENCE);

export const textOf = (locator: Locator) => eventually(async () => (await locator.allInnerTexts()).join("\n"));

export function cockpits() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await (isFirefox ? launchFirefox() : launchChromium());
  });
  afterAll(() => browser.close());

  return async function start(files?: Record<string, string>, options?: BrowserContextOptions) {
    const box = scratch(files);
    onTestFinished(() => box.remove());
    const kernel = await serve(box);
    const cockpit = await openCockpit(browser, box, options);
    onTestFinished(async () => {
      await cockpit.context.close();
      expect(cockpit.faults).toEqual([]);
    });
    const { page } = cockpit;
    const card = (text: string) => page.getByRole("article").filter({ hasText: text });

    /** Puts a command before the gate, which never runs it. `answer` settles when the gate stops waiting. */
    async function ask(command: string, agent = "claude", client = kernel.agent) {
      // A test may end with the request still waiting, and its caller would then start another kernel.
      const over = new AbortController();
      onTestFinished(() => over.abort());
      const answer = client.gate({ command }, { agent, wait: true }, over.signal);
      answer.catch(() => {});
      await card(command).waitFor();
      return { answer, card: card(command) };
    }
    return { ...cockpit, browser, box, kernel, card, ask };
  };
}

export async function serveAgain(box: Scratch, port: number) {
  const child = spawn(process.execPath, [cli, "serve", String(port)], { cwd: box.root, env: box.env });
  await once(child.stdout, "data");
}

export const press = (within: Pick<Locator, "getByRole">, name: string) =>
  within.getByRole("button", { name, exact: true }).click();

export const loopFiles = (goal: string, escalation: string) => ({
  ".vanta/loops/tidy.json": JSON.stringify({ goal, status: "paused" }),
  ".vanta/loops/tidy.state.json": JSON.stringify({
    iterations: 3,
    escalations: [{ id: "esc-1", reason: escalation, status: "open" }],
  }),
});
