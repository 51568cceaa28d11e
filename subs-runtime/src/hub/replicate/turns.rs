//! A tick's sessions in the order of their groups, to be served in parts.

use std::ops::Range;

use super::holdings::Holdings;
use super::viewers::{Scope, ViewerGroups};

/// Some sessions whose turns follow each other. Each has a *place* among them, from 0.
pub(crate) struct Turns<'a, 'h> {
    slots: &'a [u32],
    /// The place of the first among all the tick's turns.
    first: usize,
    /// The scope of each of the tick's groups, and where it ends.
    groups: &'a [(Scope, usize)],
    lent: Lent<'a, 'h>,
}

enum Lent<'a, 'h> {
    /// Everyone's holdings, which cannot be parted.
    BySlot(&'a mut [Holdings]),
    ByPlace(&'a mut [Option<&'h mut Holdings>]),
}

impl<'a, 'h> Turns<'a, 'h> {
    /// Everyone's turns, given the `holdings` of each slot.
    pub(crate) fn whole(all: &'a ViewerGroups, holdings: &'a mut [Holdings]) -> Self {
        Self { slots: &all.order, first: 0, groups: &all.groups, lent: Lent::BySlot(holdings) }
    }

    /// As `whole`, for several threads. It fills the two empty vectors.
    pub(crate) fn divisible(
        all: &'a ViewerGroups,
        holdings: &'h mut [Holdings],
        [by_slot, by_place]: &'a mut [Vec<Option<&'h mut Holdings>>; 2],
    ) -> Self {
        by_slot.extend(holdings.iter_mut().map(Some));
        by_place.extend(all.order.iter().map(|&slot| by_slot[slot as usize].take()));
        Self { slots: &all.order, first: 0, groups: &all.groups, lent: Lent::ByPlace(by_place) }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.slots.len()
    }

    /// Takes `count` turns off the front, or all if they cannot be parted.
    pub(crate) fn take(&mut self, count: usize) -> Self {
        let (lent, count) = match &mut self.lent {
            Lent::BySlot(all) => (Lent::BySlot(std::mem::take(all)), self.slots.len()),
            Lent::ByPlace(all) => {
                let (front, rest) = std::mem::take(all).split_at_mut(count);
                *all = rest;
                (Lent::ByPlace(front), count)
            }
        };
        let ((slots, rest), first) = (self.slots.split_at(count), self.first);
        (self.slots, self.first) = (rest, first + count);
        Self { slots, first, groups: self.groups, lent }
    }

    /// Each group's scope, and its places.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (&'a Scope, Range<usize>)> + use<'a, 'h> {
        let (first, len, mut start) = (self.first, self.len(), 0);
        let earlier = self.groups.partition_point(|&(_, end)| end <= first);
        self.groups[earlier..].iter().map_while(move |(scope, end)| {
            let end = len.min(end - first);
            (start < end).then(|| (scope, std::mem::replace(&mut start, end)..end))
        })
    }

    #[inline(always)]
    pub(crate) fn slot(&self, place: usize) -> usize {
        self.slots[place] as usize
    }

    #[inline(always)]
    pub(crate) fn holdings(&mut self, place: usize) -> &mut Holdings {
        match &mut self.lent {
            Lent::BySlot(all) => &mut all[self.slots[place] as usize],
            Lent::ByPlace(all) => all[place].as_mut().expect("a session has one turn"),
        }
    }
}
