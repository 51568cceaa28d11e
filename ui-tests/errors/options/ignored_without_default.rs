use subs_runtime::prelude::*;

struct Dice;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[ignore]
    dice: Dice,
}

fn main() {}
