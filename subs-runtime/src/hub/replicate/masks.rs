//! Which candidates one session sees and holds, found with no branch on any of them.

use std::ops::Range;

use bytemuck::cast;
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::candidates::{BLOCKS_PER_WORD, Candidates};
use crate::hub::world::{EntitySlot, Sight, View, Views, distance_squared};
use crate::util::columns::{Block, LANES, above, keep, make_room};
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
            let (x, y, z) = (&x[index], &y[index], &z[index]);
            let (mut seen, mut near) = (0, 0);
            for block in 0..BLOCKS_PER_WORD {
                let points =
                    cast([x[block], y[block], if FLAT { Block::default() } else { z[block] }]);
                let [inner, outer] = match wide {
                    Some(simd) => within_vector::<FLAT, _>(simd, points, view.at, limits),
                    None => within_scalar(points, view.at, limits),
                };
                seen |= inner << (block * LANES);
                near |= if MARGIN { outer << (block * LANES) } else { 0 };
            }
            let (word, valid) = (&mut self.words[index], bits_in(&range, index));
            word.seen |= seen & valid;
            word.near |= near & valid;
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
    let mut mark_next = |slot: EntitySlot| {
        mark += 1;
        match marks.get_mut(position(slot)) {
            Some(found) => *found = mark,
            None => {
                std::hint::cold_path();
                others.push(mark - floor - 1);
            }
        }
    };
    let (fours, rest) = held.as_chunks::<4>();
    fours.iter().for_each(|four| four.iter().copied().for_each(&mut mark_next));
    rest.iter().copied().for_each(mark_next);
}

/// For each of the squared `limits`, a bit for each point that is within it.
#[inline(always)]
fn within_scalar([x, y, z]: [[f32; LANES]; 3], from: [f32; 3], limits: [f32; 2]) -> [u64; 2] {
    let is_within =
        |lane: usize, limit: f32| distance_squared([x[lane], y[lane], z[lane]], from) <= limit;
    limits.map(|limit| {
        (0..LANES).fold(0, |mask, lane| mask | u64::from(is_within(lane, limit)) << lane)
    })
}

#[inline(always)]
fn within_vector<const FLAT: bool, S: Simd>(
    simd: S,
    [x, y, z]: [[f32; LANES]; 3],
    from: [f32; 3],
    [inner, outer]: [f32; 2],
) -> [u64; 2] {
    let dx = f32x8::simd_from(simd, x) - f32x8::splat(simd, from[0]);
    let dy = f32x8::simd_from(simd, y) - f32x8::splat(simd, from[1]);
    let dz = f32x8::simd_from(simd, z) - f32x8::splat(simd, from[2]);
    let across = dx * dx + dy * dy;
    let squared = if FLAT { across } else { across + dz * dz };
    [
        squared.simd_le(f32x8::splat(simd, inner)).to_bitmask(),
        squared.simd_le(f32x8::splat(simd, outer)).to_bitmask(),
    ]
}
