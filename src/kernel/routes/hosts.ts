import * as v from "valibot";
import { hostStatuses } from "../../hosts/setup/health.ts";
import type { HostStatus } from "../../hosts/status.ts";
import { editJsonc } from "../../platform/config.ts";
import type { Homes } from "../../platform/home.ts";
import type { Permissions } from "../permissions.ts";
import type { Projects } from "../projects.ts";
import type { ApiRequest, Route } from "../route.ts";

interface Parts extends Homes {
  projects: Pick<Projects, "all">;
  permissions: Pick<Permissions, "files" | "change">;
}

/** A project's settings can switch a hook off. Where no project is named, every known one is looked at. */
function statuses(request: ApiRequest<Parts>): HostStatus[] {
  const { kernel } = request;
  const roots = request.namesProject ? [request.checkout.root] : kernel.projects.all().map(({ root }) => root);
  return hostStatuses(kernel, roots);
}

function changeSettings(request: ApiRequest<Parts>): { answerPrompts: boolean } {
  const { permissions } = request.kernel;
  const { answerPrompts } = request.json(v.object({ answerPrompts: v.boolean() }));
  permissions.change(request.checkout, request.by, {
    event: `hosts: answerPrompts ${answerPrompts}`,
    save: permissions.files.settings.prepare((text) => editJsonc(text, ["hosts", "answerPrompts"], answerPrompts)),
  });
  return { answerPrompts };
}

export const hostRoutes: Route<Parts>[] = [
  { method: "GET", path: "/api/hosts", access: "operator", handle: statuses },
  { method: "POST", path: "/api/hosts/settings", access: "operator", handle: changeSettings },
];
