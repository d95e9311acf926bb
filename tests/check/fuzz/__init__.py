"""A differential fuzzer: seeded random ops, each held against the checker, the emulator and a model in PyTorch."""
