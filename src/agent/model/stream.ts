// The only code that touches the model libraries. It is bundled alone, as dist/model.cjs, and loaded on first use.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import {
  type AssistantModelMessage,
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  streamText,
  type ToolSet,
} from "ai";
import type { Dispatcher, RequestInit } from "undici";
import type { ToolSchema } from "../tools/tool.ts";
import { type Failure, failureOf } from "./failure.ts";
import type { ModelSettings } from "./settings.ts";

export interface ModelRequest {
  system: string;
  messages: ModelMessage[];
  tools: ToolSchema[];
}

export interface ToolUse {
  id: string;
  name: string;
  input: unknown;
}

export interface Reply {
  /** What goes back to the model next time, with any signed reasoning that it needs to see again. */
  message?: AssistantModelMessage;
  text: string;
  calls: ToolUse[];
  /** The model ran out of output tokens. */
  truncated: boolean;
}

export interface Progress {
  onText?(text: string): void;
  /** The model has begun a tool call, which for a whole file takes a while. */
  onCall?(): void;
}

/** A model that thinks before it answers may be silent for minutes. */
const SILENCE_MS = 300_000;

// Its warnings would be drawn in the middle of an answer.
globalThis.AI_SDK_LOG_WARNINGS = false;

/** Kept between requests, so that its connections are. */
const dispatchers = new Map<string, Dispatcher>();

/** Node's own fetch takes only the dispatchers of its own version of the library, so this one is the library's. */
const fetchVia = (proxy: string): typeof fetch =>
  (async (url: string, init: RequestInit) => {
    const [undici, { dispatcherVia }] = await Promise.all([import("undici"), import("../../client/dispatcher.ts")]);
    const dispatcher = dispatchers.get(proxy) ?? dispatcherVia(proxy);
    dispatchers.set(proxy, dispatcher);
    return undici.fetch(url, { ...init, dispatcher });
  }) as unknown as typeof fetch;

function languageModel({ wire, provider, model, baseUrl, key, proxy }: ModelSettings): LanguageModel {
  const server = { baseURL: baseUrl, fetch: proxy === undefined ? undefined : fetchVia(proxy) };
  if (wire === "anthropic") return createAnthropic({ ...server, apiKey: key ?? "none" })(model);
  // Gemini's thought signatures are only sent back under this name.
  const name = provider === "gemini" ? "google" : "compatible";
  return createOpenAICompatible({ ...server, name, apiKey: key })(model);
}

/** Providers refuse a history that holds arguments which are not an object, even their own model's. */
function sendable(message: AssistantModelMessage): AssistantModelMessage {
  if (typeof message.content === "string") return message;
  const isObject = (input: unknown): boolean => typeof input === "object" && input !== null && !Array.isArray(input);
  const content = message.content.map((part) =>
    part.type === "tool-call" && !isObject(part.input) ? { ...part, input: {} } : part,
  );
  return { ...message, content };
}

/** One request. The library is given no way to run a tool: calls come back as data. */
export async function streamReply(
  settings: ModelSettings,
  { system, messages, tools }: ModelRequest,
  progress: Progress,
  signal: AbortSignal,
): Promise<Reply | Failure> {
  const toolSet: ToolSet = Object.fromEntries(
    tools.map(({ name, description, parameters }) => [name, { description, inputSchema: jsonSchema(parameters) }]),
  );
  const result = streamText({
    model: languageModel(settings),
    system,
    messages,
    tools: toolSet,
    providerOptions: { anthropic: { cacheControl: { type: "ephemeral" } } },
    // The library never takes its listener off, so each request gets a signal of its own.
    abortSignal: AbortSignal.any([signal]),
    timeout: { chunkMs: SILENCE_MS },
    maxRetries: 0,
    onError: () => {},
  });
  const reply: Reply = { text: "", calls: [], truncated: false };
  let finished = false;
  try {
    for await (const part of result.fullStream) {
      if (part.type === "error") return failureOf(part.error);
      if (part.type === "text-delta") {
        reply.text += part.text;
        progress.onText?.(part.text);
      } else if (part.type === "tool-input-start") {
        progress.onCall?.();
      } else if (part.type === "tool-call") {
        reply.calls.push({ id: part.toolCallId, name: part.toolName, input: part.input });
      } else if (part.type === "finish-step") {
        // Gemini adds the filter's name to the reason, which the library then does not know.
        if (part.finishReason === "content-filter" || part.rawFinishReason?.startsWith("content_filter")) {
          return { failure: `its content filter stopped the answer (${part.rawFinishReason})`, isFinal: true };
        }
        finished = part.rawFinishReason !== undefined;
        reply.truncated = part.finishReason === "length";
      }
    }
    if (!finished) return { failure: "the answer broke off" };
    const message = (await result.response).messages.find((each) => each.role === "assistant");
    return { ...reply, message: message && sendable(message) };
  } catch (error) {
    return failureOf(error);
  }
}
