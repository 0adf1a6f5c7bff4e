// Formatting disks, and opening things on the desktop.

import { show } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";
import { state } from "../statement.ts";
import { isUrl } from "./places.ts";

/** An image file in the project is only a file. */
export function formatDisk(call: Call): void {
  const target = call.operands.at(-1);
  if (target && call.entry(target) === "file" && !call.words.some((word) => word.startsWith("/dev/")))
    call.write(target);
  else if (target) state(call, "destroy disk");
}

export function open(call: Call): void {
  if (call.has("-a")) call.act("change system", `starts ${show(call.value("-a") ?? "an application")}`);
  for (const target of call.operands) {
    if (isUrl(target.text) && !target.text.startsWith("file:")) call.connect(target);
    else if (/\.(app|command|sh|pkg|dmg|desktop|terminal)\/?$/.test(target.text)) state(call, "change system");
    else guess(call, target, "read");
  }
}
