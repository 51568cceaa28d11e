//! The model of the world. It asks every session about every entity.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use subs_runtime::EntityId;

use super::script::{Action, Crowd, Viewpoint, Write};
use super::set::*;
use crate::scene::{is_point, is_radius, within};
use crate::script::{Circle, Look, Place, Player};

pub(super) struct State {
    pub tag: Tag,
    pub bytes: Vec<u8>,
    pub changed_at: u64,
    route: Route,
}

#[derive(Default)]
struct Entity {
    net_id: u64,
    owner: Option<Player>,
    place: Option<Place>,
    is_hidden: bool,
    shown_to: Vec<Crowd>,
    states: BTreeMap<Tag, Rc<State>>,
    /// This tick's last write of each state.
    written: BTreeMap<Tag, Option<Set>>,
}

struct Eye {
    /// The entity that it follows, if any.
    followed: Option<EntityId>,
    place: Option<Place>,
    radius: f32,
    margin: f32,
}

#[derive(Default)]
struct Watcher {
    has_interest: bool,
    sees_world: bool,
    eyes: Vec<Eye>,
    groups: Vec<Circle>,
    /// It hears their events in this tick, but has lost their state.
    leaving: Vec<Circle>,
}

/// An entity that a session should hold.
pub(super) struct Wanted {
    /// Those that are routed to the session, by their tags.
    pub states: Vec<Rc<State>>,
    /// If so, it should hold it only if it does already.
    pub is_in_margin: bool,
    pub is_own: bool,
    /// The square of how far it is from the nearest viewpoint, if that has a meaning.
    pub distance: Option<f32>,
}

/// By net id.
pub(super) type View = BTreeMap<u64, Wanted>;

#[derive(Default)]
pub(super) struct World {
    watchers: BTreeMap<Player, Watcher>,
    joined: usize,
    living: BTreeMap<EntityId, Entity>,
    /// Despawned in this tick. Events and followers find these, and not a newcomer with the id.
    dying: BTreeMap<EntityId, Entity>,
    despawned: BTreeSet<EntityId>,
    worker_writes: Vec<(usize, EntityId, Write)>,
    net_ids: u64,
    pub ignored_calls: u64,
}

impl World {
    fn entity(&self, id: EntityId) -> Option<&Entity> {
        self.dying.get(&id).or(self.living.get(&id))
    }

    pub(super) fn net_id(&self, id: EntityId) -> u64 {
        self.entity(id).map_or(0, |entity| entity.net_id)
    }

    pub(super) fn entities(&self) -> usize {
        self.living.len()
    }

    pub(super) fn has_interest(&self, player: Player) -> bool {
        self.watchers[&player].has_interest
    }

    /// The net ids of the entities that end with this tick, and that a session could hold.
    pub(super) fn ending(&self) -> BTreeSet<u64> {
        self.dying.values().map(|entity| entity.net_id).collect()
    }

    pub(super) fn apply(&mut self, action: &Action) {
        match *action {
            Action::Join { .. } => {
                self.watchers.insert(self.joined, Watcher::default());
                self.joined += 1;
            }
            Action::Look(player, viewpoint) => self.look(player, &[viewpoint]),
            Action::Looks(player, ref viewpoints) => self.look(player, viewpoints),
            Action::JoinGroup(player, group) => {
                if let Some(watcher) = self.watchers.get_mut(&player) {
                    watcher.groups.push(group);
                    watcher.leaving.retain(|&left| left != group);
                }
            }
            Action::LeaveGroup(player, group) => {
                self.watchers.entry(player).and_modify(|watcher| watcher.leaving.push(group));
            }
            Action::Write(id, ref write) => self.write(id, write),
            Action::WorkerWrite(0, id, ref write) => self.write_as_worker(id, write),
            Action::WorkerWrite(worker, id, ref write) => {
                self.worker_writes.push((worker, id, write.clone()));
            }
            Action::Spawn(id) => self.change(id, |_| {}),
            Action::Despawn(id) => {
                self.despawned.insert(id);
                if let Some(entity) = self.living.remove(&id) {
                    self.dying.entry(id).or_insert(entity);
                }
            }
            Action::SetOwner(id, player) if self.watchers.contains_key(&player) => {
                self.change(id, |entity| entity.owner = Some(player));
            }
            Action::ClearOwner(id) => self.change_living(id, |entity| entity.owner = None),
            Action::Hide(id) => self.change(id, |entity| entity.is_hidden = true),
            Action::Unhide(id) => self.change_living(id, |entity| entity.is_hidden = false),
            Action::Show(_, Crowd::Only(player)) if !self.watchers.contains_key(&player) => {}
            Action::Show(id, crowd) => self.change(id, |entity| entity.shown_to.push(crowd)),
            Action::Unshow(id, crowd) => {
                self.change_living(id, |entity| entity.shown_to.retain(|&shown| shown != crowd));
            }
            _ => {}
        }
    }

