//! Puts a shard's sessions in groups that can share their candidates, neighbours one after another.

use std::array::from_fn;
use std::ops::Range;

use super::context::Replication;
use super::grid::{Bounds, Coordinates};
use crate::hub::route::reach;
use crate::hub::world::{Sight, View};
use crate::schema::SpaceId;
use crate::util::simd::{Wide, prefetch};

/// A session's position in its shard takes this many bits of a sort key.
const INDEX_BITS: u32 = 24;
/// A square's sessions are sorted by its quarters. A group of this many ends with its quarter, since
/// smaller bounds then save more than another gathering costs.
const CROWD: usize = 12;
/// How many places ahead a view is brought into the cache.
const FETCH_AHEAD: usize = 12;

/// Where some sessions look.
#[derive(Clone, Copy)]
pub(crate) struct Scope(pub(super) ScopeKind);

#[derive(Clone, Copy)]
pub(super) enum ScopeKind {
    Nowhere,
    World,
    Within(Bounds),
    /// The viewpoints of the one session in this slot.
    Viewpoints(usize),
}

/// What the sessions of a group have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Key {
    Nowhere,
    World,
    /// A square of `1 << scale` cells, about as wide as their radii.
    Square {
        space: SpaceId,
        scale: u32,
        at: Coordinates,
    },
    Alone(usize),
}

impl Key {
    /// Equal keys have equal ranks, and near ones have near ranks. A collision only splits a group.
    #[inline]
    fn rank(self) -> u64 {
        match self {
            Self::Nowhere => 0,
            Self::World => 1,
            Self::Alone(_) => 2,
            Self::Square { space, scale, at: [x, y, z] } => {
                let space = space.get().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56;
                let parts = [(scale, 3), (z, 7), (y, 10), (x, 10)];
                parts.iter().fold(space, |rank, &(part, bits)| {
                    rank << bits | u64::from(part) & ((1 << bits) - 1)
                })
            }
        }
    }
}

/// Where an entity may be that `view` sees, or keeps by its `margin`.
#[inline]
pub(super) fn bounds_of(view: &View, margin: f32) -> Bounds {
    let reach = reach(view.radius + margin);
    let corner = |offset: f32| view.at.map(|at| at + offset);
    Bounds { space: view.space, low: corner(-reach), high: corner(reach) }
}

/// The key of the session in `slot`, and where it looks.
#[inline(always)]
fn classify(context: &Replication<'_>, slot: usize) -> (Key, ScopeKind) {
    let (grid, view) = (&context.store.grid, &context.views.by_slot()[slot]);
    let (margin, further) = context.views.extras(slot);
    match view.sight {
        Sight::World => (Key::World, ScopeKind::World),
        _ if !further.is_empty() => (Key::Alone(slot), ScopeKind::Viewpoints(slot)),
        _ if view.has_viewpoint() => {
            let scale = (((view.radius + margin) / grid.width()) as u32).max(1).ilog2();
            let at = grid.coordinates(view.at).map(|cell| cell >> scale);
            (
                Key::Square { space: view.space, scale, at },
                ScopeKind::Within(bounds_of(view, margin)),
            )
        }
        _ => (Key::Nowhere, ScopeKind::Nowhere),
    }
}

#[derive(Default)]
pub(crate) struct ViewerGroups {
    ranked: Vec<u64>,
    /// Positions in the shard, group by group.
    order: Vec<u32>,
    /// Each group's scope, and where it ends in `order`.
    groups: Vec<(Scope, usize)>,
}

impl ViewerGroups {
    /// Takes every session of the shard that has these `slots`.
    #[inline(always)]
    pub(crate) fn arrange(
        &mut self,
        wide: Option<Wide>,
        context: &Replication<'_>,
        slots: Range<usize>,
    ) {
        let (first, views) = (slots.start, &context.views.by_slot()[slots]);
        self.ranked.clear();
        for (index, view) in views.iter().enumerate() {
            if view.session(first + index).is_some() {
                let (key, _) = classify(context, first + index);
                let rank = key.rank() << 2 | context.store.grid.quarter(view.at);
                self.ranked.push(rank << INDEX_BITS | index as u64);
            }
        }
        self.ranked.sort_unstable();
        self.order.clear();
        self.order
            .extend(self.ranked.iter().map(|ranked| (ranked & ((1 << INDEX_BITS) - 1)) as u32));

        self.groups.clear();
        let (mut last_key, mut start) = (None, 0);
        for (place, index) in self.order.iter().map(|&index| index as usize).enumerate() {
            if let Some(&later) = self.order.get(place + FETCH_AHEAD) {
                prefetch(wide, &views[later as usize]);
            }
            let (key, scope) = classify(context, first + index);
            let is_split = place - start >= CROWD
                && (self.ranked[place] ^ self.ranked[place - 1]) >> INDEX_BITS != 0;
            match self.groups.last_mut().filter(|_| last_key == Some(key) && !is_split) {
                Some((Scope(shared), end)) => {
                    *end = place + 1;
                    if let (ScopeKind::Within(shared), ScopeKind::Within(own)) = (shared, scope) {
                        shared.low = from_fn(|axis| shared.low[axis].min(own.low[axis]));
                        shared.high = from_fn(|axis| shared.high[axis].max(own.high[axis]));
                    }
                }
                None => {
                    (last_key, start) = (Some(key), place);
                    self.groups.push((Scope(scope), place + 1));
                }
            }
        }
    }

    /// Positions in the shard, in the order of their turns.
    pub(crate) fn order(&self) -> &[u32] {
        &self.order
    }

    /// Each group's scope, and its part of `order`.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Scope, Range<usize>)> {
        let mut start = 0;
        self.groups
            .iter()
            .map(move |(scope, end)| (scope, std::mem::replace(&mut start, *end)..*end))
    }
}
