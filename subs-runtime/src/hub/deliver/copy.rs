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
    const HALF: usize = INLINE_LEN / 2;
    let (inline, longest) = (logged.inline(), logged.longest());
    if longest > SHORT_EVENT {
        copy_any(logged, events, out)
    } else if logged.is_of_one_length() {
        // As a byte, the compiler can see that it keeps a group within `SLACK`.
        let len = longest as u8;
        copy_short::<INLINE_LEN>(wide, inline, events, out, |_| len.into())
    } else if longest <= HALF {
        copy_short::<HALF>(wide, inline, events, out, len_of)
    } else {
        copy_short::<INLINE_LEN>(wide, inline, events, out, len_of)
    }
}

#[inline(always)]
fn len_of(InlineEvent(inline): &InlineEvent) -> usize {
    inline[SHORT_EVENT].into()
}

/// Copies `WIDTH` bytes of each event. It is quickest if `len_of` need not look at the event, since
/// then no write waits for a read to know its place.
#[inline(always)]
fn copy_short<const WIDTH: usize>(
    wide: Option<Wide>,
    inline: &[InlineEvent],
    events: &[u32],
    out: &mut [u8],
    len_of: impl Fn(&InlineEvent) -> usize + Copy,
) -> usize {
    let ((groups, rest), mut end) = (events.as_chunks::<GROUP>(), 0);
    for &group in groups {
        end += copy_group::<WIDTH, GROUP>(
            wide,
            inline,
            group,
            GROUP,
            &mut out[end..][..SLACK],
            len_of,
        );
    }
    let Some(last) = events.len().checked_sub(1) else {
        return 0;
    };
    // Nothing could predict how many are left, so the last event is repeated to fill a group.
    let filled: [u32; GROUP - 1] = from_fn(|place| events[last.min(groups.len() * GROUP + place)]);
    end + copy_group::<WIDTH, _>(wide, inline, filled, rest.len(), &mut out[end..][..SLACK], len_of)
}

/// Says how many bytes the first `count` of the `group` take.
#[inline(always)]
fn copy_group<const WIDTH: usize, const N: usize>(
    wide: Option<Wide>,
    inline: &[InlineEvent],
    group: [u32; N],
    count: usize,
    out: &mut [u8],
    len_of: impl Fn(&InlineEvent) -> usize,
) -> usize {
    // A large tick's frames outgrow the cache, so the bytes ahead are fetched before they are due.
    prefetch(wide, &out[SLACK - 1]);
    let (mut starts, mut end, mut counted) = ([0; N], 0, 0);
    for (place, event) in group.into_iter().enumerate() {
        starts[place] = end;
        end += len_of(&inline[event as usize]);
        counted = select_unpredictable(place < count, end, counted);
    }
    for (start, event) in starts.into_iter().zip(group) {
        out[start..][..WIDTH].copy_from_slice(&inline[event as usize].0[..WIDTH]);
    }
    counted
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
