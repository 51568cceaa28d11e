//! Small tools that know nothing of subs.

pub(crate) mod columns;
pub(crate) mod growth;
mod lock;
mod mask;
mod rate;
pub(crate) mod simd;
pub(crate) mod threads;
mod waker;

pub(crate) use lock::lock;
pub(crate) use mask::{ROW_LEN, bit, set_bits};
pub(crate) use rate::RateLimit;
pub(crate) use waker::{add_waiter, register, wake};
