//! The last few ticks' events, each encoded once.

mod ring;
mod tick_events;

pub(crate) use ring::Log;
pub(crate) use tick_events::{INLINE_LEN, InlineEvent, SHORT_EVENT, TickEvents};
