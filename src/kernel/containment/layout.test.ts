import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { scratch, writeTree } from "../../../test/scratch.ts";
import { localWorld } from "../../platform/world.ts";
import { assess } from "../../reader/assess.ts";
import { grantsOf } from "./grants.ts";
import { isGranted } from "./host-grants.ts";
import { accessOf, layoutOf } from "./layout.ts";

const box = scratch({ ".claude/settings.json": "{}", ".claude/commands/go.md": "", ".vanta/api-token": "" });
box.write({ ".vanta/settings.json": "{}" });
writeTree(box.home, { ".ssh/id_rsa": "", ".aws/credentials": "", ".env": "", "notes/a.txt": "", "notes/b.txt": "" });
writeTree(box.home, { ".ssh/id_rsa.pub": "", ".docker/config.json": "", ".cache/zsh/completions": "" });
box.git("remote", "add", "origin", "git@example.com:shop.git");
afterAll(() => box.remove());

/** What a command could do in the sandbox. Nothing is run. */
function could(command: string, attempt: string, root = box.root) {
  const world = localWorld({ ...box, root });
  const grants = grantsOf(assess({ command }, world), world);
  const layout = layoutOf(world, grants, {});
  const [verb, what = ""] = attempt.split(" ");
  const path = what.startsWith("~") ? box.home + what.slice(1) : join(root, what);
  if (verb === "write") return accessOf(layout, path) === "write";
  if (verb === "read") return accessOf(layout, path) !== "none";
  if (verb === "see") return grants.keepsVariable(what);
  const [host = "", port = 443] = what.split(":");
  return isGranted(grants.hosts, { host, port: Number(port) });
}

test.each([
  ["tool", "write src/a.ts", "write ~/notes/a.txt"],
  ["tool", "read .git/index", "write .git/index"],
  ["git describe; tool", "read .git/index", "write .git/index"],
  ["git commit -m x; tool", "write .git/index", "write .git/hooks/pre-commit"],
  ["tool", "write ~/.cache/tool/x", "write ~/.cache/zsh/completions"],
  ["tool", "write opencode.md", "write opencode.json"],
  ["touch ~/new; tool", "write ~/new", "write ~/.zshenv"],
  ["tool", "write .github/workflows/ci.yml", "write .github/hooks/off.json"],
  ["tool", "read ~/notes/a.txt", "read ~/.env"],
  ["tool", "read .vanta/settings.json", "read .vanta/api-token"],
  ["tool", "see PATH", "see GITHUB_TOKEN"],
  ["tool > ~/notes/a.txt", "write ~/notes/a.txt", "write ~/notes/new.txt"],
  ["rm ~/notes/a.txt; tool", "write ~/notes/a.txt", "write ~/notes/b.txt"],
  ["tool > .claude/commands/go.md", "write .claude/commands/go.md", "write .claude/settings.json"],
  ["gh pr view 1", "see GITHUB_TOKEN", "see AWS_SECRET_ACCESS_KEY"],
  ["npm ci", "see NPM_TOKEN", "see GITHUB_TOKEN"],
  ["cargo test", "reach index.crates.io", "see CARGO_REGISTRY_TOKEN"],
  ["git push", "read ~/.ssh/id_rsa", "read ~/.aws/credentials"],
  ["git push", "reach example.com:22", "reach example.org"],
  ["tool && git push", "read ~/.ssh/id_rsa", "write .git/config"],
  ["git fetch; tool", "reach example.com", "read ~/.ssh/id_rsa"],
  ["cat ~/notes/a.txt; git fetch; tool", "read ~/notes/a.txt", "read ~/.ssh/id_rsa"],
  ["ls ~/.ssh; tool", "write a", "read ~/.ssh/id_rsa"],
  ["cat ~/.ssh/*.pub; tool", "write a", "read ~/.ssh/id_rsa"],
  ["cat ~/.docker/*.md; tool", "write a", "read ~/.docker/config.json"],
  ["wc ~/.docker; tool", "write a", "read ~/.docker/config.json"],
  ["cat ~/.ssh/*; tool", "read ~/.ssh/id_rsa", "read ~/.aws/credentials"],
  ["grep -r word ~", "read ~/notes/a.txt", "read ~/.ssh/id_rsa"],
  ["echo > /dev/tcp/localhost/3000", "reach 127.0.0.1:3000", "reach 127.0.0.1:3001"],
  ["echo > /dev/tcp/$HOST/443", "reach example.org", "reach localhost"],
])("%s could %s, but not %s", (command, open, closed) => {
  expect([could(command, open), could(command, closed)]).toEqual([true, false]);
});

test("a planted .git file does not open another repository, and a root as wide as home is not open", () => {
  writeTree(box.home, { "stranger/.git": `gitdir: ${box.root}/.git\n` });
  expect(could("tool", "write ~/work/project/.git/index", join(box.home, "stranger"))).toBe(false);
  expect(could("tool", "write ~/notes/a.txt", box.home)).toBe(false);
});

test("a root that holds repositories keeps their history too", () => {
  const attempts = ["write project/README.md", "write project/.git/HEAD"];
  expect(attempts.map((attempt) => could("tool", attempt, join(box.home, "work")))).toEqual([true, false]);
});
