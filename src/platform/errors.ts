/** The kinds of failure, each with its HTTP status. */
export const FAULTS = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  missing: 404,
  "wrong-method": 405,
  conflict: 409,
  "too-large": 413,
  unavailable: 503,
} as const;

export type Fault = keyof typeof FAULTS;

/** A failure that the person can act on: its message says what happened and what to do next. */
export class VantaError extends Error {
  readonly fault: Fault;

  constructor(fault: Fault, message: string) {
    super(message);
    this.fault = fault;
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

/** For a look at something that may have gone, or that the user may not see. */
export function orAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
