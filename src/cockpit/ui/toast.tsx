import type { VNode } from "preact";
import { Store, useStore } from "../store.ts";
import { Icon } from "./icon.tsx";
import { Text } from "./text.tsx";

const SHOWN_MS = { success: 3000, hint: 4000, failure: 10_000 };

type Tone = keyof typeof SHOWN_MS;

const latest = new Store<{ text: string; tone: Tone } | undefined>(undefined);

const LOOKS = { success: ["allow", "allow"], hint: ["plain", "keys"], failure: ["block", "ask"] } as const;

let showFailure: ((text: string) => void) | undefined;

/** Failures go there and make no toast, until the returned function is called. */
export function showFailuresWith(show: (text: string) => void): () => void {
  showFailure = show;
  return () => {
    if (showFailure === show) showFailure = undefined;
  };
}

export function toast(text: string, tone: Tone = "success"): void {
  if (tone === "failure" && showFailure) {
    showFailure(text);
    return;
  }
  const message = { text, tone };
  latest.value = message;
  setTimeout(() => {
    if (latest.value === message) latest.value = undefined;
  }, SHOWN_MS[tone]);
}

export function Toast(): VNode {
  const message = useStore(latest);
  return (
    <div class="toast" role="status">
      {message && (
        <p class={LOOKS[message.tone][0]}>
          <Icon name={LOOKS[message.tone][1]} />
          <Text>{message.text}</Text>
        </p>
      )}
    </div>
  );
}
