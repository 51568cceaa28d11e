//! Tests of the derives, run from `tests/derive/`.
//!
//! `errors/` holds mistakes with the errors that they give, and `expansions/` holds declarations
//! with the code that they generate. To record both afresh, then review the difference:
//!
//! ```text
//! TRYBUILD=overwrite cargo test -p subs-ui-tests
//! ```
