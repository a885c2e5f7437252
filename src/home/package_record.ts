/** A folder among the tools that holds a file of this name is an installed package. */
export const PACKAGE_RECORD = ".mcp-package.json";

/** From its tools folder, where a package is built and tried out before it is installed. Its name follows. */
export const STAGED_PREFIX = ".mcp-staging/next.";
