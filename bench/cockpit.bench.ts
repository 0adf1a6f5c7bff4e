// The cockpit in Chromium: its weight, how soon a request is on screen, and a log of a million events.
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { launchChromium, openCockpit } from "../test/browser.ts";
import { type Served, serve } from "../test/kernel.ts";
import { scratch } from "../test/scratch.ts";
import { fillLog } from "./history.ts";
import { median, quantile, report, time } from "./measure.ts";

const box = scratch();

type Cockpit = Awaited<ReturnType<typeof openCockpit>>;

/** Milliseconds from the start of `cause` until a frame has been drawn in which `condition`, a script, holds. */
async function untilDrawn({ page }: Cockpit, condition: string, cause: () => Promise<unknown>): Promise<number> {
  await page.evaluate(`void (window.drawn = new Promise((resolve) => {
    const look = () => (${condition}) ? setTimeout(() => resolve(Date.now())) : requestAnimationFrame(look);
    requestAnimationFrame(look);
  }))`);
  const start = Date.now();
  await cause();
  return (await page.evaluate<number>("drawn")) - start;
}

async function arriving(kernel: Served, cockpit: Cockpit): Promise<void> {
  const delays: number[] = [];
  for (let count = 1; count <= 40; count++) {
    const ask = (): Promise<unknown> => kernel.agent.gate({ command: `git push origin branch-${count}` });
    delays.push(await untilDrawn(cockpit, `document.querySelectorAll("article").length === ${count}`, ask));
    await sleep(37);
  }
  report("from the gate call to the request on screen, median of 40", median(delays), "ms", { atMost: 100 });
  report("  95th percentile", quantile(delays, 0.95), "ms", { atMost: 100 });
}

async function sessions(cockpit: Cockpit): Promise<void> {
  const { page } = cockpit;
  const listed = `document.querySelectorAll(".session-row").length === 50`;
  const opening = await untilDrawn(cockpit, listed, () => page.keyboard.press("8"));
  report("Sessions, with 5,000 of them: on screen", opening, "ms", { atMost: 200 });
  const follow = (): Promise<void> => page.evaluate(`document.querySelectorAll(".session-row")[49].click()`);
  report("  one session's story", await untilDrawn(cockpit, `document.querySelector(".turn")`, follow), "ms", {
    atMost: 200,
  });
}

async function browsing(kernel: Served, cockpit: Cockpit): Promise<void> {
  const { page } = cockpit;

  /** The gate's answer times while some work goes on. */
  async function gateDuring(work: () => Promise<unknown>): Promise<number[]> {
    let done = false;
    const working = work().finally(() => (done = true));
    const waits: number[] = [];
    while (!done) {
      waits.push(await time(() => kernel.agent.gate({ command: "git status" })));
      await sleep(20);
    }
    await working;
    return waits;
  }

  const shows = (text: string): string => `document.querySelector("main").textContent.includes("${text}")`;
  const search = (words: string, condition: string): Promise<number> =>
    untilDrawn(cockpit, condition, () => page.getByRole("searchbox").fill(words));
  const rows = `document.querySelectorAll(".entry")`;

  const idle = await gateDuring(() => sleep(3000));
  await page.evaluate(`window.tasks = [0];
    new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration))).observe({ type: "longtask" })`);
  const busy = await gateDuring(async () => {
    const opened = performance.now();
    const open = (): Promise<void> => page.keyboard.press("2");
    report(
      "Activity on 1,000,000 events: the first 100 on screen",
      await untilDrawn(cockpit, `${rows}.length === 100`, open),
      "ms",
    );
    await page.locator(".bars").waitFor();
    report("  the chart, the first time", performance.now() - opened, "ms");
    await page.getByText("Chain intact").waitFor({ timeout: 120_000 });
    report("  the chain checked, the first time", performance.now() - opened, "ms");
    report(
      "  from typing a common word to 100 matches",
      await search(
        "pytest",
        `${rows}.length === 100 && ${shows("pytest")} && !${rows}[0].textContent.includes("git status")`,
      ),
      "ms",
    );
    report(
      "  to a match that only the oldest event has",
      await search("the-oldest-event", shows("echo the-oldest-event")),
      "ms",
    );
  });
  report("  the page's longest task (0: none over 50 ms)", await page.evaluate<number>("Math.max(...tasks)"), "ms");
  for (const [when, waits] of [
    ["with the cockpit idle", idle],
    ["during all that", busy],
  ] as const) {
    report(`the gate ${when}, median`, median(waits), "ms");
    report("  99th percentile", quantile(waits, 0.99), "ms");
  }
}

const browser = await launchChromium();
try {
  await fillLog(box, 1_000_000);
  const kernel = await serve(box);
  const html = await (await fetch(kernel.url)).arrayBuffer();
  report("the whole page, gzipped", gzipSync(html).length / 1000, "KB", { atMost: 60 });
  const cockpit = await openCockpit(browser, box);
  await arriving(kernel, cockpit);
  await sessions(cockpit);
  await browsing(kernel, cockpit);
} finally {
  await browser.close();
  await box.remove();
}
