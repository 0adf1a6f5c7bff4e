import { expect, test } from "vitest";
import { proxyFor } from "./proxy.ts";

const both = { HTTP_PROXY: "http://plain:1", HTTPS_PROXY: "secure:2" };

test.each([
  ["http://api.example.com", both, "plain"],
  ["https://api.example.com", both, "secure"],
  ["https://api.example.com", { ...both, https_proxy: "http://lower:3" }, "lower"],
  ["https://api.example.com", { HTTP_PROXY: "http://plain:1", HTTPS_PROXY: "" }, undefined],
  ["https://api.example.com", { ...both, NO_PROXY: "other.org, Example.com" }, undefined],
  ["https://api.example.com", { ...both, no_proxy: ".example.com:443" }, undefined],
  ["https://api.example.com", { ...both, NO_PROXY: "example.com:8443,,ample.com" }, "secure"],
  ["https://api.example.com", { ...both, NO_PROXY: "*" }, undefined],
  ["http://10.1.2.3:4318", { ...both, NO_PROXY: "10.0.0.0/8" }, undefined],
  ["http://11.1.2.3:4318", { ...both, NO_PROXY: "10.0.0.0/8,11.0.0.0/99" }, "plain"],
  ["http://[fd00::2]:4318", { ...both, NO_PROXY: "[fd00::2]:4318" }, undefined],
  ["http://127.0.0.1:11434", both, undefined],
  ["http://localhost:11434", { HTTP_PROXY: "socks5://elsewhere" }, undefined],
  ["http://127.0.0.1:11434", { HTTP_PROXY: "localhost:8080" }, "localhost"],
])("%s with %j goes through %s", (url, env, host) => {
  expect(proxyFor(new URL(url), env)?.hostname).toBe(host);
});

test("a proxy that cannot be used is an error, not a direct connection", () => {
  expect(() => proxyFor(new URL("https://example.com"), { HTTPS_PROXY: "socks5://me:secret@host" })).toThrow(
    /^HTTPS_PROXY must be an http:\/\/ or https:\/\/ address$/,
  );
});
