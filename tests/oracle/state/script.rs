//! What happens in a random world that has state. The events' script supplies its terrain.

use std::collections::HashMap;

use fastrand::Rng;
use subs_runtime::prelude::*;

use super::set::*;
use crate::events::{Party, Team};
use crate::script::{self, Circle, Look, Place, Player, Size, pick};

/// A look and its margin.
pub(super) type Viewpoint = (Look, f32);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Crowd {
    Circle(Circle),
    Everyone,
    Only(Player),
}

/// What the hub and an emitter can both do to an entity.
#[derive(Clone, Debug)]
pub(super) enum Write {
    Set(Set),
    /// Only the value's type matters.
    Unset(Set),
    Move([f32; 3]),
    Teleport(Place),
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Join {
        is_old: bool,
    },
    Leave(Player),
    Kick(Player),
    Stall(Player),
    Resume(Player),
    Look(Player, Viewpoint),
    Looks(Player, Vec<Viewpoint>),
    JoinGroup(Player, Circle),
    LeaveGroup(Player, Circle),
    Write(EntityId, Write),
    /// By the emitter of this number.
    WorkerWrite(usize, EntityId, Write),
    Spawn(EntityId),
    Despawn(EntityId),
    SetOwner(EntityId, Player),
    ClearOwner(EntityId),
    Hide(EntityId),
    Unhide(EntityId),
    Show(EntityId, Crowd),
    Unshow(EntityId, Crowd),
    Emit(Set),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub first_tick: u64,
    pub log_ticks: u32,
    pub frame_bytes: usize,
    pub state_bytes: usize,
    /// Whether ticks end with `tick_with_state`.
    pub has_raw_state: bool,
}

pub(super) struct Script {
    rng: Rng,
    size: Size,
    pub limits: Limits,
    pub land: script::Script,
    /// Whether nearly all that happens is that bodies move, as in the hub's quickest case.
    is_plain: bool,
    has_margins: bool,
    /// By player, whether it last had several viewpoints.
    has_several: Vec<bool>,
    stalled: Vec<Player>,
    shown: Vec<(EntityId, Crowd)>,
    hidden: Vec<EntityId>,
    positions: HashMap<EntityId, [f32; 3]>,
    values: HashMap<(EntityId, Tag), Set>,
    marks: u32,
}

fn take_any<T>(rng: &mut Rng, list: &mut Vec<T>) -> Option<T> {
    (!list.is_empty()).then(|| list.swap_remove(rng.usize(..list.len())))
}

impl Script {
    pub(super) fn new(seed: u64, size: Size) -> Self {
        let mut rng = Rng::with_seed(!seed);
        let land = script::Script::new(seed, size);
        let (frame_bytes, state_bytes) = pick(
            &mut rng,
            &[
                (400, 96),
                (400, 32_768),
                (700, 130),
                (4096, 300),
                (65_536, 96),
                (65_536, 1500),
                (65_536, 32_768),
                (65_536, 32_768),
            ],
        );
        let script::Limits { first_tick, log_ticks, .. } = land.limits;
        let has_raw_state = rng.u8(..5) == 0;
        Self {
            size,
            limits: Limits { first_tick, log_ticks, frame_bytes, state_bytes, has_raw_state },
            land,
            is_plain: rng.u8(..4) == 0,
            has_margins: rng.u8(..3) > 0,
            has_several: Vec::new(),
            stalled: Vec::new(),
            shown: Vec::new(),
            hidden: Vec::new(),
            positions: HashMap::new(),
            values: HashMap::new(),
            marks: 0,
            rng,
        }
    }

    pub(super) fn opening(&mut self) -> Vec<Action> {
        let mut actions = Vec::new();
        for entity in (0..self.size.entities).map(EntityId::new) {
            self.create(entity, &mut actions);
        }
        for _ in 0..self.size.sessions {
            self.join(&mut actions);
        }
        actions
    }

    pub(super) fn tick(&mut self) -> Vec<Action> {
        let mut actions = Vec::new();
        let pace = pick(&mut self.rng, &[0, 1, 4, 4, 4]);
        for _ in 0..self.rng.usize(..=pace * (2 + self.size.sessions / 8)) {
            self.change_session(&mut actions);
        }
        let mut groups: Vec<Vec<Action>> = Vec::new();
        for _ in 0..self.rng.usize(..=pace * (2 + self.size.entities as usize / 4)) {
            groups.push(self.change_entity());
        }
        let events = pick(&mut self.rng, &[0, 0, 2, self.size.events]);
        for _ in 0..self.rng.usize(..=events) {
            groups.push(vec![Action::Emit(self.event())]);
        }
        self.rng.shuffle(&mut groups);
        let at = pick(&mut self.rng, &[0, actions.len()]);
        actions.splice(at..at, groups.into_iter().flatten());
        actions
    }

