//! Three events, each declared with exact codecs and with compact ones.

use fastrand::Rng;
use subs_runtime::prelude::*;

pub const WORLD_REACH: f64 = 4096.0;
pub const MAX_RADIUS: f64 = 50.0;
pub const MAX_TEXT: usize = 200;

/// Adds every peer's derives, so that all encode the very same values.
macro_rules! shared {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "peers", derive(serde::Serialize, serde::Deserialize, bitcode::Encode, bitcode::Decode))]
        #[cfg_attr(feature = "peers", derive(speedy::Writable, speedy::Readable, wincode::SchemaWrite, wincode::SchemaRead))]
        $item
    )*};
}

shared! {
    #[derive(NetEvent)]
    #[broadcast]
    pub struct Hit {
        pub attacker: u32,
        pub target: u32,
        pub damage: u16,
        pub critical: bool,
    }

    #[derive(NetEvent)]
    #[broadcast]
    pub struct Explosion {
        pub at: [f32; 3],
        pub radius: f32,
        pub element: Element,
    }

    #[derive(NetEvent)]
    #[broadcast]
    pub struct Chat {
        pub speaker: u32,
        #[field(max = MAX_TEXT)]
        pub text: String,
    }

    #[derive(Copy, NetValue)]
    #[cfg_attr(feature = "peers", speedy(tag_type = u8), wincode(tag_encoding = "u8"))]
    pub enum Element {
        Fire,
        Ice,
        Acid,
        Shock,
        Smoke,
    }
}

pub const ELEMENTS: [Element; 5] =
    [Element::Fire, Element::Ice, Element::Acid, Element::Shock, Element::Smoke];

#[derive(Debug, NetEvent)]
#[broadcast]
pub struct CompactHit {
    #[field(codec = VarUInt)]
    pub attacker: u32,
    #[field(codec = VarUInt)]
    pub target: u32,
    #[field(codec = Bits(9))]
    pub damage: u16,
    pub critical: bool,
}

#[derive(Debug, NetEvent)]
#[broadcast]
pub struct CompactExplosion {
    #[field(codec = Quant(-WORLD_REACH, WORLD_REACH, 24))]
    pub at: [f32; 3],
    #[field(codec = Quant(0.0, MAX_RADIUS, 8))]
    pub radius: f32,
    pub element: Element,
}

#[derive(Debug, NetEvent)]
#[broadcast]
pub struct CompactChat {
    #[field(codec = VarUInt)]
    pub speaker: u32,
    #[field(max = MAX_TEXT)]
    pub text: String,
}

pub trait Sample: Sized + PartialEq + std::fmt::Debug {
    type Compact: NetEvent + std::fmt::Debug;

    fn random(rng: &mut Rng) -> Self;

    fn compact(&self) -> Self::Compact;

    /// Whether a decoded value is the one sent, to within half a step of any quantizer.
    fn survived(sent: &Self::Compact, decoded: &Self::Compact) -> bool;
}

impl Sample for Hit {
    type Compact = CompactHit;

    fn random(rng: &mut Rng) -> Self {
        Self {
            attacker: rng.u32(..20_000),
            target: rng.u32(..20_000),
            damage: rng.u16(..500),
            critical: rng.bool(),
        }
    }

    fn compact(&self) -> CompactHit {
        CompactHit {
            attacker: self.attacker,
            target: self.target,
            damage: self.damage,
            critical: self.critical,
        }
    }

    fn survived(sent: &CompactHit, decoded: &CompactHit) -> bool {
        let fields = |hit: &CompactHit| (hit.attacker, hit.target, hit.damage, hit.critical);
        fields(sent) == fields(decoded)
    }
}

impl Sample for Explosion {
    type Compact = CompactExplosion;

    fn random(rng: &mut Rng) -> Self {
        Self {
            at: [(); 3].map(|()| (rng.f32() * 2.0 - 1.0) * WORLD_REACH as f32),
            radius: rng.f32() * MAX_RADIUS as f32,
            element: ELEMENTS[rng.usize(..ELEMENTS.len())],
        }
    }

    fn compact(&self) -> CompactExplosion {
        CompactExplosion { at: self.at, radius: self.radius, element: self.element }
    }

    fn survived(sent: &CompactExplosion, decoded: &CompactExplosion) -> bool {
        (0..3).all(|axis| (sent.at[axis] - decoded.at[axis]).abs() < 0.0005)
            && (sent.radius - decoded.radius).abs() < 0.1
            && sent.element == decoded.element
    }
}

impl Sample for Chat {
    type Compact = CompactChat;

    fn random(rng: &mut Rng) -> Self {
        Self {
            speaker: rng.u32(..20_000),
            text: (0..rng.usize(5..=60)).map(|_| rng.alphanumeric()).collect(),
        }
    }

    fn compact(&self) -> CompactChat {
        CompactChat { speaker: self.speaker, text: self.text.clone() }
    }

    fn survived(sent: &CompactChat, decoded: &CompactChat) -> bool {
        (sent.speaker, &sent.text) == (decoded.speaker, &decoded.text)
    }
}
