//! Which candidates one session sees and holds, found with no branch on any of them.

use std::ops::Range;

use bytemuck::cast_slice;
use fearless_simd::prelude::*;

use super::candidates::{BLOCKS_PER_WORD, Candidates};
use crate::hub::world::{EntitySlot, Sight, View, Views, distance_squared};
use crate::util::columns::{Block, above, keep, load, make_room};
use crate::util::simd::Wide;
use crate::util::{ROW_LEN, growth};

/// What one session makes of 64 candidates.
#[derive(Clone, Copy, Default)]
pub(super) struct Word {
    /// Within the radius.
    pub seen: u64,
    /// Within the radius and the margin, if there is a margin.
    pub near: u64,
    /// Among the session's plain holdings.
    pub held: u64,
}

impl Word {
    #[inline(always)]
    pub(super) fn in_sight(&self) -> u64 {
        self.seen | self.held & self.near
    }
}

#[derive(Default)]
pub(super) struct Masks {
    pub words: Vec<Word>,
    /// For each candidate: if it is above `floor`, that plus one
    /// plus its place among the plain holdings. Raising `floor` forgets them all.
    marks: Vec<u32>,
    floor: u32,
    highest: u32,
}

/// The bits of word `word` that are in `range`.
#[inline(always)]
fn bits_in(range: &Range<usize>, word: usize) -> u64 {
    let below = |end: usize| {
        !u64::MAX.unbounded_shl(end.saturating_sub(word * ROW_LEN).min(ROW_LEN) as u32)
    };
    below(range.end) & !below(range.start)
}

impl Masks {
    /// Starts afresh, with what is `held`. Adds to `others` the places of those that are no candidates.
    #[inline(always)]
    pub(super) fn mark_held(
        &mut self,
        wide: Option<Wide>,
        candidates: &Candidates,
        held: &[EntitySlot],
        others: &mut Vec<u32>,
    ) {
        if self.highest.checked_add(held.len() as u32 + 1).is_none() {
            self.marks.fill(0);
            self.highest = 0;
        }
        (self.floor, self.highest) = (self.highest, self.highest + held.len() as u32);
        let padded = candidates.words() * ROW_LEN;
        let marks = &mut growth::at_least(&mut self.marks, padded)[..padded];
        mark(marks, self.floor, candidates, held, others);
        self.words.clear();
        for marks in marks.as_chunks::<ROW_LEN>().0 {
            self.words
                .push(Word { held: above(wide, marks, u32::MAX, self.floor), ..Word::default() });
        }
    }

    /// Where a candidate that is held lies among the plain holdings.
    #[inline(always)]
    pub(super) fn place_of(&self, position: usize) -> u32 {
        self.marks[position] - self.floor - 1
    }

    /// Adds what the session in `slot` sees.
    #[inline(always)]
    pub(super) fn mark_seen(
        &mut self,
        wide: Option<Wide>,
        candidates: &Candidates,
        views: &Views,
        slot: usize,
    ) {
        if views.by_slot()[slot].sight == Sight::World {
            for (index, word) in self.words.iter_mut().enumerate() {
                word.seen = bits_in(&(0..candidates.len), index);
            }
            return;
        }
        for (view, margin) in views.viewpoints(slot) {
            match (candidates.is_flat && view.at[2] == 0.0, margin > 0.0) {
                (true, false) => self.mark_from::<true, false>(wide, candidates, view, margin),
                (true, true) => self.mark_from::<true, true>(wide, candidates, view, margin),
                (false, false) => self.mark_from::<false, false>(wide, candidates, view, margin),
                (false, true) => self.mark_from::<false, true>(wide, candidates, view, margin),
            }
        }
    }

    #[inline(always)]
    fn mark_from<const FLAT: bool, const MARGIN: bool>(
        &mut self,
        wide: Option<Wide>,
        candidates: &Candidates,
        view: &View,
        margin: f32,
    ) {
        let range = candidates.in_space(view.space);
        let limits = [view.radius, view.radius + margin].map(|radius| radius * radius);
        let [x, y, z] =
            candidates.axes.each_ref().map(|column| column.as_chunks::<BLOCKS_PER_WORD>().0);
        for index in range.start / ROW_LEN..range.end.div_ceil(ROW_LEN) {
            let points = [&x[index], &y[index], &z[index]];
            let [seen, near] = within::<FLAT>(wide, points, view.at, limits);
            let (word, valid) = (&mut self.words[index], bits_in(&range, index));
            word.seen |= seen & valid;
            word.near |= if MARGIN { near & valid } else { 0 };
        }
    }

