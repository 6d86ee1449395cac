// What both the schemas and the code need. It is apart from them so that `--help` and the page load no zod.

/** A void attempt is tried twice more. */
export const MOST_ATTEMPTS = 3;

export const FAIL_ON_CHOICES = ['partial', 'dies', 'never'] as const;
