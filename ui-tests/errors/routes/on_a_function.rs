use subs_runtime::prelude::*;

#[broadcast]
fn announce() {}

fn main() {
    announce();
}
