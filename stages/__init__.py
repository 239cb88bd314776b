"""The DVC stages. Each reads tables, calls cdecr and writes tables. docs/architecture.md has the design."""
