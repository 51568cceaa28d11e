use subs_runtime::prelude::*;

#[derive(NetValue)]
struct Small<T> {
    #[field(codec = U8)]
    value: T,
}

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    heat: Small<f32>,
}

fn main() {}
