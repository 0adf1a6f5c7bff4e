// Where audit events are sent: OpenTelemetry's standard variables, as the operator saved them or gave them to `serve`.
import { readFileSync } from "node:fs";
import { validateHeaderName, validateHeaderValue } from "node:http";
import { isAbsolute } from "node:path";
import { unescape as decode } from "node:querystring";
import { messageOf, VantaError } from "../platform/errors.ts";
import { PROXY_VARIABLE, proxyFor } from "../platform/proxy.ts";

export type Variables = Record<string, string | undefined>;

export interface Destination {
  url: URL;
  proxy?: string;
  protocol: "http/json" | "http/protobuf";
  headers: Record<string, string>;
  gzip: boolean;
  timeoutMs: number;
  tls: { ca?: Buffer; cert?: Buffer; key?: Buffer };
  resource: Record<string, string>;
}

const NAMES =
  /^OTEL_(EXPORTER_OTLP_(?!TRACES_|METRICS_)\w+|RESOURCE_ATTRIBUTES|SERVICE_NAME|SDK_DISABLED|LOGS_EXPORTER)$/;

export const exportVariables = (env: Variables): Variables =>
  Object.fromEntries(Object.entries(env).filter(([name]) => NAMES.test(name) || PROXY_VARIABLE.test(name)));

/** Without a password or query, so that it can be shown and logged. */
export const addressOf = ({ url }: Destination): string => `${url.origin}${url.pathname}`;

/** Undefined when export is off. A message names the variable and never its value, which may be a secret. */
export function destinationOf(env: Variables): Destination | undefined {
  /** The variable for logs wins over the general one, and an empty one counts as unset. */
  function setting<T>(suffix: string, parse: (value: string, forLogs: boolean) => T): T | undefined {
    const forLogs = Boolean(env[`OTEL_EXPORTER_OTLP_LOGS_${suffix}`]?.trim());
    const name = `OTEL_EXPORTER_OTLP_${forLogs ? "LOGS_" : ""}${suffix}`;
    const value = env[name]?.trim();
    try {
      return value ? parse(value, forLogs) : undefined;
    } catch (error) {
      throw new VantaError("invalid", `${name}: ${messageOf(error)}`);
    }
  }

  if (env.OTEL_SDK_DISABLED?.toLowerCase() === "true" || env.OTEL_LOGS_EXPORTER === "none") return undefined;
  const url = setting("ENDPOINT", endpoint);
  if (!url) return undefined;
  return {
    url,
    proxy: proxyFor(url, env)?.href,
    protocol: setting("PROTOCOL", oneOf("http/json", "http/protobuf")) ?? "http/json",
    headers: setting("HEADERS", headers) ?? {},
    gzip: setting("COMPRESSION", oneOf("gzip", "none")) === "gzip",
    timeoutMs: setting("TIMEOUT", milliseconds) ?? 10_000,
    tls: { ca: setting("CERTIFICATE", pem), cert: setting("CLIENT_CERTIFICATE", pem), key: setting("CLIENT_KEY", pem) },
    resource: {
      ...Object.fromEntries(pairs(env.OTEL_RESOURCE_ATTRIBUTES ?? "").filter(([name]) => name !== "")),
      ...(env.OTEL_SERVICE_NAME && { "service.name": env.OTEL_SERVICE_NAME }),
    },
  };
}

function endpoint(value: string, forLogs: boolean): URL {
  if (!/^https?:\/\//i.test(value) || !URL.canParse(value)) throw new Error("must be an http:// or https:// address");
  const url = new URL(value);
  if (!forLogs) url.pathname = `${url.pathname.replace(/\/$/, "")}/v1/logs`;
  return url;
}

const oneOf =
  <const Choice extends string>(...choices: Choice[]) =>
  (value: string): Choice => {
    const choice = choices.find((each) => each === value.toLowerCase());
    if (choice === undefined) throw new Error(`must be ${choices.join(" or ")}`);
    return choice;
  };

/** A list such as `a=1,b=x%20y`. A part without `=` gets an empty name. */
const pairs = (list: string): [string, string][] =>
  list
    .split(",")
    .filter((part) => part.trim() !== "")
    .map((part) => {
      const sign = part.indexOf("=");
      return [decode(part.slice(0, Math.max(sign, 0)).trim()), decode(part.slice(sign + 1).trim())];
    });

function headers(list: string): Record<string, string> {
  const all = pairs(list);
  try {
    for (const [name, value] of all) {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    }
  } catch {
    throw new Error("must be a list of HTTP headers, as name=value,name=value");
  }
  return Object.fromEntries(all);
}

function milliseconds(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new Error("must be a number of milliseconds");
  // Zero means no limit, but a request that hangs for ever would end the export.
  return Number(value) || 600_000;
}

function pem(path: string): Buffer {
  if (!isAbsolute(path)) throw new Error("must be an absolute path");
  return readFileSync(path);
}
