// Named here, so that the bundle need not hold all of zod.
export { globalRegistry, toJSONSchema } from "zod/v4/core";
