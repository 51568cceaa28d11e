//! The catalog, and clients and servers whose schemas differ.

mod catalog;
mod compatibility;
mod parsing;
mod typescript;
