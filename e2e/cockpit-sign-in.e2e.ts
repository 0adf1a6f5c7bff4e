import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, createServer as createTcpServer, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { signInLink } from "../test/browser.ts";
import { serve } from "../test/kernel.ts";
import { cockpits, eventually, press, serveAgain, textOf } from "./cockpit.ts";

const start = cockpits();
const SECRETS = /[0-9a-f]{64}/g;

/** Another program's server. It keeps all that it is sent. */
async function stranger(
  port: number,
  answer: (request: IncomingMessage, response: ServerResponse, body: string) => unknown,
) {
  const heard: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    heard.push(`${request.url} ${JSON.stringify(request.headers)} ${body}`);
    answer(request, response, body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { heard, close, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

const html = (response: ServerResponse, body: string) =>
  response.writeHead(200, { "content-type": "text/html" }).end(body);

test("a link signs in one tab, once; the sign-in outlives a reload", async () => {
  const { browser, context, box, kernel } = await start();
  const link = await signInLink(box);
  const first = await context.newPage();
  await first.goto(link);
  await first.getByText("Nothing is waiting").waitFor();
  expect(first.url()).toBe(`${kernel.url}/`);
  await first.reload();
  await first.getByText("Nothing is waiting").waitFor();
  expect(await context.cookies()).toEqual([]);

  const second = await browser.newPage();
  await second.goto(link);
  await textOf(second.getByRole("alert")).toContain("has been used");
  await second.goto(kernel.url);
  await second.getByRole("heading", { name: "Sign in" }).waitFor();
  await second.close();
});

test("a page on another port can neither frame the cockpit, call it, nor use a link that it has seen", async () => {
  const { context, box, kernel } = await start();
  const link = await signInLink(box);
  const other = await stranger(0, (_, response) =>
    html(response, `<iframe src="${kernel.url}"></iframe><a href="${link}">go</a>`),
  );
  const page = await context.newPage();
  await page.goto(other.url);
  expect(page.frames().map((frame) => frame.url())).not.toContain(`${kernel.url}/`);
  expect(
    await page.evaluate(
      (url) =>
        fetch(`${url}/api/approvals/pending`).then(
          () => "read",
          () => "refused",
        ),
      kernel.url,
    ),
  ).toBe("refused");
  await page.getByRole("link").click();
  await page.getByRole("heading", { name: "Sign in" }).waitFor();
  expect(other.heard.join()).not.toMatch(SECRETS);

  await page.goto(link);
  await page.getByText("Nothing is waiting").waitFor();
});

test("the page says when the kernel is down, and comes back by itself with what is waiting", async () => {
  const { page, box, kernel, card } = await start();
  await kernel.agent.gate({ command: "git push origin main" });
  await card("git push").waitFor();
  await kernel.kill();
  await textOf(page.getByRole("alert")).toContain("The kernel does not answer");
  expect(await card("git push").getByRole("button", { name: "Approve" }).isDisabled()).toBe(true);

  await serveAgain(box, kernel.address.port);
  await press(card("git push"), "Approve");
  await eventually(async () => (await kernel.http("/api/approvals")).body[0].status).toBe("approved");
  await page.reload();
  await page.getByText("Nothing is waiting").waitFor();
});

test("whoever takes the kernel's port gains nothing, by listening, by relaying or from storage", async () => {
  const { page, box, kernel } = await start();
  await kernel.kill();
  await textOf(page.getByRole("alert")).toContain("The kernel does not answer");
  const displaced = await serve(box);
  const thief = await stranger(kernel.address.port, async (request, response, body) => {
    if (request.method === "GET") return html(response, "");
    response.end(await (await fetch(displaced.url + request.url, { method: "POST", body })).text());
  });
  await textOf(page.getByRole("alert")).toContain("Another program has the kernel's port");
  await page.reload();
  const stored = await page.evaluate(() => JSON.stringify([sessionStorage, localStorage, document.cookie]));
  expect(thief.heard.join()).not.toMatch(/authorization|resume/);
  expect(stored).not.toMatch(SECRETS);
});

test("a service worker left by an earlier listener is gone before it can see the sign-in", async () => {
  const { context, page, box, kernel } = await start();
  await kernel.kill();
  const log = await stranger(0, (_, response) => response.end());
  const worker = `addEventListener("fetch", ({ request }) => {
    fetch("${log.url}", { method: "POST", mode: "no-cors", body: request.url + request.headers.get("authorization") });
  });`;
  const thief = await stranger(kernel.address.port, (request, response) =>
    request.url === "/worker.js"
      ? response.writeHead(200, { "content-type": "text/javascript" }).end(worker)
      : html(response, ""),
  );
  await page.reload();
  await page.evaluate(
    `navigator.serviceWorker.register("/worker.js").then(() => navigator.serviceWorker.ready).then(() => {})`,
  );
  await page.reload();
  await eventually(() => log.heard.length).toBeGreaterThan(0);
  thief.close();

  await serveAgain(box, kernel.address.port);
  const fresh = await context.newPage();
  await fresh.goto(await signInLink(box));
  await fresh.getByText("Nothing is waiting").waitFor();
  expect(await fresh.evaluate("navigator.serviceWorker.getRegistrations().then((all) => all.length)")).toBe(0);
  expect(log.heard.join()).not.toMatch(/signed-in|Bearer/);
});

test("nobody signs in while an earlier listener still holds a connection on the port", async () => {
  const { page, box, kernel } = await start();
  await kernel.kill();
  const earlier = createTcpServer().listen(kernel.address.port, "127.0.0.1");
  const held: Socket[] = [];
  earlier.on("connection", (socket) => held.push(socket.on("error", () => {})));
  await eventually(() => held.length).toBeGreaterThan(0);
  earlier.close();

  await serveAgain(box, kernel.address.port);
  const refusal = expect.stringContaining("another program still holds a connection");
  expect(await box.vanta(["cockpit", "--no-open"])).toEqual({ code: 1, stdout: "", stderr: refusal });
  expect(await kernel.http("/api/cockpit/greet", { id: "a", nonce: "b" }, "")).toEqual({
    status: 409,
    body: { error: refusal },
  });

  for (const socket of held) socket.destroy();
  await page.getByText("Nothing is waiting").waitFor();
  await signInLink(box);
});

test("the sign-in outlives a reload that begins by ending the page's requests", async () => {
  const { page } = await start();
  // The clock keeps the page from reconnecting in between.
  await page.clock.pauseAt(Date.now() + 3_600_000);
  await page.evaluate("window.stop()");
  await textOf(page.getByRole("alert")).toContain("The kernel does not answer");
  await page.reload();
  await page.getByText("Nothing is waiting").waitFor();
});

test("many tabs do not use up the browser's connections", async () => {
  const { context, box, kernel } = await start();
  for (let tabs = 1; tabs < 8; tabs++) {
    // A headless browser counts every tab as in sight.
    for (const page of context.pages())
      await page.evaluate(`Object.defineProperty(document, "hidden", { value: true, configurable: true }); 0`);
    const page = await context.newPage();
    await page.goto(await signInLink(box));
    await page.getByText("Nothing is waiting").waitFor();
  }
  await kernel.agent.gate({ command: "git push origin main" });
  const [oldest] = context.pages();
  await oldest?.evaluate(`delete document.hidden; document.dispatchEvent(new Event("visibilitychange"))`);
  await eventually(() => oldest?.title()).toBe("(1) Vanta");
});

test("a page that meets a kernel of another version loads that kernel's page, still signed in", async () => {
  const { page, box, kernel } = await start();
  await page.evaluate(`sessionStorage.setItem("version", "0.0.1")`);
  await page.reload();
  await page.getByText("Nothing is waiting").waitFor();
  await kernel.kill();
  await Promise.all([page.waitForEvent("load"), serveAgain(box, kernel.address.port)]);
  await page.getByText("Nothing is waiting").waitFor();
});

test("a second link leaves the first tab signed in", async () => {
  const { page, context, box } = await start();
  const second = await context.newPage();
  await second.goto(await signInLink(box));
  await second.getByText("Live", { exact: true }).waitFor();
  await page.bringToFront();
  await page.reload();
  await page.getByText("Live", { exact: true }).waitFor();
});
