//! What a client and the server say to carry a session over to a new link.

use zerocopy::little_endian::{U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

pub(crate) const REATTACH: u8 = 13;
pub(crate) const REATTACHED: u8 = 14;

/// It has neither `Debug` nor `PartialEq`, so it cannot be logged, or compared in varying time.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct Secret(pub [u8; 16]);

/// The block `SECRET`.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct Offer {
    pub secret: Secret,
    pub window_millis: U32,
}

/// What `REATTACH` has between the version and the token.
#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct Reattach {
    pub session: U64,
    pub secret: Secret,
    pub frames: U32,
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
pub(crate) struct Reattached {
    pub secret: Secret,
    pub command_messages: U32,
}

impl Reattached {
    pub(crate) fn to_message(self) -> Vec<u8> {
        [&[REATTACHED], self.as_bytes()].concat()
    }
}
