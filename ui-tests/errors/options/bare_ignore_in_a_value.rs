use subs_runtime::prelude::*;

#[derive(NetValue)]
struct Item {
    #[ignore]
    cached: u32,
}

fn main() {}
