import { execFile } from "node:child_process";
import { visibleLine } from "../../platform/visible.ts";
import { redactedStart } from "../../secrets/redact.ts";

const MAX_SHOWN = 200;

/** Tells the desktop that a call waits for an answer. Without a desktop nothing happens, and the call waits all the same. */
export function notifyDesktop(title: string, action: string): void {
  const body = visibleLine(redactedStart(action, MAX_SHOWN));
  const [program = "", ...args] =
    process.platform === "darwin"
      ? ["osascript", ...["-e", APPLE_SCRIPT, "--", title, body]]
      : ["notify-send", "--app-name=Vanta", "--", title, asMarkup(body)];
  // The kernel takes nothing from the environment of whoever started it, so it assumes the usual session bus.
  const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=/run/user/${process.getuid?.()}/bus`, ...process.env };
  execFile(program, args, { env, timeout: 10_000 }, () => {});
}

const APPLE_SCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

/** `notify-send` expands backslashes in a body, and the desktop then reads it as markup. */
const asMarkup = (text: string): string =>
  text.replaceAll("\\", "\\\\").replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
