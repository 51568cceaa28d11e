//! The game's entities, with a model of who should hold which.

use std::collections::BTreeMap;

use fastrand::Rng;
use subs_runtime::prelude::*;

use crate::connection::Connection;
use crate::events::{Body, Commands, Events, Gear, MAX_GEAR_PADDING, Purse, padding};

type GameHub = Hub<Events, Commands, usize>;

/// By net id, the states that a client should have, in the order of the set.
pub(crate) type View = BTreeMap<EntityId, Vec<Events>>;

struct Creature {
    body: Body,
    gear: Option<Gear>,
    purse: Option<Purse>,
    /// The id of a connection.
    owner: Option<usize>,
    is_hidden: bool,
}

pub(crate) struct Creatures {
    rng: Rng,
    /// How many ids are used, over and over. Some games have none.
    ids: u64,
    living: BTreeMap<EntityId, Creature>,
}

impl Creatures {
    pub(crate) fn new(mut rng: Rng) -> Self {
        Self { ids: [0, 4, 12, 24][rng.usize(..4)], living: BTreeMap::new(), rng }
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = EntityId> {
        self.living.keys().copied()
    }

    pub(crate) fn change(&mut self, hub: &mut GameHub, connections: &[Connection]) {
        let rng = &mut self.rng;
        for _ in 0..rng.u64(..=self.ids / 2) {
            let (entity, serial) = (EntityId::new(rng.u64(..self.ids)), rng.u32(..));
            let body = Body { at: [(); 2].map(|()| f32::from(rng.i8(-30..=30))) };
            let creature = self.living.entry(entity).or_insert_with(|| {
                hub.set(entity, &body);
                Creature {
                    body: body.clone(),
                    gear: None,
                    purse: None,
                    owner: None,
                    is_hidden: false,
                }
            });
            match rng.u8(..16) {
                0..6 => {
                    hub.set(entity, &body);
                    creature.body = body;
                }
                6..9 => {
                    let padding = padding(serial, rng.usize(..=MAX_GEAR_PADDING));
                    hub.set(entity, creature.gear.insert(Gear { serial, padding }));
                }
                9 => {
                    hub.unset::<Gear>(entity);
                    creature.gear = None;
                }
                10 | 11 => hub.set(entity, creature.purse.insert(Purse { serial })),
                12 | 13 => {
                    let owner = &connections[rng.usize(..connections.len())];
                    if let Some(session) = owner.present() {
                        hub.set_owner(entity, session);
                        creature.owner = Some(owner.id);
                    }
                }
                14 => {
                    creature.is_hidden ^= true;
                    if creature.is_hidden { hub.hide(entity) } else { hub.unhide(entity) }
                }
                _ => {
                    hub.despawn(entity);
                    self.living.remove(&entity);
                }
            }
        }
    }

    /// What `connection` should hold. Call it between ticks.
    pub(crate) fn view(&self, hub: &GameHub, connection: &Connection) -> View {
        let Some(([eye_x, eye_y], radius)) = connection.viewpoint else {
            return View::new();
        };
        let mut view = View::new();
        for (&entity, creature) in &self.living {
            let ([x, y], is_own) = (creature.body.at, creature.owner == Some(connection.id));
            let is_near = (x - eye_x) * (x - eye_x) + (y - eye_y) * (y - eye_y) <= radius * radius;
            if is_own || is_near && !creature.is_hidden {
                let states = [
                    Some(Events::Body(creature.body.clone())),
                    creature.gear.clone().map(Events::Gear),
                    creature.purse.clone().filter(|_| is_own).map(Events::Purse),
                ];
                let net_id = EntityId::new(hub.net_id(entity).unwrap().get());
                view.insert(net_id, states.into_iter().flatten().collect());
            }
        }
        view
    }
}
