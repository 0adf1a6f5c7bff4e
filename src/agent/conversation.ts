import type { ModelMessage } from "ai";
import { History, tokensIn } from "./history.ts";
import { askModel, type Exchange } from "./model/model.ts";
import type { ModelSettings } from "./model/settings.ts";
import type { ModelRequest, Reply } from "./model/stream.ts";
import type { Bus } from "./plugins/bus.ts";
import type { Surface } from "./surface.ts";
import type { Transcript } from "./transcript.ts";

/** The rest of the window is left for the answer. */
const INPUT_SHARE = 0.75;
const SMALLEST_BUDGET = 500;

/** The exchange with the model: what it is sent, what is saved, and what of its answer is drawn. */
export class Conversation {
  #history = new History();
  readonly #transcript: Transcript;
  readonly #surface: Surface;
  readonly #bus: Bus;
  /** Learned from a provider that found the history too long: its window is smaller than we were told. */
  #ceiling = Number.POSITIVE_INFINITY;

  constructor(transcript: Transcript, surface: Surface, bus: Bus) {
    this.#transcript = transcript;
    this.#surface = surface;
    this.#bus = bus;
  }

  resume(): void {
    for (const message of this.#transcript.resume()) this.#history.add(message);
  }

  clear(): void {
    this.#history = new History();
    this.#transcript.markCleared();
  }

  /** What was learned of one model's window says nothing of another's. */
  forgetWindow(): void {
    this.#ceiling = Number.POSITIVE_INFINITY;
  }

  startTask(message: ModelMessage): void {
    for (const result of this.#history.unanswered()) this.add(result);
    this.#transcript.append(message);
    this.#history.startTask(message);
  }

  add(message: ModelMessage): void {
    this.#transcript.append(message);
    this.#history.add(message);
  }

  /** The model's next message. It is drawn as it arrives, unless a plugin must see the whole of it first. */
  async next(model: ModelSettings, frame: Omit<ModelRequest, "messages">, signal: AbortSignal): Promise<Reply> {
    const surface = this.#surface;
    const budget = model.window * INPUT_SHARE - tokensIn(JSON.stringify(frame));
    const streams = !this.#bus.filtersDisplay;
    let soFar = "";
    const exchange: Exchange = {
      request: () => ({ ...frame, messages: this.#history.within(Math.min(budget, this.#ceiling)) }),
      onText(text) {
        soFar += text;
        if (streams) surface.say(text);
      },
      onCall: () => surface.busy("preparing a tool call"),
      onRetry(notice) {
        soFar = "";
        surface.warn(notice);
        surface.busy("waiting");
      },
      shrink: () => {
        const smaller = this.#history.size / 2;
        if (smaller >= SMALLEST_BUDGET) this.#ceiling = smaller;
        return smaller >= SMALLEST_BUDGET;
      },
    };
    surface.busy("thinking");
    const reply = await askModel(model, exchange, signal).catch((error: unknown) => {
      if (soFar.trim()) this.add({ role: "assistant", content: soFar });
      if (!signal.aborted) this.#history.dropImages();
      throw error;
    });
    if (reply.message) this.add(reply.message);
    if (!streams && reply.text) surface.say(await this.#bus.display(reply.text, signal));
    if (reply.truncated) surface.warn("the model reached its limit for one answer, which is cut short");
    else if (!reply.text && reply.calls.length === 0) surface.note("The model gave no answer.");
    return reply;
  }
}
