// Protobuf messages as plain objects, on the official runtime's reader and writer. Its generated classes would take
// 12 ms of every start, to build the descriptors that proto/generated/layout.ts states outright.
import { BinaryReader, BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import { LAYOUT, type MessageName } from "../../proto/generated/layout.ts";

type Message = Record<string, unknown>;

interface Scalar {
  wireType: WireType;
  zero: unknown;
  read(reader: BinaryReader): unknown;
  write(writer: BinaryWriter, value: never): unknown;
}

const TEXT: Scalar = {
  wireType: WireType.LengthDelimited,
  zero: "",
  read: (reader) => reader.string(),
  write: (writer, value) => writer.string(value),
};

const SCALARS: Record<string, Scalar | undefined> = {
  string: TEXT,
  // Every such field holds UTF-8.
  bytes: TEXT,
  bool: { wireType: WireType.Varint, zero: false, read: (r) => r.bool(), write: (w, value) => w.bool(value) },
  uint32: { wireType: WireType.Varint, zero: 0, read: (r) => r.uint32(), write: (w, value) => w.uint32(value) },
  // Microseconds since the epoch fit a number until 2255.
  int64: { wireType: WireType.Varint, zero: 0, read: (r) => Number(r.int64()), write: (w, value) => w.int64(value) },
  double: { wireType: WireType.Bit64, zero: 0, read: (r) => r.double(), write: (w, value) => w.double(value) },
};

export function encodeMessage(name: MessageName, message: object): Uint8Array {
  const writer = new BinaryWriter();
  for (const { number, name: key, type, label } of LAYOUT[name]) {
    const value = (message as Message)[key];
    const scalar = SCALARS[type];
    if (value === undefined || (label === "plain" && value === scalar?.zero)) continue;
    for (const item of label === "repeated" ? value as unknown[] : [value]) {
      writer.tag(number, scalar?.wireType ?? WireType.LengthDelimited);
      if (scalar) scalar.write(writer, item as never);
      else writer.bytes(encodeMessage(type as MessageName, item as object));
    }
  }
  return writer.finish();
}

/** Throws if the bytes are no such message. Fields that this release does not know are passed over. */
export function decodeMessage(name: MessageName, bytes: Uint8Array): unknown {
  const fields = LAYOUT[name];
  const message: Message = {};
  for (const { name, type, label } of fields) {
    if (label !== "optional") message[name] = label === "repeated" ? [] : SCALARS[type]!.zero;
  }
  for (const reader = new BinaryReader(bytes); reader.pos < reader.len;) {
    const [number, wireType] = reader.tag();
    const field = fields.find((field) => field.number === number);
    const scalar = field && SCALARS[field.type];
    if (!field || wireType !== (scalar?.wireType ?? WireType.LengthDelimited)) {
      reader.skip(wireType, number);
      continue;
    }
    const value = scalar ? scalar.read(reader) : decodeMessage(field.type as MessageName, reader.bytes());
    if (field.label === "repeated") (message[field.name] as unknown[]).push(value);
    else message[field.name] = value;
  }
  return message;
}
