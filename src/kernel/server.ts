import { createServer, type Server, type ServerResponse } from "node:http";
import { unescape as decode } from "node:querystring";
import { codeOf, FAULTS, messageOf, VantaError } from "../platform/errors.ts";
import { withoutSecrets } from "../secrets/redact.ts";
import { admit, refuseForeign } from "./access.ts";
import { ApiRequest, type ProjectLookup, type Route } from "./route.ts";
import { approvalRoutes } from "./routes/approvals.ts";
import { auditRoutes } from "./routes/audit.ts";
import { cockpitRoutes, servePage } from "./routes/cockpit.ts";
import { gateRoutes } from "./routes/gate.ts";
import { goalRoutes } from "./routes/goals.ts";
import { grantRoutes } from "./routes/grants.ts";
import { hostRoutes } from "./routes/hosts.ts";
import { kernelRoutes } from "./routes/kernel.ts";
import { loopRoutes } from "./routes/loops.ts";
import { notifyRoutes } from "./routes/notify.ts";
import { pauseRoutes } from "./routes/pauses.ts";
import { policyRoutes } from "./routes/policy.ts";
import { sandboxRoutes } from "./routes/sandbox.ts";
import { secretRoutes } from "./routes/secrets.ts";
import { sessionRoutes } from "./routes/sessions.ts";
import { undoRoutes } from "./routes/undo.ts";
import type { Tokens } from "./tokens.ts";

const ALL_ROUTES = [
  kernelRoutes,
  gateRoutes,
  hostRoutes,
  approvalRoutes,
  goalRoutes,
  loopRoutes,
  auditRoutes,
  policyRoutes,
  grantRoutes,
  pauseRoutes,
  sessionRoutes,
  notifyRoutes,
  undoRoutes,
  sandboxRoutes,
  secretRoutes,
  cockpitRoutes,
].flat();

/** Every part of the kernel that some route uses, and those that the server itself does. */
type Parts = (typeof ALL_ROUTES extends Route<infer Used>[] ? Used : never) &
  ProjectLookup &
  Parameters<typeof servePage>[0]["kernel"] & { port: number; tokens: Tokens };

export const ROUTES: { route: Route<Parts>; pattern: RegExp }[] = ALL_ROUTES.map((route: Route<Parts>) => ({
  route,
  pattern: new RegExp(`^${route.path.replace(/:\w+/g, "([^/]+)")}/?$`),
}));

/** A waiting request is held as it was made, and is masked on its way out. */
const SHOW_REQUESTS = new Set<unknown>(approvalRoutes);

const BODY_LIMIT = 2 ** 20;

export function createApi(kernel: Parts): Server {
  const options = { keepAliveTimeout: 65_000, headersTimeout: 20_000, requestTimeout: 60_000 };
  return createServer(options, (request, response) => {
    serve(new ApiRequest(kernel, request, response)).catch((error: unknown) => {
      // An error with a code is the system's: a full disk, a folder that cannot be written.
      const status = error instanceof VantaError ? FAULTS[error.fault] : codeOf(error) ? 503 : 500;
      if (status === 500) console.error(error);
      if (response.headersSent) response.destroy();
      else send(response, status, { error: messageOf(error) });
    });
  });
}

async function serve(call: ApiRequest<Parts>): Promise<void> {
  const { request, response } = call;
  const url = request.url ?? "/";
  const [path = ""] = url.split("?", 1);
  const isApi = path.startsWith("/api/");
  refuseForeign(request, call.kernel.port, isApi);
  if (!isApi && (request.method === "GET" || request.method === "HEAD")) return servePage(call, path);

  const { route, params } = match(request.method, path);
  call.caller = admit(call.kernel.tokens, request, route.access);
  call.params = params;
  if (path !== url) call.query = new URLSearchParams(url.slice(path.length));
  if (route.method === "POST") call.body = await readBody(call, route);
  if (call.caller) call.openProject(call.kernel, route.movesIn ?? false);
  const result = await route.handle(call);
  if (!response.headersSent) send(response, 200, result, SHOW_REQUESTS.has(route) ? withoutSecrets : undefined);
}

function match(method: string | undefined, path: string): { route: Route<Parts>; params: string[] } {
  for (const { route, pattern } of ROUTES) {
    const found = route.method === method && pattern.exec(path);
    if (found) return { route, params: found.slice(1).map((param) => decode(param)) };
  }
  const others = ROUTES.filter(({ pattern }) => pattern.test(path)).map(({ route }) => route.method);
  if (others.length > 0) throw new VantaError("wrong-method", `${path} takes ${others.join(" or ")}`);
  throw new VantaError("missing", `there is no route ${method} ${path}`);
}

/** What is over the limit is read and dropped, so that a client that is still sending gets the answer. */
function readBody({ request }: ApiRequest, { limit = BODY_LIMIT }: Route<Parts>): Promise<string> {
  return new Promise((resolve, reject) => {
    const tooLarge = (): void => reject(new VantaError("too-large", `the body is over the limit of ${limit} bytes`));
    if (Number(request.headers["content-length"]) > limit) return tooLarge();
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > limit) tooLarge();
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks).toString())).on("error", reject);
  });
}

function send(response: ServerResponse, status: number, value: unknown, replacer?: typeof withoutSecrets): void {
  const body = JSON.stringify(value ?? {}, replacer);
  response.writeHead(status, {
    "content-type": "application/json; charset=utf-8",
    "content-length": Buffer.byteLength(body),
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
  });
  response.end(body);
}