    /// The values of `column` for the candidates that `chosen` gives for each word.
    #[inline(always)]
    pub(super) fn select<'a>(
        &self,
        wide: Option<Wide>,
        column: &[Block],
        chosen: impl Fn(usize, &Word) -> u64,
        out: &'a mut Vec<Block>,
    ) -> &'a [u32] {
        let (out, mut len) = (make_room(out, self.words.len() * ROW_LEN), 0);
        let column = column.as_chunks::<BLOCKS_PER_WORD>().0;
        for (index, (word, blocks)) in self.words.iter().zip(column).enumerate() {
            len = keep(wide, blocks, &chosen(index, word).to_le_bytes(), out, len);
        }
        &out[..len]
    }
}

/// A function of its own, so that its loop has the registers.
#[inline(never)]
fn mark(
    marks: &mut [u32],
    floor: u32,
    candidates: &Candidates,
    held: &[EntitySlot],
    others: &mut Vec<u32>,
) {
    let (position, mut mark) = (candidates.positions(), floor);
    let mut mark_next = |position: usize| {
        mark += 1;
        match marks.get_mut(position) {
            Some(found) => *found = mark,
            None => {
                std::hint::cold_path();
                others.push(mark - floor - 1);
            }
        }
    };
    // Reads come before writes, since a read may wait to know where every earlier write goes.
    let (batches, rest) = held.as_chunks::<8>();
    for batch in batches {
        let mut positions = [0; 8];
        for (found, &slot) in positions.iter_mut().zip(batch) {
            *found = position(slot);
        }
        positions.into_iter().for_each(&mut mark_next);
    }
    rest.iter().for_each(|&slot| mark_next(position(slot)));
}

/// The x, y and z of a word's candidates.
type Points<'a> = [&'a [Block; BLOCKS_PER_WORD]; 3];

/// For each of the squared `limits`, a bit for each point that is within it.
#[inline(always)]
fn within<const FLAT: bool>(
    wide: Option<Wide>,
    points: Points<'_>,
    from: [f32; 3],
    limits: [f32; 2],
) -> [u64; 2] {
    match wide {
        Some(Wide { widest: Some(simd), .. }) => {
            within_vector::<FLAT, _>(simd, points, from, limits)
        }
        Some(Wide { simd, .. }) => within_vector::<FLAT, _>(simd, points, from, limits),
        None => within_scalar(points, from, limits),
    }
}

#[inline(always)]
fn within_scalar([x, y, z]: Points<'_>, from: [f32; 3], limits: [f32; 2]) -> [u64; 2] {
    let [x, y, z]: [&[f32]; 3] = [cast_slice(x), cast_slice(y), cast_slice(z)];
    let mut masks = [0; 2];
    for lane in 0..ROW_LEN {
        let squared = distance_squared([x[lane], y[lane], z[lane]], from);
        for (mask, limit) in masks.iter_mut().zip(limits) {
            *mask |= u64::from(squared <= limit) << lane;
        }
    }
    masks
}

#[inline(always)]
fn within_vector<const FLAT: bool, S: Simd>(
    simd: S,
    [x, y, z]: Points<'_>,
    from: [f32; 3],
    limits: [f32; 2],
) -> [u64; 2] {
    let mut masks = [0; 2];
    for index in 0..ROW_LEN / S::f32s::LEN {
        let dx = load::<S, S::f32s>(simd, x, index) - S::f32s::splat(simd, from[0]);
        let dy = load::<S, S::f32s>(simd, y, index) - S::f32s::splat(simd, from[1]);
        let dz = load::<S, S::f32s>(simd, z, index) - S::f32s::splat(simd, from[2]);
        let across = dx * dx + dy * dy;
        let squared = if FLAT { across } else { across + dz * dz };
        for (mask, limit) in masks.iter_mut().zip(limits) {
            let within = squared.simd_le(S::f32s::splat(simd, limit));
            *mask |= within.to_bitmask() << (index * S::f32s::LEN);
        }
    }
    masks
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;
    use crate::util::simd::Lanes;

    /// A tick takes only the widest path that its processor has.
    #[test]
    fn every_width_gives_the_same_masks() {
        let column = |step: usize| -> [u32; ROW_LEN] {
            from_fn(|lane| ((lane * step % 41) as f32).to_bits())
        };
        let [x, y, z] = [7, 11, 13].map(|step| bytemuck::cast(column(step)));
        let masks = |wide: Option<Wide>| {
            let [inner, outer] = within::<false>(wide, [&x, &y, &z], [20.0; 3], [300.0, 500.0]);
            [inner, outer, above(wide, &column(7), u32::MAX, 20f32.to_bits())]
        };
        let [plain, eight, sixteen] = Lanes::all().map(|lanes| lanes.run_widest(masks));
        assert!(plain.iter().all(|mask| (8..56).contains(&mask.count_ones())), "{plain:?}");
        assert_eq!([eight, sixteen], [plain; 2]);
    }
}
