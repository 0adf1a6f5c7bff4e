import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { claude } from "../../../test/hosts.ts";
import { type Served, serve } from "../../../test/kernel.ts";
import { scratch } from "../../../test/scratch.ts";
import { answerIn, formatHead, type HookHead, PAYLOAD_LIMIT } from "./wire.ts";

const box = scratch();
let kernel: Served;
beforeAll(async () => {
  kernel = await serve(box);
});
afterAll(() => box.remove());

const open = () => connect(kernel.address.port, "127.0.0.1");
const payload = JSON.stringify(
  claude.payload("PreToolUse", { session: "s", cwd: box.root }, claude.shell("git push --force")),
);
const head = (changes: Partial<HookHead> = {}) =>
  formatHead({
    token: kernel.tokens.hook,
    host: "claude",
    event: "PreToolUse",
    bytes: Buffer.byteLength(payload),
    ...changes,
  });

function exchange(sent: string) {
  const socket = open();
  socket.write(sent);
  return text(socket);
}

test("only the right greeting gets the proof", async () => {
  const socket = open();
  socket.write(kernel.address.hello);
  expect(String(await once(socket, "data"))).toBe(kernel.address.proof);
  socket.destroy();
  expect(await exchange("0".repeat(64))).toMatch(/^HTTP\/1.1 400 .*\r\n\r\n$/s);
});

test("a hook's call is answered only with the hook's token, and within the limit", async () => {
  expect(answerIn(await exchange(head() + payload))).toMatch(/^2 .*\nVanta blocked this/);
  for (const wrong of [{ token: "0".repeat(64) }, { token: kernel.tokens.project }, { bytes: PAYLOAD_LIMIT + 1 }]) {
    expect(await exchange(head(wrong))).toBe("");
  }
  expect(await exchange("hook ")).toBe("");
  expect(answerIn(await exchange(head({ host: "other" }) + payload))).toBe('there is no host "other"');
});

test("a payload in parts is judged whole, and one that is cut off is not judged", async () => {
  const [whole, cut] = [open(), open()];
  for (const socket of [whole, cut]) {
    socket.write(head() + payload.slice(0, 20));
    await once(socket, "readable");
  }
  expect(answerIn(await text(cut.end()))).toBe("");
  whole.write(payload.slice(20));
  expect(answerIn(await text(whole))).toContain("Vanta blocked this");
});

test("a client that resets its connection at any stage harms nobody", async () => {
  for (const sent of [
    kernel.address.hello,
    head(),
    head() + payload,
    "GET /api/status HTTP/1.1\r\nHost: localhost\r\n\r\n",
  ]) {
    const socket = open();
    socket.write(sent);
    await once(socket, "data");
    socket.resetAndDestroy();
  }
  expect((await kernel.http("/api/status")).body.pid).toBe(kernel.address.pid);
});
