// Tools of MCP servers.
import { fetchUrl } from "../../tools/known.ts";
import { show, unknown } from "../../value.ts";
import type { Call } from "../call.ts";

/** Without an address, as when it goes back or to another tab, the browser's page is no longer known. */
export function openPage(call: Call): void {
  const url = call.text("--url");
  if (url === undefined) call.connect(unknown());
  else fetchUrl(call, url, "GET");
}

/** Opens, edits or comments on an issue or a pull request. */
export function forgePost(call: Call): void {
  const repository = `${call.text("--owner")}/${call.text("--repo")}`;
  const number = call.text("--issue_number", "--pullNumber", "--pull_number");
  const thread = number === undefined ? undefined : `#${number}`;
  call.act("change forge", `calls ${call.title}, which posts on ${show(repository + (thread ?? ""))}`, {
    post: { repository, thread },
  });
  call.sendsTo("the forge");
}
