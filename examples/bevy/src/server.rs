//! The world and its schedule.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy_math::prelude::*;
use dungeon_gameplay::components::{Dungeon, Geyser, Health, Hero, Position};
use dungeon_gameplay::systems::{bury, erupt, fight, walk};

use crate::net::{DungeonHub, Heroes, Net, end_tick, place_entities, replicate, take_inputs};

pub const GEYSER_AT: Vec3 = Vec3::new(10.0, 0.0, -4.0);

pub struct Server {
    world: World,
    schedule: Schedule,
}

impl Server {
    pub fn new(mut hub: DungeonHub) -> Self {
        let mut schedule = Schedule::default();
        // Refuses unordered systems that could not run at the same time.
        schedule.set_build_settings(ScheduleBuildSettings {
            ambiguity_detection: LogLevel::Error,
            ..Default::default()
        });
        // Clients hear a tick's events in the order of these numbers, whichever system ran first.
        let in_parallel = (fight.with_input(hub.emitter(1)), erupt.with_input(hub.emitter(2)));
        let bury = bury.with_input(hub.emitter(3));
        let gameplay = (walk, in_parallel, bury).chain();
        let publish = (
            place_entities,
            replicate::<Position>.with_input(hub.emitter(4)),
            replicate::<Health>.with_input(hub.emitter(5)),
            replicate::<Hero>.with_input(hub.emitter(6)),
        );
        schedule.add_systems((take_inputs, gameplay, publish, end_tick).chain());

        let mut world = World::new();
        world.insert_resource(Net(hub));
        world.init_resource::<Heroes>();
        Self { world, schedule }
    }

    /// Fills an instance with a geyser and a troll, and gives the troll.
    pub fn open(&mut self, dungeon: Dungeon, geyser: Geyser) -> Entity {
        self.world.spawn((dungeon, Position(GEYSER_AT), geyser));
        let troll = (dungeon, Position(Vec3::X), Health(100));
        self.world.spawn(troll).id()
    }

    /// Runs one tick.
    pub fn update(&mut self) {
        self.schedule.run(&mut self.world);
        self.world.clear_trackers();
    }

    pub fn hub(&mut self) -> &mut DungeonHub {
        &mut self.world.resource_mut::<Net>().into_inner().0
    }
}
