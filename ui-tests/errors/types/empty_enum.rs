use subs_runtime::prelude::*;

#[derive(NetValue)]
enum Never {}

fn main() {}
