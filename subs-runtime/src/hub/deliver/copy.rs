//! Copies events from the log into a frame: the tick's innermost loop.

use std::array::from_fn;
use std::hint::select_unpredictable;

use crate::hub::log::{INLINE_LEN, InlineEvent, SHORT_EVENT, TickEvents};
use crate::util::simd::{Wide, prefetch};

/// Short events are copied this many at a time, with one check of the room.
const GROUP: usize = 4;
/// The room that a copy needs after its last event. The compiler can see that a group stays within
/// it, whatever its lengths, and it is as far ahead as memory is worth fetching.
pub(super) const SLACK: usize = 2048;

/// Writes `events` to the front of `out`, and says how many bytes they take.
#[inline(always)]
pub(super) fn copy(
    wide: Option<Wide>,
    logged: &TickEvents,
    events: &[u32],
    out: &mut [u8],
) -> usize {
    if logged.longest() <= SHORT_EVENT {
        copy_short(wide, logged.inline(), events, out)
    } else {
        copy_any(logged, events, out)
    }
}

#[inline(always)]
fn copy_short(wide: Option<Wide>, inline: &[InlineEvent], events: &[u32], out: &mut [u8]) -> usize {
    let ((groups, rest), mut end) = (events.as_chunks::<GROUP>(), 0);
    for &group in groups {
        end += copy_group(wide, inline, group, GROUP, &mut out[end..][..SLACK]);
    }
    let Some(last) = events.len().checked_sub(1) else {
        return 0;
    };
    // Nothing could predict how many are left, so the last event is repeated to fill a group.
    let filled: [u32; GROUP - 1] = from_fn(|place| events[last.min(groups.len() * GROUP + place)]);
    end + copy_group(wide, inline, filled, rest.len(), &mut out[end..][..SLACK])
}

/// Says how many bytes the first `count` of the `group` take.
#[inline(always)]
fn copy_group<const N: usize>(
    wide: Option<Wide>,
    inline: &[InlineEvent],
    group: [u32; N],
    count: usize,
    out: &mut [u8],
) -> usize {
    // A large tick's frames outgrow the cache, so the bytes ahead are fetched before they are due.
    prefetch(wide, &out[SLACK - 1]);
    let mut end = 0;
    for (place, event) in group.into_iter().enumerate() {
        let InlineEvent(inline) = &inline[event as usize];
        out[end..][..INLINE_LEN].copy_from_slice(inline);
        end += select_unpredictable(place < count, usize::from(inline[SHORT_EVENT]), 0);
    }
    end
}

#[inline(always)]
fn copy_any(logged: &TickEvents, events: &[u32], out: &mut [u8]) -> usize {
    let (inline, mut end) = (logged.inline(), 0);
    for &event in events {
        let inline = &inline[event as usize];
        out[end..][..INLINE_LEN].copy_from_slice(&inline.0);
        end += inline.short_len().unwrap_or_else(|| {
            let bytes = logged.bytes_of(event);
            out[end..][..bytes.len()].copy_from_slice(bytes);
            bytes.len()
        });
    }
    end
}
