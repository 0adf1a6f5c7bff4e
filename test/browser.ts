// The cockpit in a real browser, for its end-to-end tests and its benchmark.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, firefox } from "playwright-core";
import type { Scratch } from "./scratch.ts";

function pathOf(program: string) {
  const found = (process.env.PATH ?? "")
    .split(":")
    .map((folder) => join(folder, program))
    .find(existsSync);
  if (!found) throw new Error(`no ${program} on PATH; on Debian: apt-get install ${program}`);
  return found;
}

export const launchChromium = () =>
  chromium.launch({ executablePath: pathOf("chromium"), args: ["--disable-gpu", "--disable-quic"] });

/** The stock browser, over WebDriver BiDi. From 1.65, Playwright sends a command that Firefox ESR 153 does not know. */
export const launchFirefox = () => firefox.launch({ channel: "moz-firefox", executablePath: pathOf("firefox-esr") });

export async function signInLink(box: Scratch) {
  const { stdout, stderr } = await box.vanta(["cockpit", "--no-open"]);
  if (!stdout.startsWith("http://")) throw new Error(`vanta cockpit gave no link: ${stderr}`);
  return stdout.trim();
}

/** A signed-in page in a profile of its own. `faults` gathers its uncaught errors and all that its CSP refuses. */
export async function openCockpit(browser: Browser, box: Scratch, options: BrowserContextOptions = {}) {
  const context = await browser.newContext({ viewport: { width: 1360, height: 860 }, locale: "en-GB", ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  await page.goto(await signInLink(box));
  await page.getByText("Live", { exact: true }).waitFor();
  const go = (view: string) => page.getByRole("navigation").getByRole("link", { name: view }).click();
  return { context, page, faults, go };
}
