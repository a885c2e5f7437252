import { changeFilesEveryWay } from "../support/file_changes.ts";
import { sandboxTest } from "../support/sandbox.ts";

sandboxTest("the watcher sees files change in every way that people change them", changeFilesEveryWay);
