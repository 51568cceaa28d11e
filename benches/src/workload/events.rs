//! The events of every world, and their encoding by hand for the contenders that have none.

use subs_runtime::prelude::*;

pub const SWING_RADIUS: f32 = 40.0;

/// The 16-byte event of the uniform worlds.
#[derive(Clone, Copy, NetEvent)]
#[route_near(at)]
pub struct Blast {
    pub at: [f32; 2],
    pub stamp: u64,
}

#[derive(NetEvent)]
#[route_near(at)]
pub struct Flare {
    pub at: [f32; 3],
    pub serial: u32,
}

#[derive(NetEvent)]
#[route_near(at, space = room)]
pub struct Trap {
    #[ignore]
    pub room: SpaceId,
    pub at: [f32; 2],
    pub stamp: u64,
}

#[derive(NetEvent)]
#[route_near(at)]
pub struct Step {
    #[ignore]
    pub at: [f32; 2],
    pub serial: u32,
}

#[derive(NetEvent)]
#[route_near(at)]
pub struct Say {
    pub at: [f32; 2],
    #[field(max = 400)]
    pub text: String,
}

#[derive(NetEvent)]
#[route_near(actor, radius = SWING_RADIUS, except = actor)]
pub struct Swing {
    pub actor: EntityId,
    pub serial: u32,
}

#[derive(NetEvent)]
#[route_to_known(attacker, target)]
pub struct Hit {
    pub attacker: EntityId,
    pub target: EntityId,
    pub serial: u32,
}

#[derive(NetEvent)]
#[route_to_owner(finder)]
pub struct Loot {
    pub finder: EntityId,
    pub serial: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Party(pub u64);

impl Group for Party {
    fn id(&self) -> u64 {
        self.0
    }
}

#[derive(NetEvent)]
#[route_to_group(party)]
pub struct Rally {
    #[ignore]
    pub party: Party,
    pub serial: u32,
}

#[derive(NetEvent)]
#[route_to_session]
pub struct Receipt {
    #[ignore]
    pub session: usize,
    pub serial: u32,
}

#[derive(NetEvent)]
#[broadcast]
pub struct Notice {
    pub serial: u32,
}

#[derive(EventSet)]
pub enum Events {
    Blast(Blast),
    Flare(Flare),
    Trap(Trap),
    Step(Step),
    Say(Say),
    Swing(Swing),
    Hit(Hit),
    Loot(Loot),
    Rally(Rally),
    Receipt(Receipt),
    Notice(Notice),
}

pub type BlastBytes = [u8; 16];

impl Blast {
    #[inline]
    pub fn bytes(&self) -> BlastBytes {
        bytemuck::cast([bytemuck::cast(self.at), self.stamp])
    }

    pub fn from_bytes(bytes: BlastBytes) -> Self {
        let [at, stamp]: [u64; 2] = bytemuck::cast(bytes);
        Self { at: bytemuck::cast(at), stamp }
    }
}

impl Flare {
    #[inline]
    pub fn bytes(&self) -> [u8; 16] {
        let [x, y, z] = self.at.map(f32::to_bits);
        bytemuck::cast([x, y, z, self.serial])
    }
}

impl Trap {
    #[inline]
    pub fn bytes(&self) -> [u8; 16] {
        Blast { at: self.at, stamp: self.stamp }.bytes()
    }
}

impl Say {
    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(bytemuck::bytes_of(&self.at));
        out.extend_from_slice(&(self.text.len() as u16).to_le_bytes());
        out.extend_from_slice(self.text.as_bytes());
    }
}

impl Swing {
    #[inline]
    pub fn bytes(&self) -> [u8; 8] {
        bytemuck::cast([self.actor.get() as u32, self.serial])
    }
}

impl Hit {
    #[inline]
    pub fn bytes(&self) -> [u8; 12] {
        bytemuck::cast([self.attacker.get() as u32, self.target.get() as u32, self.serial])
    }
}

impl Loot {
    #[inline]
    pub fn bytes(&self) -> [u8; 8] {
        bytemuck::cast([self.finder.get() as u32, self.serial])
    }
}

impl Events {
    /// Appends the bytes that the baselines send, which is the form in which contenders are compared.
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Blast(blast) => out.extend(blast.bytes()),
            Self::Flare(flare) => out.extend(flare.bytes()),
            Self::Trap(trap) => out.extend(trap.bytes()),
            Self::Say(say) => say.write(out),
            Self::Swing(swing) => out.extend(swing.bytes()),
            Self::Hit(hit) => out.extend(hit.bytes()),
            Self::Loot(loot) => out.extend(loot.bytes()),
            Self::Step(Step { serial, .. })
            | Self::Rally(Rally { serial, .. })
            | Self::Receipt(Receipt { serial, .. })
            | Self::Notice(Notice { serial }) => out.extend(serial.to_le_bytes()),
        }
    }
}
