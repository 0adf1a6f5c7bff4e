// Which approved reads of a secret reach the model unmasked. Nothing here runs an action.
import { afterAll, expect, test } from "vitest";
import { fixture } from "../../test/verdicts.ts";
import { readsSecret } from "./revealed.ts";

const project = fixture();
afterAll(() => project.remove());

test.each([
  ["grep API_KEY .env", "grep -rn API_KEY ."],
  ["rg API_KEY .env", "rg --hidden --no-ignore API_KEY ."],
  ["cat .env", "cat .e*"],
  ["cat .env README.md", "find . -name '.en*' -exec cat {} +"],
  ["cat .env; grep -r API_KEY src", "cat .env; grep -r API_KEY ."],
  ["cat ~/.aws/credentials", "grep -r key ~"],
  ["echo $API_KEY", "echo $API_KEY; grep -r API_KEY ."],
  ["cat ~/.ssh/id_ed25519", "ssh -i ~/.ssh/id_ed25519 example.com true"],
  [
    { tool: "read_file", input: { path: ".env" } },
    { tool: "grep_files", input: { pattern: "API_KEY", path: "." } },
  ],
])("%j is shown after a yes, and %j stays masked", (...actions) => {
  const verdicts = actions.map(project.judge);
  for (const { findings } of verdicts)
    expect(findings.map(({ rule }) => rule).join()).toMatch(/secret-read|credential-store/);
  expect(verdicts.map(readsSecret)).toEqual([true, false]);
});
