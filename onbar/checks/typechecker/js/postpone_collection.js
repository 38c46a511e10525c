// The engine looks for cycles whenever its heap has grown by half since it last did. That walks the whole
// compiler, and in a fork copies each of its pages. A search while this block is in the heap delays the next.
Object.keys({ block: new ArrayBuffer(64 << 20), next: {} });
