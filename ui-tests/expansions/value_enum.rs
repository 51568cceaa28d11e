use subs_runtime::prelude::*;

#[derive(NetValue)]
pub enum Reward {
    Nothing,
    Gold(#[field(codec = VarUInt)] u64),
    Pet { pet: EntityId },
}
