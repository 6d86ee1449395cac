/** How long the caller waits for what need not come: a greeting, or a last word. */
export const LINGER_MS = 3000;
/** An agent that says it is thinking gets this long, whatever the caller's patience. */
export const LONGEST_THOUGHT_MS = 30_000;
export const LONGEST_WAIT_MS = 120_000;
/** The caller gives up at this many wrong read-backs. */
export const MOST_DENIALS = 3;
