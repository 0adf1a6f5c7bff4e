// The servers that a tool's settings point it to, which the sandbox must open besides the tool's usual ones.
import { parseAddress } from "../../../core/scope/address.ts";
import type { Call } from "../call.ts";

const MAX_SETTINGS = 1 << 18;

/** An address as a service lists it. Whatever else it holds, such as a password, is left behind. */
function hostAndPort(address: string): string | undefined {
  const { host, port } = parseAddress(address);
  return host === null ? undefined : port ? `${host}:${port}` : host;
}

/**
 * `files` are separated by spaces, and are below the home folder or the root. A line counts if it holds a URL and
 * matches `setting`; so does a variable that the action sets.
 */
const configuredIn =
  (files: string, setting: RegExp, ...variables: string[]) =>
  (call: Call): void => {
    const { world } = call;
    const paths = files
      .split(" ")
      .map((file) => (file[0] === "~" ? world.home + file.slice(1) : `${world.root}/${file}`));
    const texts = paths.map((path) => (world.entry(path) && world.text(path, MAX_SETTINGS)) || "");
    const lines = texts.flatMap((text) => text.split("\n").filter((line) => setting.test(line)));
    const given = variables.map((name) => call.env(name)?.text ?? "");
    const urls = [...lines, ...given].flatMap((line) => line.match(/https?:\/\/[^\s"',|]+/g) ?? []);
    const hosts = urls.flatMap((url) => hostAndPort(url) ?? []);
    if (hosts.length > 0) call.service({ name: `the servers that ${call.name} is set to use`, hosts, credentials: [] });
  };

export const npmRegistries = configuredIn(
  ".npmrc ~/.npmrc .yarnrc.yml ~/.yarnrc.yml",
  /^\s*(?:(?:@[\w.-]+:)?registry\s*=|npmRegistryServer:)/,
  "npm_config_registry",
  "NPM_CONFIG_REGISTRY",
);

export const pythonIndexes = configuredIn(
  "~/.config/pip/pip.conf ~/.pip/pip.conf ~/.config/uv/uv.toml uv.toml",
  /^\s*(?:(?:extra-)?index[-_])?url\s*=/,
  "PIP_INDEX_URL",
  "UV_INDEX_URL",
);

export const goProxies = configuredIn("~/.config/go/env", /^GOPROXY=/, "GOPROXY");

export const crateRegistries = configuredIn("~/.cargo/config.toml .cargo/config.toml", /^\s*(?:registry|index)\s*=/);

export const clusters = configuredIn("~/.kube/config", /^\s*"?server"?:/);
