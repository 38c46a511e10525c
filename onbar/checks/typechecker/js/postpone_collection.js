// The engine looks for cycles whenever its heap has grown by half since it last did. That walks the whole
// compiler, and in a fork copies each of its pages. One look with this block in the heap puts the next far off.
Object.keys({ block: new ArrayBuffer(64 << 20), next: {} });
