import { VantaError } from "../../platform/errors.ts";
import { proxyFor } from "../../platform/proxy.ts";

export interface ModelSettings {
  provider: string;
  wire: "anthropic" | "openai";
  model: string;
  baseUrl: string;
  key?: string;
  proxy?: string;
  /** The size of the model's window, in tokens. */
  window: number;
}

interface Provider {
  url?: string;
  keyName?: string;
  model?: string;
  window: number;
}

const PROVIDERS: Record<string, Provider> = {
  openai: { url: "https://api.openai.com/v1", keyName: "OPENAI_API_KEY", model: "gpt-5", window: 128_000 },
  anthropic: {
    url: "https://api.anthropic.com/v1",
    keyName: "ANTHROPIC_API_KEY",
    model: "claude-sonnet-4-6",
    window: 200_000,
  },
  openrouter: { url: "https://openrouter.ai/api/v1", keyName: "OPENROUTER_API_KEY", window: 128_000 },
  gemini: {
    url: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyName: "GEMINI_API_KEY",
    window: 200_000,
  },
  ollama: { url: "http://127.0.0.1:11434/v1", window: 32_000 },
  "openai-compatible": { window: 32_000 },
};

const KEY_NAMES = ["VANTA_API_KEY", ...Object.values(PROVIDERS).flatMap(({ keyName }) => keyName ?? [])];
const SMALLEST_WINDOW = 4000;

const HOW_TO = `no model is set up. Set one of these, then run vanta again:

  export VANTA_PROVIDER=anthropic ANTHROPIC_API_KEY=...
  export VANTA_PROVIDER=openai OPENAI_API_KEY=...
  export VANTA_PROVIDER=ollama VANTA_MODEL=qwen3
  export VANTA_BASE_URL=http://127.0.0.1:8080/v1 VANTA_MODEL=...    (any OpenAI-compatible server)

VANTA_MODEL chooses the model. Guarding another agent needs none of this: see vanta --help.`;

const invalid = (message: string): VantaError => new VantaError("invalid", message);

/** A bare origin gets the `/v1` that every one of these servers expects. */
function apiUrl(text: string): string {
  if (!/^https?:\/\//i.test(text) || !URL.canParse(text)) {
    throw invalid("VANTA_BASE_URL must be an http or https address, such as http://127.0.0.1:8080/v1");
  }
  const url = new URL(text);
  return url.pathname === "/" ? `${url.origin}/v1` : url.href;
}

export function modelSettings(env: NodeJS.ProcessEnv): ModelSettings {
  const setting = (name = ""): string | undefined => env[name]?.trim() || undefined;
  const onlyAnthropic = setting("ANTHROPIC_API_KEY") && !setting("OPENAI_API_KEY") && !setting("VANTA_BASE_URL");
  const provider = setting("VANTA_PROVIDER")?.toLowerCase() ?? (onlyAnthropic ? "anthropic" : "openai");
  const known = Object.hasOwn(PROVIDERS, provider) ? PROVIDERS[provider] : undefined;
  if (!known) throw invalid(`VANTA_PROVIDER is "${provider}"; choose from ${Object.keys(PROVIDERS).join(", ")}`);

  const key = setting("VANTA_API_KEY") ?? setting(known.keyName);
  if (known.keyName && !key && !setting("VANTA_BASE_URL")) {
    throw invalid(setting("VANTA_PROVIDER") ? `${provider} needs a key: set ${known.keyName}` : HOW_TO);
  }
  const url = setting("VANTA_BASE_URL") ?? known.url;
  if (!url) throw invalid(`${provider} needs the server's address: set VANTA_BASE_URL`);
  const model = setting("VANTA_MODEL") ?? known.model;
  if (!model) throw invalid(`${provider} needs the model's name: set VANTA_MODEL`);
  const window = Number(setting("VANTA_CONTEXT_TOKENS") ?? known.window);
  if (!Number.isInteger(window) || window < SMALLEST_WINDOW) {
    throw invalid(`VANTA_CONTEXT_TOKENS must be a whole number, at least ${SMALLEST_WINDOW}`);
  }
  const baseUrl = apiUrl(url);
  return {
    provider,
    wire: provider === "anthropic" ? "anthropic" : "openai",
    model,
    baseUrl,
    proxy: proxyFor(new URL(baseUrl), env)?.href,
    key,
    window,
  };
}

/**
 * Takes every provider's key out of this process's environment, under whatever name it is held, so that no command,
 * hook or plugin inherits one. Returns the environment as it was.
 */
export function withdrawKeys(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const before = { ...env };
  // A local server takes any key, and a placeholder such as "1" is also the value of innocent variables.
  const keys = KEY_NAMES.map((name) => env[name]).filter((key) => key !== undefined && key.length >= 16);
  for (const [name, value] of Object.entries(before)) {
    if (KEY_NAMES.includes(name) || keys.includes(value)) delete env[name];
  }
  return before;
}