    pub(super) fn remove(&mut self, player: Player) {
        self.watchers.remove(&player);
    }

    fn look(&mut self, player: Player, viewpoints: &[Viewpoint]) {
        let is_valid = |&(look, margin): &Viewpoint| {
            is_radius(margin)
                && match look {
                    Look::Around(place, radius) => is_point(place.at) && is_radius(radius),
                    Look::Follow(_, radius) => is_radius(radius),
                    _ => true,
                }
        };
        if viewpoints.len() > 16 || !viewpoints.iter().all(is_valid) {
            self.ignored_calls += 1;
            return;
        }
        let Some(watcher) = self.watchers.get_mut(&player) else { return };
        watcher.has_interest = viewpoints.iter().any(|(look, _)| !matches!(look, Look::None));
        watcher.sees_world = viewpoints.iter().any(|(look, _)| matches!(look, Look::World));
        let earlier = std::mem::take(&mut watcher.eyes);
        for &(look, margin) in viewpoints.iter().filter(|_| !watcher.sees_world) {
            let (followed, place, radius) = match look {
                Look::Around(place, radius) => (None, Some(place), radius),
                Look::Follow(id, radius) => {
                    let same = earlier.iter().filter(|eye| eye.followed == Some(id));
                    (Some(id), same.filter_map(|eye| eye.place).next(), radius)
                }
                _ => continue,
            };
            watcher.eyes.push(Eye { followed, place, radius, margin });
        }
    }

    fn change(&mut self, id: EntityId, change: impl FnOnce(&mut Entity)) {
        if id == EntityId::NONE {
            self.ignored_calls += 1;
            return;
        }
        change(self.living.entry(id).or_insert_with(|| {
            self.net_ids += 1;
            Entity { net_id: self.net_ids, ..Entity::default() }
        }));
    }

    fn change_living(&mut self, id: EntityId, change: impl FnOnce(&mut Entity)) {
        self.living.entry(id).and_modify(change);
    }

    fn write(&mut self, id: EntityId, write: &Write) {
        match write {
            Write::Unset(_) => self.change_living(id, |entity| entity.write(write)),
            _ if is_valid(write) || id == EntityId::NONE => {
                self.change(id, |entity| entity.write(write));
            }
            Write::Set(_) => {}
            Write::Move(_) | Write::Teleport(_) => self.ignored_calls += 1,
        }
    }

    /// It never brings back what was despawned in this tick, but does move it for the tick's events.
    fn write_as_worker(&mut self, id: EntityId, write: &Write) {
        let has_ended = self.despawned.contains(&id) && !self.living.contains_key(&id);
        if has_ended && id != EntityId::NONE && is_valid(write) {
            self.dying.entry(id).and_modify(|entity| entity.write(write));
        } else {
            self.write(id, write);
        }
    }

    /// Does what waits for the end of the tick. Then the world is what the tick's frames show.
    pub(super) fn settle(&mut self, tick: u64) {
        let mut writes = std::mem::take(&mut self.worker_writes);
        writes.sort_by_key(|&(worker, ..)| worker);
        writes.iter().for_each(|(_, id, write)| self.write_as_worker(*id, write));

        for id in self.living.keys().copied().collect::<Vec<_>>() {
            for (tag, state) in std::mem::take(&mut self.living.get_mut(&id).unwrap().written) {
                let state = state.map(|state| (state.bytes(|id| self.net_id(id)), state.route()));
                let states = &mut self.living.get_mut(&id).unwrap().states;
                let same = |old: &Rc<State>| state.as_ref().is_some_and(|new| new.0 == old.bytes);
                let changed_at =
                    states.remove(&tag).filter(same).map_or(tick, |old| old.changed_at);
                if let Some((bytes, route)) = state {
                    states.insert(tag, Rc::new(State { tag, bytes, changed_at, route }));
                }
            }
        }
        let mut watchers = std::mem::take(&mut self.watchers);
        for eye in watchers.values_mut().flat_map(|watcher| &mut watcher.eyes) {
            eye.place = self.place_of(eye);
        }
        self.watchers = watchers;
    }

    pub(super) fn end_tick(&mut self) {
        for watcher in self.watchers.values_mut() {
            let leaving = std::mem::take(&mut watcher.leaving);
            watcher.groups.retain(|group| !leaving.contains(group));
        }
        self.dying.clear();
        self.despawned.clear();
    }

    fn place_of(&self, eye: &Eye) -> Option<Place> {
        eye.followed.and_then(|id| self.entity(id)?.place).or(eye.place)
    }

    /// Whether `place` is within the `reach` of one of the watcher's viewpoints.
    fn is_near(
        &self,
        watcher: &Watcher,
        place: Option<Place>,
        reach: impl Fn(&Eye) -> f32,
    ) -> bool {
        let is_near = |eye: &Eye| {
            self.place_of(eye).zip(place).is_some_and(|(from, to)| within(to, from, reach(eye)))
        };
        watcher.sees_world || watcher.eyes.iter().any(is_near)
    }

