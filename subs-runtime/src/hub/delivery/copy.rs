//! Copies events from a page into a frame: the tick's innermost loop.

use std::array::from_fn;
use std::hint::select_unpredictable;

use crate::hub::log::{HEAD_LEN, Head, Page, SHORT_EVENT};
use crate::hub::simd::{Wide, prefetch};

/// Short events are copied this many at a time, with one check of the room.
const GROUP: usize = 4;
/// The room that a copy needs after its last event. The compiler can see that a group stays within
/// it, whatever its lengths, and it is as far ahead as memory is worth fetching.
pub(super) const SLACK: usize = 2048;

/// Writes `events` to the front of `out`, and says how many bytes they take.
#[inline(always)]
pub(super) fn copy(wide: Option<Wide>, page: &Page, events: &[u32], out: &mut [u8]) -> usize {
    if page.longest() <= SHORT_EVENT {
        copy_short(wide, page.heads(), events, out)
    } else {
        copy_any(page, events, out)
    }
}

#[inline(always)]
fn copy_short(wide: Option<Wide>, heads: &[Head], events: &[u32], out: &mut [u8]) -> usize {
    let ((groups, rest), mut end) = (events.as_chunks::<GROUP>(), 0);
    for &group in groups {
        end += copy_group(wide, heads, group, GROUP, &mut out[end..][..SLACK]);
    }
    let Some(last) = events.len().checked_sub(1) else {
        return 0;
    };
    // Nothing could predict how many are left, so the last event is repeated to fill a group.
    let filled: [u32; GROUP - 1] = from_fn(|place| events[last.min(groups.len() * GROUP + place)]);
    end + copy_group(wide, heads, filled, rest.len(), &mut out[end..][..SLACK])
}

/// Says how many bytes the first `count` of the `group` take.
#[inline(always)]
fn copy_group<const N: usize>(
    wide: Option<Wide>,
    heads: &[Head],
    group: [u32; N],
    count: usize,
    out: &mut [u8],
) -> usize {
    // A large tick's frames outgrow the cache, so the bytes ahead are fetched before they are due.
    prefetch(wide, &out[SLACK - 1]);
    let mut end = 0;
    for (place, event) in group.into_iter().enumerate() {
        let Head(head) = &heads[event as usize];
        out[end..][..HEAD_LEN].copy_from_slice(head);
        end += select_unpredictable(place < count, usize::from(head[SHORT_EVENT]), 0);
    }
    end
}

#[inline(always)]
fn copy_any(page: &Page, events: &[u32], out: &mut [u8]) -> usize {
    let (heads, mut end) = (page.heads(), 0);
    for &event in events {
        let head = &heads[event as usize];
        out[end..][..HEAD_LEN].copy_from_slice(&head.0);
        end += head.short_len().unwrap_or_else(|| {
            let bytes = page.bytes_of(event);
            out[end..][..bytes.len()].copy_from_slice(bytes);
            bytes.len()
        });
    }
    end
}