    /// Two ticks. In the second, half of the sessions are skipped, and there are more exits than a
    /// small budget has room for.
    pub(super) fn ending(&mut self) -> [Vec<Action>; 2] {
        let mut ticks =
            [(0..self.has_several.len()).step_by(2).map(Action::Stall).collect(), vec![]];
        for entity in (0..self.size.entities).map(EntityId::new) {
            match self.rng.u8(..10) {
                0 | 1 => ticks[0].push(Action::Despawn(entity)),
                2..9 => ticks[1].push(Action::Despawn(entity)),
                _ => {}
            }
        }
        ticks
    }

    fn create(&mut self, entity: EntityId, actions: &mut Vec<Action>) {
        let place = self.land.place();
        self.positions.insert(entity, place.at);
        actions.push(Action::Write(entity, Write::Teleport(place)));
        for _ in 0..self.rng.usize(1..4) {
            actions.push(Action::Write(entity, Write::Set(self.state(entity))));
        }
    }

    fn join(&mut self, actions: &mut Vec<Action>) {
        let player = self.has_several.len();
        self.has_several.push(false);
        actions.push(Action::Join { is_old: self.rng.u8(..12) == 0 });
        if self.rng.u8(..10) > 0 {
            actions.push(self.look(player));
            actions.push(Action::SetOwner(self.land.entity(), player));
            actions.push(Action::JoinGroup(player, self.land.circle()));
        }
    }

    /// Players who have left are picked too: their ids are stale.
    fn change_session(&mut self, actions: &mut Vec<Action>) {
        let player = self.rng.usize(..self.has_several.len());
        let action = match self.rng.u8(..100) {
            0..5 => return self.join(actions),
            5..8 => Action::Leave(player),
            8 => Action::Kick(player),
            9..22 => {
                self.stalled.push(player);
                Action::Stall(player)
            }
            22..42 => Action::Resume(take_any(&mut self.rng, &mut self.stalled).unwrap_or(player)),
            42..54 => Action::JoinGroup(player, self.land.circle()),
            54..68 => Action::LeaveGroup(player, self.land.circle()),
            _ => self.look(player),
        };
        actions.push(action);
    }

    fn look(&mut self, player: Player) -> Action {
        let had_several = self.has_several[player];
        let count = match self.rng.u8(..40) {
            0 => pick(&mut self.rng, &[0, 16, 17]),
            1..9 => self.rng.usize(1..5),
            // Only `set_interests` looks for a follower's last viewpoint among several.
            _ if had_several => 1,
            _ => return Action::Look(player, self.viewpoint()),
        };
        self.has_several[player] |= count > 1;
        Action::Looks(player, (0..count).map(|_| self.viewpoint()).collect())
    }

    fn viewpoint(&mut self) -> Viewpoint {
        let margin = if self.has_margins { pick(&mut self.rng, &[0.0, 0.25, 1.0]) } else { 0.0 };
        (self.land.look(), if margin > 0.0 { margin * self.land.radius() } else { 0.0 })
    }

    /// Gives actions that stay together.
    fn change_entity(&mut self) -> Vec<Action> {
        let entity = self.land.entity();
        let choices = if self.is_plain && self.rng.u8(..10) > 0 { 50 } else { 100 };
        let action = match self.rng.u8(..choices) {
            0..35 => Action::Write(entity, self.write(entity)),
            35..50 => Action::WorkerWrite(self.rng.usize(1..4), entity, self.write(entity)),
            50..53 if entity != EntityId::NONE => {
                // Emitter 0 shares its order with the hub's writes and despawns.
                let first = Action::WorkerWrite(0, entity, self.write(entity));
                let unset = Action::Write(entity, Write::Unset(self.state(entity)));
                return vec![first, if self.rng.bool() { unset } else { Action::Despawn(entity) }];
            }
            50..54 => Action::Spawn(entity),
            54..59 => Action::Despawn(entity),
            59..65 => {
                let mut actions = vec![Action::Despawn(entity)];
                self.create(entity, &mut actions);
                return actions;
            }
            65..68 => {
                let mut actions = Vec::new();
                self.create(entity, &mut actions);
                return actions;
            }
            68..76 => Action::SetOwner(entity, self.player()),
            76..78 => Action::ClearOwner(entity),
            78..83 => {
                self.hidden.push(entity);
                Action::Hide(entity)
            }
            83..88 => Action::Unhide(take_any(&mut self.rng, &mut self.hidden).unwrap_or(entity)),
            88..94 => {
                // Often one that is hidden, or shown already.
                let likely = [self.hidden.last(), self.shown.last().map(|(shown, _)| shown), None];
                let entity = *pick(&mut self.rng, &likely).unwrap_or(&entity);
                let crowd = self.crowd();
                self.shown.push((entity, crowd));
                Action::Show(entity, crowd)
            }
            _ => {
                let shown = take_any(&mut self.rng, &mut self.shown);
                let (entity, crowd) = shown.unwrap_or_else(|| (entity, self.crowd()));
                Action::Unshow(entity, crowd)
            }
        };
        vec![action]
    }

