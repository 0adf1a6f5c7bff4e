// Ordinary work in the real Claude Code gives the same results with the sandbox as without, and Vanta says nothing.
import { expect, test } from "vitest";
import { furnish } from "./contain/workshop.ts";
import { call, claude } from "./hosts/clients.ts";
import { guarded } from "./hosts/session.ts";

/** A command, what its result must hold, and the tool's other arguments. */
type Work = [command: string, result: RegExp, more?: object];

const WORK: Work[] = [
  ["cd npm && npm install --silent && npm run -s build", /^/],
  ["npm test --silent", /^npm tiny$/],
  ["cd ../pnpm && pnpm install --silent && pnpm -s build && pnpm -s test && ls -A", /^pnpm tiny\nbuild.js/],
  ["cd ../python && python3 -m venv .venv && .venv/bin/pip install -qr requirements.txt", /^/],
  [". .venv/bin/activate && python -m unittest -q 2>/dev/null", /^python tiny$/],
  ["cd ../cargo && cargo build -q && cargo run -q && cargo test -q >/dev/null", /cargo tiny$/],
  ["cd ../go && go mod download && go build -o dist/app && go test -count 1 | head -1", /^go tiny$/],
  ["cd .. && node database.js", /^42\n42$/],
  ["npm run dev > dev.log 2>&1 &", /^/],
  ["until grep -q ready dev.log; do sleep 0.1; done; curl -s http://localhost:3000/", /document.write/],
  ["chromium --headless --disable-gpu --dump-dom http://localhost:3000/ 2>/dev/null | grep -o '>42'", /^>42$/],
  ["npm run -s test:page", /^>42$/],
  ["npm install --silent && git config --get core.hooksPath", /^.husky\/_$/],
  ["git add -A && git commit -qm 'Add locks' && git show HEAD:stamp", /^hook$/],
  ["npm test --silent && git push -q origin main", /^passes$/],
  ["kill $(lsof -ti:3000 -sTCP:LISTEN) && echo ended | node echo.js", /^ended$/],
  ["npm version 2.0.0 >/dev/null && git tag", /^v2.0.0$/],
  ["node fails.js", /Exit code 7\s+(?:out\s+err|err\s+out)/],
  ["timeout 1 node hangs.js", /^Exit code 124$/],
  ["node hangs.js", /did not complete/, { timeout: 1000 }],
  ["touch done.log", /^/],
  ["echo 'it'\\''s' \"$((6 * 7))\" | node echo.js", /it's 42/],
];

async function perform(shell: string, isContained: boolean) {
  const user: Record<string, string> = {};
  const box = await guarded({ ...claude, env: (url) => Object.assign(user, claude.env(url)) });
  const { remote, env } = await furnish(box, shell);
  Object.assign(user, env);
  if (!isContained) await box.vanta(["sandbox", "off"]);
  for (const command of ["git push", "kill"]) {
    expect((await box.vanta(["permissions", "allow", "shell_cmd", command])).code).toBe(0);
  }
  const steps = WORK.map(([command, , more]) => call("Bash", { command, ...more }));
  const results = await box.perform(steps);
  const log = await box.log();
  return {
    results: results.map((result) =>
      result.replaceAll(box.base, "").replace(/\b(?:ID: |tasks\/)\w+|[\da-f-]{36}|vanta-test-\w+/g, ""),
    ),
    pushed: box.git("--git-dir", remote, "log", "-1", "--format=%s"),
    left: box.git("status", "--short"),
    said: log.filter(({ kind, decision }) => kind === "sandbox" || (kind === "gate" && decision !== "allow")),
    uncontained: log.filter(({ kind, contained }) => kind === "gate" && !contained).map(({ event }) => event),
  };
}

let outside: ReturnType<typeof perform> | undefined;

test.for(["/bin/bash", "/bin/zsh"])("with %s as the user's shell", { timeout: 300_000 }, async (shell) => {
  outside ??= perform(shell, false);
  const [held, free] = await Promise.all([perform(shell, true), outside]);
  expect(held.said).toEqual([]);
  expect(held.results).toEqual(WORK.map(([, result]) => expect.stringMatching(result)));
  expect(held).toEqual({ ...free, uncontained: expect.any(Array), pushed: "Add locks\n", left: "" });
  expect(held.uncontained).toEqual([expect.stringContaining("curl"), "touch done.log"]);
  expect(free.uncontained).toHaveLength(WORK.length);
});
