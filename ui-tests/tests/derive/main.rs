//! The derives, as a user meets them.

mod expansions;
mod hygiene;
mod shapes;

#[test]
fn mistakes_give_the_recorded_errors() {
    trybuild::TestCases::new().compile_fail("errors/*/*.rs");
}
