//! Puts sessions in groups that can share their candidates, neighbours one after another.

use std::array::from_fn;

use super::grid::{Bounds, CellSize, Coordinates};
use crate::hub::route::reach;
use crate::hub::world::{Sight, View, Views};
use crate::schema::SpaceId;
use crate::util::simd::{Wide, prefetch};

/// A session's slot takes this many bits of a sort key.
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
fn classify(views: &Views, size: CellSize, slot: usize) -> (Key, ScopeKind) {
    let view = &views.by_slot()[slot];
    let (margin, further) = views.extras(slot);
    match view.sight {
        Sight::World => (Key::World, ScopeKind::World),
        _ if !further.is_empty() => (Key::Alone(slot), ScopeKind::Viewpoints(slot)),
        _ if view.has_viewpoint() => {
            let scale = (((view.radius + margin) / size.width) as u32).max(1).ilog2();
            let at = size.coordinates(view.at).map(|cell| cell >> scale);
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
    /// Slots, group by group.
    pub(super) order: Vec<u32>,
    /// Each group's scope, and where it ends in `order`.
    pub(super) groups: Vec<(Scope, usize)>,
}

impl ViewerGroups {
    #[inline(always)]
    pub(crate) fn arrange(&mut self, wide: Option<Wide>, all: &Views, size: CellSize) {
        let views = all.by_slot();
        self.ranked.clear();
        for (index, view) in views.iter().enumerate() {
            if view.session(index).is_some() {
                let (key, _) = classify(all, size, index);
                let rank = key.rank() << 2 | size.quarter(view.at);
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
            let (key, scope) = classify(all, size, index);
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
}
