import { type Kernel32, openKernel32 } from "./win32.ts";

const SYMBOLS = {
  CreateJobObjectW: { parameters: ["pointer", "pointer"], result: "pointer" },
  SetInformationJobObject: { parameters: ["pointer", "i32", "buffer", "u32"], result: "i32" },
  AssignProcessToJobObject: { parameters: ["pointer", "pointer"], result: "i32" },
  OpenProcess: { parameters: ["u32", "i32", "u32"], result: "pointer" },
  GetConsoleProcessList: { parameters: ["buffer", "u32"], result: "u32" },
  FreeConsole: { parameters: [], result: "i32" },
} as const;

// JOBOBJECT_EXTENDED_LIMIT_INFORMATION: its class, and its layout in 4-byte words.
const EXTENDED_LIMITS = { class: 9, words: 36, flags: 4 };
const KILL_ON_JOB_CLOSE = 0x2000;
const PROCESS_TERMINATE = 0x1;
const PROCESS_SET_QUOTA = 0x100;

let loaded: Kernel32<typeof SYMBOLS> | undefined;
const kernel32 = (): Kernel32<typeof SYMBOLS> => loaded ??= openKernel32(SYMBOLS);

/**
 * Puts a process in a job object, which all that it starts from now on joins too. Returns a function that ends them all;
 * so does the death of this process, which holds the job's only handle. Undefined if Windows refuses.
 */
export function encloseInJob(pid: number): (() => void) | undefined {
  const kernel = kernel32();
  const limits = new Uint32Array(EXTENDED_LIMITS.words);
  limits[EXTENDED_LIMITS.flags] = KILL_ON_JOB_CLOSE;
  let job = kernel.CreateJobObjectW(null, null);
  const end = (): void => {
    if (job) kernel.CloseHandle(job);
    job = null;
  };
  const process = kernel.OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, 0, pid);
  const isEnclosed = job && process &&
    kernel.SetInformationJobObject(job, EXTENDED_LIMITS.class, limits, limits.byteLength) &&
    kernel.AssignProcessToJobObject(job, process);
  if (process) kernel.CloseHandle(process);
  return isEnclosed ? end : void end();
}

/** Closes the console window if it was opened for this process alone, as for a scheduled task. Says whether it was. */
export function leaveOwnConsole(): boolean {
  const kernel = kernel32();
  return kernel.GetConsoleProcessList(new Uint32Array(1), 1) === 1 && kernel.FreeConsole() !== 0;
}