    /// Whether an event that is routed through `id`, and has that `radius`, reaches the player.
    fn hears_through(&self, player: Player, id: EntityId, radius: Option<f32>) -> bool {
        let watcher = self.watchers.get(&player).filter(|watcher| watcher.has_interest);
        let Some((watcher, entity)) = watcher.zip(self.entity(id)) else { return false };
        let reach = |eye: &Eye| radius.map_or(eye.radius, |radius| radius.min(eye.radius));
        (!entity.is_hidden || entity.owner == Some(player))
            && self.is_near(watcher, entity.place, reach)
            || entity.is_shown_to(player, |group| watcher.groups.contains(&group))
                && radius.is_none_or(|radius| self.is_near(watcher, entity.place, |_| radius))
    }

    pub(super) fn sees(&self, player: Player, id: EntityId) -> bool {
        self.hears_through(player, id, None)
    }

    pub(super) fn is_dropped(&self, event: &Set) -> bool {
        match event {
            Set::Echo(Echo { at: [x, y] }) => !is_point([*x, *y, 0.0]),
            _ => named(event).into_iter().all(|id| self.entity(id).is_none()),
        }
    }

    pub(super) fn hears(&self, player: Player, event: &Set) -> bool {
        match *event {
            Set::Echo(Echo { at: [x, y] }) => {
                let place = Some(Place { space: 0, at: [x, y, 0.0] });
                self.is_near(&self.watchers[&player], place, |eye| eye.radius)
            }
            Set::Cry(Cry { speaker }) => self.hears_through(player, speaker, Some(5.0)),
            _ => named(event).into_iter().any(|id| self.sees(player, id)),
        }
    }

    /// What the player should hold. Call it after `settle`.
    pub(super) fn view(&self, player: Player) -> View {
        let watcher = &self.watchers[&player];
        let is_member =
            |group| watcher.groups.contains(&group) && !watcher.leaving.contains(&group);
        let wanted = |entity: &Entity| {
            let is_own = entity.owner == Some(player);
            let place = entity.place.filter(|_| !entity.is_hidden);
            let mut is_known = is_own
                || entity.is_shown_to(player, is_member)
                || watcher.sees_world && !entity.is_hidden;
            let (mut is_in_margin, mut distance) = (false, None::<f32>);
            for eye in &watcher.eyes {
                let Some((from, to)) = eye.place.zip(place) else { continue };
                if from.space == to.space {
                    let [dx, dy, dz] =
                        [to.at[0] - from.at[0], to.at[1] - from.at[1], to.at[2] - from.at[2]];
                    let (squared, outer) = (dx * dx + dy * dy + dz * dz, eye.radius + eye.margin);
                    is_known |= squared <= eye.radius * eye.radius;
                    is_in_margin |= squared <= outer * outer;
                    distance = Some(distance.map_or(squared, |other| other.min(squared)));
                }
            }
            if !is_known && !is_in_margin {
                return None;
            }
            let is_routed = |state: &&Rc<State>| match state.route {
                Route::Known => true,
                Route::Owner => is_own,
                Route::Group(group) => is_member(group),
            };
            let states: Vec<_> = entity.states.values().filter(is_routed).cloned().collect();
            let wanted = Wanted { states, is_in_margin: !is_known, is_own, distance };
            (!wanted.states.is_empty()).then_some((entity.net_id, wanted))
        };
        self.living.values().filter(|_| watcher.has_interest).filter_map(wanted).collect()
    }
}

impl Entity {
    fn is_shown_to(&self, player: Player, is_member: impl Fn(Circle) -> bool) -> bool {
        self.shown_to.iter().any(|&crowd| match crowd {
            Crowd::Everyone => true,
            Crowd::Only(only) => only == player,
            Crowd::Circle(group) => is_member(group),
        })
    }

    fn write(&mut self, write: &Write) {
        let space = self.place.map_or(0, |place| place.space);
        match write {
            Write::Set(state) => {
                self.place = state.position().map(|at| Place { space, at }).or(self.place);
                self.written.insert(state.tag(), Some(state.clone()));
            }
            Write::Unset(state) => drop(self.written.insert(state.tag(), None)),
            Write::Move(at) => self.place = Some(Place { space, at: *at }),
            Write::Teleport(place) => self.place = Some(*place),
        }
    }
}

fn is_valid(write: &Write) -> bool {
    match write {
        Write::Set(state) => state.is_valid(),
        Write::Unset(_) => true,
        Write::Move(at) | Write::Teleport(Place { at, .. }) => is_point(*at),
    }
}

/// The entities through which an event is routed.
fn named(event: &Set) -> Vec<EntityId> {
    match *event {
        Set::Blow(Blow { attacker, target }) => vec![attacker, target],
        Set::Cry(Cry { speaker: id })
        | Set::Glance(Glance { who: id })
        | Set::Tale(Tale { about: id, .. }) => vec![id],
        _ => Vec::new(),
    }
}
