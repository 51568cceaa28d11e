use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
#[net(name = "Sunrise")]
pub struct Dawn;
