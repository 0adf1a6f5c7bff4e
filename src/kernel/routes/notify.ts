import { changed, changeSchema, type NotifyView } from "../../notify/settings.ts";
import type { Notifier } from "../notifier.ts";
import type { ApiRequest, Route } from "../route.ts";

interface Parts {
  notifier: Notifier;
}

function change(request: ApiRequest<Parts>): NotifyView {
  const { notifier } = request.kernel;
  const wanted = request.json(changeSchema);
  const event = wanted.off ? "notifications: off" : `notifications: set ${Object.keys(wanted).join(", ")}`;
  request.project.log({ kind: "policy", event, by: request.by });
  notifier.change(changed(notifier.file.read().value, wanted));
  return notifier.view();
}

export const notifyRoutes: Route<Parts>[] = [
  { method: "GET", path: "/api/notify", access: "operator", handle: ({ kernel }) => kernel.notifier.view() },
  { method: "POST", path: "/api/notify", access: "operator", handle: change },
  {
    method: "POST",
    path: "/api/notify/test",
    access: "operator",
    handle: async ({ kernel }) => ({ failures: await kernel.notifier.test() }),
  },
];
