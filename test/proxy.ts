// A proxy on loopback. Whatever host it is asked for, it connects to one port of this machine.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { pipeline } from "node:stream";
import { onTestFinished } from "vitest";

export const PROXY_SIGN_IN = `Basic ${btoa("me:p@ss")}`;

export async function startProxy(port: number) {
  const seen: { method?: string; url?: string; signIn?: string }[] = [];
  const note = ({ method, url, headers }) => seen.push({ method, url, signIn: headers["proxy-authorization"] });
  const server = createServer((incoming, response) => {
    note(incoming);
    const { method, headers, url = "" } = incoming;
    const onward = request({ host: "127.0.0.1", port, method, headers, path: new URL(url).pathname }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    pipeline(incoming, onward, () => {});
  }).on("connect", (incoming, socket) => {
    note(incoming);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://me:p%40ss@127.0.0.1:${(server.address() as AddressInfo).port}`, seen };
}
