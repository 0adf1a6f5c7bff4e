// ssh's ProxyCommand in the sandbox on macOS: joins its input and output to HOST PORT, through the proxy in HTTP_PROXY.
import { request } from "node:http";

const [host, port] = process.argv.slice(2);
const proxy = new URL(process.env.HTTP_PROXY ?? "");
const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
const headers = { "proxy-authorization": `Basic ${login}` };

function fail(why: string): never {
  console.error(`vanta: no connection to ${host}:${port}: ${why}`);
  process.exit(1);
}

request({ host: proxy.hostname, port: proxy.port, method: "CONNECT", path: `${host}:${port}`, headers })
  .on("error", ({ message }) => fail(message))
  .on("connect", ({ statusCode }, socket, first) => {
    if (statusCode !== 200) fail(`the sandbox's proxy answered ${statusCode}`);
    process.stdout.write(first);
    socket.on("error", ({ message }) => fail(message)).on("close", () => process.stdin.destroy());
    process.stdin.pipe(socket).pipe(process.stdout);
  })
  .end();
