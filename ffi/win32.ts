// What the Windows files share. Every Windows that Deno runs on is 64-bit, so a pointer is 8 bytes.

export type Handle = Deno.PointerObject;

const KERNEL32 = {
  CloseHandle: { parameters: ["pointer"], result: "i32" },
  GetLastError: { parameters: [], result: "u32" },
} as const;

export type Kernel32<Symbols extends Deno.ForeignLibraryInterface> = Deno.StaticForeignLibraryInterface<
  typeof KERNEL32 & Symbols
>;

export function openKernel32<const Symbols extends Deno.ForeignLibraryInterface>(symbols: Symbols): Kernel32<Symbols> {
  return Deno.dlopen("kernel32.dll", { ...KERNEL32, ...symbols }).symbols;
}

/** A string as the W functions take it. */
export function wide(text: string): Uint16Array<ArrayBuffer> {
  return Uint16Array.from(`${text}\0`.split(""), (unit) => unit.charCodeAt(0));
}

/** Room for a function to write a pointer to. */
export class PointerSlot {
  readonly buffer = new BigUint64Array(1);

  get value(): Deno.PointerValue {
    return Deno.UnsafePointer.create(this.buffer[0]);
  }
}
