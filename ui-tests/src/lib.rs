//! Compiler-error cases and expansion snapshots; see `tests/`.
