// Calls the person back to the tab: a count in its title, and notifications if they asked for them.
import { visibleLine } from "../platform/visible.ts";
import { projectName } from "./format.ts";
import { connection, projects } from "./kernel/connection.ts";
import { summaryOf } from "./kernel/policy-rules.ts";
import { isWaiting, newlyQueued, type Queued, queue } from "./kernel/queue.ts";
import { navigate } from "./navigation.ts";
import { lastingStorage, remembered } from "./store.ts";
import { toast } from "./ui/toast.tsx";

export const notifications = remembered(lastingStorage, "notifications", "off");

const mayNotify = (): boolean => "Notification" in window && Notification.permission === "granted";

export async function toggleNotifications(): Promise<void> {
  const wanted = notifications.value === "off";
  if (wanted && "Notification" in window) await Notification.requestPermission();
  if (wanted && !mayNotify()) toast("This browser does not allow notifications from the cockpit.", "failure");
  notifications.value = wanted && mayNotify() ? "on" : "off";
}

function showCount(): void {
  const count = queue.value.filter(isWaiting).length;
  const state = connection.value;
  if (state === "down" || state === "stalled" || state === "stranger") document.title = "Offline · Vanta";
  else document.title = state === "live" && count > 0 ? `(${count}) Vanta` : "Vanta";
}

export function drawAttention(): void {
  if (notifications.value === "on" && !mayNotify()) notifications.value = "off";
  const shown = new Map<string, Notification>();
  connection.subscribe(showCount);
  queue.subscribe((requests) => {
    showCount();
    const waiting = new Set(requests.filter(isWaiting).map((request) => request.key));
    for (const [key, notification] of shown) if (!waiting.has(key) && shown.delete(key)) notification.close();
  });
  newlyQueued.subscribe((requests) => {
    if (notifications.value === "off" || document.hasFocus()) return;
    for (const request of requests) shown.set(request.key, notify(request));
  });
}

function notify({ agent, project, verdict, key }: Queued): Notification {
  // The command stays off the lock screen: it may hold a secret.
  const cause = summaryOf(verdict.findings[0]?.rule);
  const title = `${visibleLine(agent ?? "An agent")} is waiting in ${projectName(project, projects.value)}`;
  const notification = new Notification(title, {
    body: cause ?? "It needs your approval.",
    tag: key,
  });
  notification.onclick = () => {
    window.focus();
    navigate("/");
  };
  return notification;
}
