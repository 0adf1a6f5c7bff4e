// How a view reads from the kernel and acts on it.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { messageOf } from "../../platform/errors.ts";
import { useStore } from "../store.ts";
import { toast } from "../ui/toast.tsx";
import { get, post } from "./api.ts";
import { connection } from "./connection.ts";

/** Files and other programs change what a view shows without an event on the stream. */
const REFRESH_MS = 2000;

export interface Loaded<T> {
  /** Absent until the first answer for this path. */
  data?: T;
  error?: string;
  reload(): void;
}

export const useIsLive = (): boolean => useStore(connection) === "live";

/** The answer to a GET, kept fresh while the page is in sight. Without a path, nothing is asked. */
export function useKernel<T>(path: string | undefined, refreshMs = REFRESH_MS): Loaded<T> {
  const isLive = useIsLive();
  const [answer, setAnswer] = useState<{ path: string; data?: T; error?: string }>();
  const [round, setRound] = useState(0);
  useLayoutEffect(() => {
    if (!isLive || path === undefined) return;
    const stop = new AbortController();
    let timer: number | undefined;
    const load = async (): Promise<void> => {
      const result = await get<T>(path, stop.signal).then(
        (data) => ({ data }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      if (stop.signal.aborted) return;
      setAnswer({ path, ...result });
      if (refreshMs < Infinity) timer = window.setTimeout(refresh, refreshMs);
    };
    const refresh = (): void => {
      if (document.hidden) document.addEventListener("visibilitychange", load, { once: true, signal: stop.signal });
      else void load();
    };
    void load();
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [path, isLive, round, refreshMs]);
  return { ...(answer?.path === path && answer), reload: () => setRound((before) => before + 1) };
}

const underWay = new Set<string>();

/** Posts a change, unless the same one is under way. When it fails the person is told, and there is no result. */
export async function act<T = object>(path: string, body?: unknown): Promise<T | undefined> {
  const key = JSON.stringify([path, body]);
  if (underWay.has(key)) return undefined;
  underWay.add(key);
  try {
    return await post<T>(path, body);
  } catch (error) {
    // The kernel starts with the field's place in the body, as in "rules.0.host: ", which the person never saw.
    toast(messageOf(error).replace(/^\w+(?:\.\w+)+: /, ""), "failure");
    return undefined;
  } finally {
    underWay.delete(key);
  }
}

export function useNow(everyMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
