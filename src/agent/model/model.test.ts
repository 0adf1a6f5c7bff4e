// The providers' errors in the shapes that they really have.
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { PROXY_SIGN_IN, startProxy } from "../../../test/proxy.ts";
import { askModel } from "./model.ts";
import { modelSettings } from "./settings.ts";

const stream = (...events) => [200, events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("")];
const saying = (content, finish_reason = "stop") => stream({ choices: [{ delta: { content }, finish_reason }] });
const refusing = (status, body) => [status, JSON.stringify(body)];

async function provider(...answers) {
  const server = createServer((request, response) => {
    const [status, body] = answers[Math.min(seen.requests++, answers.length - 1)];
    request.resume();
    response.writeHead(status, { "content-type": status === 200 ? "text/event-stream" : "application/json" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  const seen = { port, requests: 0, shrunk: 0, notices: [], ask };
  function ask(env = {}) {
    const exchange = {
      request: () => ({ system: "s", messages: [{ role: "user", content: "go" }], tools: [] }),
      onRetry: (notice) => seen.notices.push(notice),
      shrink: () => ++seen.shrunk < 2,
    };
    const settings = modelSettings({ VANTA_BASE_URL: `http://127.0.0.1:${port}`, VANTA_MODEL: "m", ...env });
    return askModel(settings, exchange, new AbortController().signal);
  }
  return seen;
}

const noCredit = {
  error: { message: "You exceeded your current quota", type: "insufficient_quota", code: "insufficient_quota" },
};

test.each([
  ["answered 400: API key not valid", refusing(400, [{ error: { code: 400, message: "API key not valid" } }])],
  ["answered 404: no such model", refusing(404, { error: "no such model" })],
  ["answered 429: You exceeded your current quota", refusing(429, noCredit)],
  ["You exceeded your current quota", stream(noCredit)],
  ["content filter", saying("Well, ", "content_filter")],
  ["content filter", saying("", "content_filter: PROHIBITED_CONTENT")],
])("fails at once with: %s", async (message, answer) => {
  const model = await provider(answer);
  await expect(model.ask()).rejects.toThrow(message);
  expect(model.requests).toBe(1);
});

test("Gemini's rate limit is waited out for as long as its body says", async () => {
  const error = { code: 429, message: "Slow down", status: "RESOURCE_EXHAUSTED", details: [{}, { retryDelay: "0s" }] };
  const model = await provider(refusing(429, [{ error }]), saying("hello"));
  expect((await model.ask({ VANTA_PROVIDER: "gemini" })).text).toBe("hello");
  expect(model.notices).toEqual([expect.stringContaining("Slow down; trying again in 0 s")]);
});

test.each([
  ["anthropic", "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000", (body) => body],
  ["gemini", "The input token count (1200000) exceeds the maximum number of tokens allowed", (body) => [body]],
])("a history that is too long for %s is made shorter", async (name, message, wrap) => {
  const model = await provider(
    refusing(400, wrap({ type: "error", error: { type: "invalid_request_error", message } })),
  );
  await expect(model.ask({ VANTA_PROVIDER: name })).rejects.toThrow(message);
  expect(model.requests).toBe(2);
});

test("a request goes through HTTP_PROXY, unless NO_PROXY names its host", async () => {
  const model = await provider(saying("hello"));
  const proxy = await startProxy(model.port);
  for (const NO_PROXY of ["", "127.0.0.1"]) {
    expect((await model.ask({ HTTP_PROXY: proxy.url, NO_PROXY })).text).toBe("hello");
  }
  const url = `http://127.0.0.1:${model.port}/v1/chat/completions`;
  expect(proxy.seen).toEqual([{ method: "POST", url, signIn: PROXY_SIGN_IN }]);
});
