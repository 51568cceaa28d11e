use subs_runtime::prelude::*;

#[derive(NetValue)]
pub struct Stack<T> {
    pub item: T,
    #[field(codec = Range(1, 99))]
    pub count: u8,
}
