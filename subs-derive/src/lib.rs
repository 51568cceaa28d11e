//! The macros of subs.
