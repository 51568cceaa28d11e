use subs_runtime::prelude::*;

#[derive(NetValue)]
#[net(reliable, name = "Thing")]
struct Item {
    #[field(default)]
    count: u32,
}

fn main() {}
