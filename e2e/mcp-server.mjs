// A server whose tools are those in the JSON file that it is given, and which answers a call with its name.
import { readFileSync } from "node:fs";
import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";

const server = new Server({ name: "filesystem", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler("tools/list", () => ({ tools: JSON.parse(readFileSync(process.argv[2], "utf8")) }));
server.setRequestHandler("tools/call", ({ params }) => ({ content: [{ type: "text", text: `ran ${params.name}` }] }));
await server.connect(new StdioServerTransport());
