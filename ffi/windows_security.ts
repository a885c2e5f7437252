// Windows' form of "mode 600, and owned by me".
import { type Handle, openKernel32, PointerSlot, wide } from "./win32.ts";

const TOKEN_QUERY = 0x8;
const TOKEN_USER = 1;
/** A SID_AND_ATTRIBUTES, and the longest SID after it. */
const TOKEN_USER_BYTES = 16 + 68;
const SDDL_REVISION = 1;
const SE_KERNEL_OBJECT = 6;
const OWNER_AND_DACL = 0x1 | 0x4;
/** In an ACCESS_ALLOWED_ACE, after its header and its mask. */
const ACE_SID_OFFSET = 8;

export interface Security {
  /** This user's SID, as text. */
  readonly userId: string;
  /** SECURITY_ATTRIBUTES for an object that only this user can open. */
  readonly privateAttributes: BigUint64Array<ArrayBuffer>;
  /** Whether this user owns the object, and whether its access list names nobody else. */
  inspect(handle: Handle): { isOwn: boolean; isPrivate: boolean };
}

export function windowsSecurity(): Security {
  const kernel = openKernel32({
    GetCurrentProcess: { parameters: [], result: "pointer" },
    LocalAlloc: { parameters: ["u32", "usize"], result: "pointer" },
    LocalFree: { parameters: ["pointer"], result: "pointer" },
  });
  const api = Deno.dlopen("advapi32.dll", {
    OpenProcessToken: { parameters: ["pointer", "u32", "buffer"], result: "i32" },
    GetTokenInformation: { parameters: ["pointer", "i32", "pointer", "u32", "buffer"], result: "i32" },
    sidToText: { name: "ConvertSidToStringSidA", parameters: ["pointer", "buffer"], result: "i32" },
    parseDescriptor: {
      name: "ConvertStringSecurityDescriptorToSecurityDescriptorW",
      parameters: ["buffer", "u32", "buffer", "pointer"],
      result: "i32",
    },
    GetSecurityInfo: {
      parameters: ["pointer", "i32", "u32", "buffer", "pointer", "buffer", "pointer", "buffer"],
      result: "u32",
    },
    GetAce: { parameters: ["pointer", "u32", "buffer"], result: "i32" },
    EqualSid: { parameters: ["pointer", "pointer"], result: "i32" },
  }).symbols;

  function check(succeeded: number): void {
    if (!succeeded) throw new Error(`Cannot tell which user this is: Windows error ${kernel.GetLastError()}`);
  }

  function currentUser(): Deno.PointerValue {
    const token = new PointerSlot();
    check(api.OpenProcessToken(kernel.GetCurrentProcess(), TOKEN_QUERY, token.buffer));
    // The answer points into itself, so it needs memory that never moves.
    const answer = kernel.LocalAlloc(0, BigInt(TOKEN_USER_BYTES))!;
    check(api.GetTokenInformation(token.value, TOKEN_USER, answer, TOKEN_USER_BYTES, new Uint32Array(1)));
    kernel.CloseHandle(token.value);
    return new Deno.UnsafePointerView(answer).getPointer();
  }

  function textOf(sid: Deno.PointerValue): string {
    const slot = new PointerSlot();
    check(api.sidToText(sid, slot.buffer));
    const text = Deno.UnsafePointerView.getCString(slot.value!);
    kernel.LocalFree(slot.value);
    return text;
  }

  // The default owner would be the Administrators group in an elevated terminal, which other processes would refuse.
  function describePrivate(sid: string): bigint {
    const descriptor = new PointerSlot();
    check(api.parseDescriptor(wide(`O:${sid}D:P(A;;GA;;;${sid})`), SDDL_REVISION, descriptor.buffer, null));
    return descriptor.buffer[0];
  }

  function* namedBy(list: Deno.PointerObject): Generator<Deno.PointerValue> {
    const entry = new PointerSlot();
    for (let index = 0; api.GetAce(list, index, entry.buffer); index++) {
      yield Deno.UnsafePointer.offset(entry.value!, ACE_SID_OFFSET);
    }
  }

  const user = currentUser();
  const userId = textOf(user);
  const isUser = (sid: Deno.PointerValue): boolean => sid !== null && api.EqualSid(sid, user) !== 0;
  return {
    userId,
    // Its length, its descriptor, and "not inherited".
    privateAttributes: BigUint64Array.of(24n, describePrivate(userId), 0n),
    inspect(handle) {
      const [owner, list, whole] = [new PointerSlot(), new PointerSlot(), new PointerSlot()];
      api.GetSecurityInfo(
        handle,
        SE_KERNEL_OBJECT,
        OWNER_AND_DACL,
        owner.buffer,
        null,
        list.buffer,
        null,
        whole.buffer,
      );
      // With no list at all, everyone has access.
      const found = { isOwn: isUser(owner.value), isPrivate: list.value !== null && namedBy(list.value).every(isUser) };
      kernel.LocalFree(whole.value);
      return found;
    },
  };
}
