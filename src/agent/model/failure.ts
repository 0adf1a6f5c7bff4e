// What went wrong with a request, from the several shapes in which providers say it.
import { APICallError } from "ai";
import { fieldsOf } from "../../core/phrase.ts";
import { unquoted } from "../../hosts/tools.ts";
import { messageOf } from "../../platform/errors.ts";

export interface Failure {
  failure: string;
  /** Absent when no answer came, or it broke off. */
  status?: number;
  retryAfterMs?: number;
  /** Asking again cannot help, whatever the status says. */
  isFinal?: boolean;
}

/** OpenAI answers 429 both to a rate limit and to an account whose credit is used up. */
const FINAL_CODES: unknown[] = ["insufficient_quota", "content_filter"];

/** The `error` object of an answer's body, or of an event in a stream. */
function failureIn(error: unknown): Partial<Failure> {
  const { message, code, type, details } = fieldsOf(error);
  // Gemini says how long to wait in the body, as "17s".
  const delay = (Array.isArray(details) ? details : []).map((each) => fieldsOf(each).retryDelay).find(Boolean);
  const seconds = Number.parseFloat(String(delay));
  const text = typeof error === "string" ? error : message;
  return {
    failure: typeof text === "string" && text !== "" ? text : undefined,
    retryAfterMs: seconds >= 0 ? seconds * 1000 : undefined,
    isFinal: FINAL_CODES.includes(code) || FINAL_CODES.includes(type),
  };
}

export function failureOf(error: unknown): Failure {
  if (!APICallError.isInstance(error)) {
    const said = failureIn(error);
    return { ...said, failure: said.failure ?? messageOf(error) };
  }
  const { statusCode = 0, responseHeaders, responseBody } = error;
  // Gemini puts the body in an array.
  const [body] = [unquoted(responseBody)].flat();
  const said = failureIn(fieldsOf(body).error ?? body);
  const seconds = Number(responseHeaders?.["retry-after"]);
  return {
    failure: (typeof body === "object" && said.failure) || error.message,
    status: statusCode >= 400 ? statusCode : undefined,
    retryAfterMs: seconds >= 0 ? seconds * 1000 : said.retryAfterMs,
    isFinal: said.isFinal,
  };
}
