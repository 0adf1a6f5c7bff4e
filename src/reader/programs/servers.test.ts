// What the built-in tables of MCP servers tell auto mode. Their effects are checked by their examples.
import { afterAll, expect, test } from "vitest";
import { fixture } from "../../../test/verdicts.ts";
import { emptyMemory, learn } from "../../core/memory.ts";
import { localWorld } from "../../platform/world.ts";
import { assessIn } from "../assess.ts";

const project = fixture();
afterAll(() => project.remove());

/** The findings of the last of these calls of one session. */
function findingsAfter(...calls) {
  const memory = emptyMemory(Date.now());
  return calls
    .map(([tool, input = {}]) => {
      const { verdict, next } = assessIn(memory, { tool: `mcp__${tool}`, input }, localWorld(project));
      learn(memory, next, Date.now());
      return verdict.findings;
    })
    .at(-1);
}

const LOCAL = ["playwright__browser_navigate", { url: "http://localhost:5173" }];
const REMOTE = ["playwright__browser_navigate", { url: "https://admin.example.com" }];
const CLICK = ["playwright__browser_click", { ref: "e1" }];

test.each([
  ["a click on a local page", true, [LOCAL, CLICK]],
  ["a click with no page known", false, [CLICK]],
  ["a click on another host's page", false, [LOCAL, REMOTE, CLICK]],
  [
    "typing a local address into another host's page",
    false,
    [REMOTE, ["playwright__browser_type", { text: "http://localhost" }]],
  ],
  [
    "typing another host's address into a local page",
    true,
    [LOCAL, ["playwright__browser_type", { text: "https://example.com" }]],
  ],
  ["a click after going back", false, [REMOTE, LOCAL, ["playwright__browser_navigate_back"], CLICK]],
  ["a click in another tab", false, [LOCAL, ["playwright__browser_tabs", { action: "select", index: 0 }], CLICK]],
  ["a click after listing the tabs", true, [LOCAL, ["playwright__browser_tabs", { action: "list" }], CLICK]],
  ["uploading a file to a local page", true, [LOCAL, ["playwright__browser_file_upload", { paths: ["README.md"] }]]],
  ["uploading a secret to a local page", false, [LOCAL, ["playwright__browser_file_upload", { paths: [".env"] }]]],
  ["code that runs in the server", false, [LOCAL, ["playwright__browser_run_code", { code: "async () => {}" }]]],
  [
    "a click after a reload",
    true,
    [
      ["chrome-devtools__new_page", LOCAL[1]],
      ["chrome-devtools__navigate_page", { type: "reload" }],
      ["chrome-devtools__click"],
    ],
  ],
  [
    "a click on a page that was selected",
    false,
    [["chrome-devtools__new_page", LOCAL[1]], ["chrome-devtools__select_page"], ["chrome-devtools__click"]],
  ],
])("%s counts as local: %s", (_, isLocal, calls) => {
  const findings = findingsAfter(...calls);
  expect(findings).not.toEqual([]);
  expect(findings.every(({ cover }) => cover === "browser")).toBe(isLocal);
});

test.each([
  ["github__add_issue_comment", { owner: "o", repo: "r", issue_number: 7, body: "hi" }, ["posts on #7"]],
  ["github__update_pull_request", { owner: "o", repo: "r", pullNumber: 7, state: "closed" }, []],
  ["github__merge_pull_request", { owner: "o", repo: "r", pullNumber: 7 }, []],
  [
    "linear-server__update_issue",
    { id: "A-1", description: "https://example.com" },
    ["calls of mcp__linear-server__update_issue"],
  ],
  ["supabase__execute_sql", { query: "update a set b = 1 where c" }, []],
])("a yes to %s with %j also covers %j", (tool, input, covered) => {
  const findings = findingsAfter([tool, input]);
  expect(findings).toHaveLength(1);
  expect(findings[0].grants?.map(({ what }) => what) ?? []).toEqual(covered);
});
