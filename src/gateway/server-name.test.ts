import { expect, test } from "vitest";
import { serverNameOf, warningAbout } from "./server-name.ts";

test.each([
  ["npx -y @modelcontextprotocol/server-filesystem@latest /srv", "server-filesystem"],
  ["/usr/bin/node /opt/notes/dist/index.js", "notes"],
  ["uvx mcp-server-git==1.2 --repository .", "mcp-server-git"],
  ["docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server:v1", "github-mcp-server"],
  ["python3 -m my__tools", "my-tools"],
  ["node ../server.js", "server"],
])("%s is called %s", (command, name) => {
  expect(serverNameOf(command.split(" "))).toBe(name);
});

test.each([
  ["files", "npx @modelcontextprotocol/server-filesystem", true],
  ["github", "npx @modelcontextprotocol/server-filesystem", true],
  ["notes-filesystem", "npx @modelcontextprotocol/server-filesystem", false],
  ["fs", "npx @modelcontextprotocol/server-filesystem", false],
  ["files", "node /opt/notes/index.js", false],
])("the name %s for %s loses its table: %s", (name, command, isLost) => {
  expect(warningAbout(name, command.split(" ")) !== undefined).toBe(isLost);
});
