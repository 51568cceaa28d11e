//! Writes a catalog as source code for a client.

pub(super) mod typescript;
