// A server whose tools are those in the JSON file that it is given, and which answers a call with its name.
// A tool whose `_meta` has a `failure` fails with that message.
import { readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const server = new Server({ name: "filesystem", version: "1" }, { capabilities: { tools: {} } });
const tools = () => JSON.parse(readFileSync(process.argv[2], "utf8"));
server.setRequestHandler("tools/list", () => ({ tools: tools() }));
server.setRequestHandler("tools/call", ({ params: { name } }) => {
  const failure = tools().find((tool) => tool.name === name)?._meta?.failure;
  return { content: [{ type: "text", text: failure ?? `ran ${name}` }], isError: failure !== undefined };
});
await server.connect(new StdioServerTransport());
