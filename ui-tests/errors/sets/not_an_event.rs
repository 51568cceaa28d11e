use subs_runtime::prelude::*;

struct Hit;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
