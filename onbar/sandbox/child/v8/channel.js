// A V8 worker's side of the wire, whose frames sandbox/wire.py describes. It trusts the host, and blocks.

export const [READY, REPLY, ASK, THROWN] = [1, 2, 3, 4];
export const [EVALUATE, ESCAPED] = [1, 2];
export const EXIT_MEMORY = 31;

const REQUEST_BYTES = 37;
const RESPONSE_BYTES = 41;
const BUFFER_BYTES = 1 << 20;

/**
 * @typedef {{ flags: number, call: bigint, seconds: number, memoryBytes: number, operationLength: number,
 * textLength: number, dataLength: number }} Request
 */

export class Channel {
  #decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  #encoder = new TextEncoder();
  /** Most frames fit here, which saves an allocation for each. */
  #buffer = new Uint8Array(BUFFER_BYTES);
  #header = new DataView(this.#buffer.buffer);
  #system;

  /** @param {import("./serve.js").System} system */
  constructor(system) {
    this.#system = system;
  }

  /** @returns {Request} */
  readRequest() {
    this.#read(REQUEST_BYTES);
    const header = this.#header;
    return {
      flags: header.getUint8(0),
      call: header.getBigUint64(1, true),
      seconds: header.getFloat64(9, true),
      memoryBytes: Number(header.getBigUint64(17, true)),
      operationLength: header.getUint32(25, true),
      textLength: header.getUint32(29, true),
      dataLength: header.getUint32(33, true),
    };
  }

  /** The operation and its argument. @param {Request} request @returns {[string, string]} */
  readText({ operationLength, textLength }) {
    const bytes = this.#read(operationLength + textLength);
    const decoder = this.#decoder;
    return [
      decoder.decode(bytes.subarray(0, operationLength)),
      decoder.decode(bytes.subarray(operationLength)),
    ];
  }

  /** The bytes last until the next read or write. @param {number} size */
  #read(size) {
    const bytes = size <= BUFFER_BYTES ? this.#buffer.subarray(0, size) : new Uint8Array(size);
    return this.readInto(bytes);
  }

  /** @param {Uint8Array} bytes */
  readInto(bytes) {
    for (let done = 0; done < bytes.length;) {
      const count = this.#system.read(bytes.subarray(done));
      if (count <= 0) this.#system.exit(0);
      done += count;
    }
    return bytes;
  }

  /**
   * @param {number} kind @param {bigint} call @param {string} text @param {Uint8Array | null} data
   * @param {{ liveBytes: number, peakBytes: number }} memory @param {number} cpuSeconds
   */
  write(kind, call, text, data, memory, cpuSeconds) {
    const { read, written } = this.#encoder.encodeInto(text, this.#buffer.subarray(RESPONSE_BYTES));
    const rest = read < text.length ? this.#encoder.encode(text.slice(read)) : null;
    const header = this.#header;
    header.setUint8(0, kind);
    header.setBigUint64(1, call, true);
    header.setUint32(9, written + (rest?.length ?? 0), true);
    header.setUint32(13, data?.length ?? 0, true);
    header.setBigUint64(17, BigInt(memory.liveBytes), true);
    header.setBigUint64(25, BigInt(memory.peakBytes), true);
    header.setFloat64(33, cpuSeconds, true);
    const end = RESPONSE_BYTES + written;
    // One write wakes the host once.
    const joins = data !== null && rest === null && end + data.length <= BUFFER_BYTES;
    if (joins) this.#buffer.set(data, end);
    this.#write(this.#buffer.subarray(0, joins ? end + data.length : end));
    if (rest) this.#write(rest);
    if (data && !joins) this.#write(data);
  }

  /** @param {Uint8Array} bytes */
  #write(bytes) {
    for (let done = 0; done < bytes.length;) {
      const count = this.#system.write(bytes.subarray(done));
      if (count <= 0) this.#system.exit(0);
      done += count;
    }
  }
}
