// Each promise is written once. `deno task stress` sets STRESS and runs its full count; otherwise it runs a few rounds.
import * as fc from "fast-check";

export const IS_FULL_RUN = Boolean(Deno.env.get("STRESS"));

/** Set SEED to repeat a run's choices. The timing of processes is the one thing that it cannot repeat. */
export const SEED = Number(Deno.env.get("SEED") || Math.floor(Math.random() * 2 ** 31));
console.log(`SEED=${SEED}`);

export const rounds = (few, full) => IS_FULL_RUN ? full : few;

/** The same values for the same seed. */
export const sample = (arbitrary, count) => fc.sample(arbitrary, { seed: SEED, numRuns: count, unbiased: true });

/** Checks a fast-check property. A failure is shrunk to its smallest case. */
export const check = (property, numRuns, options = {}) => fc.assert(property, { seed: SEED, numRuns, ...options });

/** Prints what was counted in a full run. */
export function report(counts) {
  if (IS_FULL_RUN) console.log(JSON.stringify(counts));
}
