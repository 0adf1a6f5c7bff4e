// Each view of the cockpit in Chromium, from the click until a frame is drawn in which nothing is still loading.
import { launchChromium, openCockpit } from "../../test/browser.ts";
import type { Timings } from "./timings.ts";
import type { Workplace } from "./workplace.ts";

const openView = (index: number): string => `new Promise((resolve) => {
  const start = performance.now();
  const link = document.querySelectorAll("nav a")[${index}];
  const isDrawn = () => link.ariaCurrent && !document.querySelector("main .skeleton");
  const look = () => isDrawn() ? setTimeout(() => resolve([link.pathname, performance.now() - start])) : requestAnimationFrame(look);
  link.click();
  requestAnimationFrame(look);
})`;

export async function useViews({ box }: Workplace, timings: Timings, rounds: number): Promise<void> {
  const browser = await launchChromium();
  try {
    const { page } = await openCockpit(browser, box);
    const count = await page.locator("nav a").count();
    // The first view is open already, so it comes last.
    for (let click = 1; click <= rounds * count; click++) {
      const [path, ms] = await page.evaluate<[string, number]>(openView(click % count));
      timings.note(`view ${path}`, ms);
      await page.waitForTimeout(300);
    }
  } finally {
    await browser.close();
  }
}
