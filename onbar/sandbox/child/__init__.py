"""What runs in the sandbox's own processes. It may import the standard library, the engine and `wire`."""
