// Every verb, route and view of the cockpit, in a new project and after long use. It fails if one of them is not timed.
import { VERB_NAMES } from "../src/cli/verb-list.ts";
import { ROUTES } from "../src/kernel/server.ts";
import { median } from "./measure.ts";
import { useRoutes } from "./surface/routes.ts";
import { Timings } from "./surface/timings.ts";
import { useVerbs } from "./surface/verbs.ts";
import { useViews } from "./surface/views.ts";
import { LONG_USED, NEW, type Size, workplace } from "./surface/workplace.ts";

const ROUNDS = 5;

async function measure(size: Size): Promise<Timings> {
  const timings = new Timings();
  const place = await workplace(size);
  try {
    await useViews(place, timings, ROUNDS);
    for (let round = 0; round < ROUNDS; round++) await useRoutes(place, timings, round);
    for (let round = 0; round < ROUNDS; round++) await useVerbs(place, timings, round);
    await timings.of("vanta replay, with the whole log", () => place.box.vanta(["replay"]));
    // These take the history away, so they come last and once.
    await timings.route(place.operator, "POST /api/log/prune", { before: Math.floor(Date.now() / 1000) });
    await timings.route(place.operator, "POST /api/log/restart");
    await timings.route(place.operator, "POST /api/policy/profile/reset", {});
  } finally {
    await place.box.remove();
  }
  return timings;
}

const [small, large] = [await measure(NEW), await measure(LONG_USED)];
const cell = (ms = Number.NaN): string => ms.toFixed(1).padStart(10);
console.log(`${"ms".padEnd(56)}       new long used  (its first)`);
for (const [name, samples] of [...large.samples].sort(([a], [b]) => a.localeCompare(b))) {
  console.log(
    `${name.padEnd(56)}${cell(median(small.samples.get(name) ?? []))}${cell(median(samples))}${cell(samples[0])}`,
  );
}

const timed = [...large.samples.keys()];
const missing = [
  ...VERB_NAMES.map((verb) => `vanta ${verb}`),
  ...ROUTES.map(({ route }) => `${route.method} ${route.path}`),
].filter((name) => !timed.some((each) => each === name || each.startsWith(`${name} `)));
if (missing.length > 0) throw new Error(`not timed: ${missing.join(", ")}`);
