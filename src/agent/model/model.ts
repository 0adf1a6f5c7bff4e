import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { VantaError } from "../../platform/errors.ts";
import { builtFile } from "../../platform/installation.ts";
import type { Failure } from "./failure.ts";
import type { ModelSettings } from "./settings.ts";
import type { ModelRequest, Progress, Reply, streamReply } from "./stream.ts";

const ATTEMPTS = 6;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 120_000;
const TOO_LONG = /context (?:length|limit|window|size)|prompt is too long|too many tokens|maximum number of tokens/i;

export interface Exchange extends Progress {
  /** Called for each attempt. */
  request(): ModelRequest;
  /** The text so far is void, and the answer will start again. */
  onRetry?(notice: string): void;
  /** Makes the next request smaller; false when it cannot. */
  shrink?(): boolean;
}

/** A rate limit may speak of too many tokens as well. */
const isTooLong = ({ status, failure }: Failure): boolean =>
  status === 413 || (status !== 429 && TOO_LONG.test(failure));

const isPassing = ({ status, isFinal }: Failure): boolean =>
  !isFinal && (status === undefined || status === 408 || status === 429 || status >= 500);

function describe({ failure, status }: Failure, { baseUrl, key, proxy }: ModelSettings): string {
  // Some servers quote the key that they reject.
  const cause = key && key.length >= 8 ? failure.replaceAll(key, "[key]") : failure;
  const via = proxy ? ` (through the proxy ${new URL(proxy).host})` : "";
  return `${new URL(baseUrl).host}${via}${status ? ` answered ${status}` : ""}: ${cause.slice(0, 500)}`;
}

/** Gets one whole reply, through rate limits, outages and cut streams. */
export async function askModel(settings: ModelSettings, exchange: Exchange, signal: AbortSignal): Promise<Reply> {
  const library: { streamReply: typeof streamReply } = createRequire(import.meta.filename)(builtFile("model.cjs"));
  for (let attempt = 1; ; attempt++) {
    const outcome = await library.streamReply(settings, exchange.request(), exchange, signal);
    signal.throwIfAborted();
    if (!("failure" in outcome)) return outcome;
    if (isTooLong(outcome) && exchange.shrink?.()) continue;

    const cause = describe(outcome, settings);
    const wait = outcome.retryAfterMs ?? FIRST_WAIT_MS * 2 ** (attempt - 1) * (outcome.status === 429 ? 4 : 1);
    // Nothing listens at that address, which is more often a wrong setting than an outage.
    const attempts = /ECONNREFUSED|ENOTFOUND/.test(cause) ? 2 : ATTEMPTS;
    if (!isPassing(outcome) || attempt >= attempts || wait > LONGEST_WAIT_MS) {
      throw new VantaError("unavailable", `the model failed. ${cause}`);
    }
    exchange.onRetry?.(`${cause}; trying again in ${Math.ceil(wait / 1000)} s`);
    await sleep(wait, undefined, { signal });
  }
}
