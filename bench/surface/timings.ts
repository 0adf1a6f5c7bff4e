import type { Client } from "../../src/client/client.ts";
import { ROUTES } from "../../src/kernel/server.ts";

// biome-ignore lint/suspicious/noExplicitAny: a hundred routes, of whose answers only an id is wanted here and there
type Answer = any;

export class Timings {
  readonly samples = new Map<string, number[]>();

  async of<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const start = performance.now();
    const result = await work();
    this.note(name, performance.now() - start);
    return result;
  }

  note(name: string, ms: number): void {
    this.samples.set(name, [...(this.samples.get(name) ?? []), ms]);
  }

  /** `request` is a method, a path, and what sets this use of the route apart. A failure throws. */
  route(client: Client, request: string, body?: unknown): Promise<Answer> {
    const [method, url = "", ...remark] = request.split(" ");
    const path = url.replace(/\?.*/, "");
    const found = ROUTES.find(({ route, pattern }) => route.method === method && pattern.test(path));
    const read = (): Promise<unknown> => (remark.at(-1) === "everywhere" ? client.getAll(url) : client.get(url));
    const name = [method, found?.route.path, ...remark].join(" ");
    return this.of(name, method === "GET" ? read : () => client.post(url, body));
  }
}