    /// One whose `Join` is in an earlier tick, or may be later in this one.
    fn player(&mut self) -> Player {
        self.rng.usize(..self.has_several.len())
    }

    fn crowd(&mut self) -> Crowd {
        match self.rng.u8(..6) {
            0 => Crowd::Everyone,
            1 | 2 => Crowd::Only(self.player()),
            _ => Crowd::Circle(self.land.circle()),
        }
    }

    fn write(&mut self, entity: EntityId) -> Write {
        match self.rng.u8(..if self.is_plain { 170 } else { 200 }) {
            0..150 => Write::Set(self.state(entity)),
            150..165 => Write::Move(self.step(entity)),
            165..175 => {
                let place = self.land.place();
                self.positions.insert(entity, place.at);
                Write::Teleport(place)
            }
            _ => Write::Unset(self.state(entity)),
        }
    }

    /// Mostly not far from where it was.
    fn step(&mut self, entity: EntityId) -> [f32; 3] {
        let from = self.positions.get(&entity).copied().filter(|_| self.rng.u8(..4) > 0);
        let mut at = from.unwrap_or_else(|| self.land.place().at);
        if from.is_some() {
            at[self.rng.usize(..2)] += self.land.radius() * (self.rng.f32() - 0.5);
        }
        if at.iter().all(|coordinate| coordinate.is_finite()) {
            self.positions.insert(entity, at);
        }
        at
    }

    fn state(&mut self, entity: EntityId) -> Set {
        self.marks += 1;
        let (mark, group) = (Mark(self.marks), self.rng.u8(..3));
        let fresh = match self.rng.u8(..if self.is_plain { 6 } else { 18 }) {
            0..6 => {
                let [x, y, _] = self.step(entity);
                Set::Body(Body { at: [x, y] })
            }
            6..9 => Set::Pose(Pose { at: self.step(entity), stance: self.rng.u8(..2) }),
            9..11 => Set::Name(Name { mark, text: self.text(MAX_NAME + 1) }),
            11 => Set::Aim(Aim { target: self.land.entity() }),
            12..14 => Set::Purse(Purse { mark }),
            14 => Set::Mine(Mine),
            15 | 16 => Set::Plan(Plan { mark, party: Party(group) }),
            _ => Set::Flag(Flag { mark, team: Team(group) }),
        };
        let state = match self.values.remove(&(entity, fresh.tag())) {
            Some(Set::Plan(plan)) if self.rng.bool() => {
                Set::Plan(Plan { party: Party(group), ..plan })
            }
            Some(last) if self.rng.u8(..4) == 0 => last,
            _ => fresh,
        };
        self.values.insert((entity, state.tag()), state.clone());
        state
    }

    fn event(&mut self) -> Set {
        let (one, other) = (self.land.entity(), self.land.entity());
        match self.rng.u8(..10) {
            0 | 1 => Set::Blow(Blow { attacker: one, target: other }),
            2 => Set::Cry(Cry { speaker: one }),
            3 => {
                let [x, y, _] = self.land.place().at;
                Set::Echo(Echo { at: [x, y] })
            }
            4 => Set::Glance(Glance { who: one }),
            _ => Set::Tale(Tale { about: one, text: self.text(MAX_TEXT) }),
        }
    }

    fn text(&mut self, max: usize) -> String {
        (0..self.rng.usize(..=max)).map(|_| self.rng.alphanumeric()).collect()
    }
}
