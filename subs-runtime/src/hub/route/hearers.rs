//! Who would hear any of some events that are not being delivered.

use super::further::FurtherViews;
use super::nearby::{Nearby, Searcher};
use super::routes::{MergeSpace, Routes};
use crate::hub::world::{Sight, Views};
use crate::util::simd::Lanes;
use crate::wire::SessionId;

#[cold]
pub(crate) fn hearers(mut routes: Routes, views: &Views, lanes: Lanes) -> Vec<SessionId> {
    FurtherViews::default().route(views, &mut routes, lanes);
    routes.seal(views.slots());
    let mut seen: Vec<Vec<u32>> = vec![Vec::new(); views.slots()];
    let mut nearby = Nearby::default();
    let cells = nearby.arrange(views.by_slot(), &routes, lanes, false);
    Searcher::default().search(cells, &routes, lanes, &mut |matches| {
        matches.iter().for_each(|(slot, events)| seen[slot] = events.to_vec());
    });
    let mut space = MergeSpace::default();
    let hears = |session: &SessionId| {
        let slot = session.slot();
        let sees_all = views.by_slot()[slot].sight == Sight::World;
        let seen = if sees_all { routes.visible() } else { &seen[slot] };
        !routes.heard(slot, seen, &mut space).is_empty()
    };
    views.ids().filter(hears).collect()
}
