import * as v from "valibot";
import { RULE_IDS, RULES, type RuleId } from "../../core/policy/index.ts";
import { VantaError } from "../../platform/errors.ts";
import type { PolicyFiles } from "../../settings/policy.ts";
import { loadPage, type Page } from "../cockpit/page.ts";
import { isAnotherUser, isPortShared } from "../cockpit/peer.ts";
import type { RuleWords } from "../cockpit/protocol.ts";
import { filesToTrust } from "../cockpit/shown-files.ts";
import { SignIn, type SignInParts } from "../cockpit/sign-in.ts";
import type { ApiRequest, Route } from "../route.ts";
import { newSecret } from "../tokens.ts";

let page: Page | undefined;
let signIn: SignIn | undefined;

function signInOf({ kernel }: ApiRequest<SignInParts>): SignIn {
  signIn ??= new SignIn(kernel);
  return signIn;
}

/** Answers every GET outside `/api/`. */
export async function servePage(call: ApiRequest<SignInParts>, path: string): Promise<void> {
  const code = /^\/sign-in\/(\w+)$/.exec(path)?.[1];
  const ticket = code && (await isOpenedByOperator(call)) && signInOf(call).follow(code);
  if (ticket) {
    // An earlier listener on this port may have left a service worker or a cached page in the browser. The first is
    // cleared before the ticket is seen, and the second cannot be at a path that is new.
    const location = `/signed-in/${newSecret().slice(0, 8)}#${ticket}`;
    call.response.writeHead(303, { location, "clear-site-data": '"storage"', "cache-control": "no-store" }).end();
  } else {
    page ??= loadPage();
    call.response.writeHead(200, page.headers).end(page.html);
  }
}

/**
 * A link is seen by such a service worker, and by anyone who reads the browser's command line. So it counts only when
 * it was opened from outside any page, which no script can feign, and not by another user's program.
 */
async function isOpenedByOperator({ request }: ApiRequest<SignInParts>): Promise<boolean> {
  const { "sec-fetch-site": site = "none", "sec-fetch-dest": destination = "document", ...others } = request.headers;
  const isAhead = "sec-purpose" in others || "service-worker-navigation-preload" in others;
  const isNavigation = request.method === "GET" && site === "none" && destination === "document" && !isAhead;
  return isNavigation && !(await isAnotherUser(request.socket));
}

/** Such a program would be sent the link or the token. No new one can appear for as long as the kernel listens. */
async function refuseSharedPort({ kernel: { port } }: ApiRequest<SignInParts>): Promise<void> {
  if (!(await isPortShared(port))) return;
  const remedy = `end it (ss -tnp sport = :${port} names it), or close the browser`;
  throw new VantaError("conflict", `another program still holds a connection on the kernel's port; ${remedy}`);
}

/** A step of the sign-in, which takes no token. */
const step = <Fields extends v.ObjectEntries>(
  name: string,
  fields: Fields,
  handle: (signIn: SignIn, body: v.InferOutput<v.ObjectSchema<Fields, undefined>>) => unknown,
): Route<SignInParts> => ({
  method: "POST",
  path: `/api/cockpit/${name}`,
  access: "open",
  limit: 1024,
  async handle(call) {
    const body = call.json(v.object(fields));
    if (await isAnotherUser(call.request.socket)) {
      throw new VantaError("forbidden", "only a browser of the user who runs the kernel can sign in");
    }
    await refuseSharedPort(call);
    return handle(signInOf(call), body);
  },
});

function wordsOf(id: RuleId): RuleWords {
  const { stage, summary, answeredBy, autoMode } = RULES[id];
  return { id, stage, summary, answeredBy, autoMode };
}

export const cockpitRoutes: Route<SignInParts & { permissions: { files: PolicyFiles } }>[] = [
  {
    method: "POST",
    path: "/api/cockpit/link",
    access: "operator",
    async handle(call) {
      await refuseSharedPort(call);
      return { url: signInOf(call).link(call.project.root) };
    },
  },
  { method: "POST", path: "/api/cockpit/pass", access: "operator", handle: (call) => signInOf(call).pass() },
  // The stream of a suspended kernel stays open, so the page asks whether anybody is there.
  { method: "GET", path: "/api/cockpit/ping", access: "operator", handle: () => ({}) },
  { method: "GET", path: "/api/cockpit/rules", access: "operator", handle: () => RULE_IDS.map(wordsOf) },
  {
    method: "GET",
    path: "/api/cockpit/files-to-trust",
    access: "operator",
    handle: ({ kernel, checkout, query }) => filesToTrust(kernel.permissions.files, checkout, query.get("digest")),
  },
  step("redeem", { ticket: v.string() }, (signIn, { ticket }) => signIn.redeem(ticket)),
  step("greet", { id: v.string(), nonce: v.string() }, (signIn, { id, nonce }) => signIn.greet(id, nonce)),
  step("resume", { id: v.string(), proof: v.string() }, (signIn, { id, proof }) => signIn.resume(id, proof)),
];
