use subs_runtime::prelude::*;

#[derive(EventSet)]
enum Events<E> {
    Any(E),
}

fn main() {}
