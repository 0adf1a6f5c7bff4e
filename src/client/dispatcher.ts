// Node 20's own HTTP clients know no proxies. The library is large, so only the model's and the exporter's bundles import this.
import type { ConnectionOptions } from "node:tls";
import { Agent, type Dispatcher, ProxyAgent } from "undici";

/** `tls` is for the server, not the proxy. Plain HTTP is forwarded, as many proxies tunnel only to port 443. */
export const dispatcherVia = (
  proxy: string | undefined,
  tls?: Pick<ConnectionOptions, "ca" | "cert" | "key">,
): Dispatcher =>
  proxy ? new ProxyAgent({ uri: proxy, proxyTunnel: false, requestTls: tls }) : new Agent({ connect: tls });
