/** A folder among the tools that holds a file of this name is an installed package. */
export const PACKAGE_RECORD = ".mcp-package.json";
