//! Each library's fastest way to put one event into a reused buffer, and to read one back.

use super::by_hand::ByHand;
use std::fmt::Debug;
use subs_runtime::prelude::NetEvent;

pub trait Codec<T>: Default {
    fn encode(&mut self, value: &T) -> Option<&[u8]>;

    /// Keeps the library's own `Result`: converting it would time a copy of the value as well.
    fn decode(&mut self, bytes: &[u8]) -> Result<T, impl Debug>;
}

#[derive(Default)]
pub struct Subs(Vec<u8>);

impl<T: NetEvent> Codec<T> for Subs {
    #[inline]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        self.0.clear();
        subs_runtime::append_bytes(value, &mut self.0).ok()?;
        Some(&self.0)
    }

    #[inline]
    fn decode(&mut self, bytes: &[u8]) -> Result<T, impl Debug> {
        subs_runtime::from_bytes(bytes)
    }
}

#[derive(Default)]
pub struct Hand(Vec<u8>);

impl<T: ByHand> Codec<T> for Hand {
    #[inline]
    fn encode(&mut self, value: &T) -> Option<&[u8]> {
        self.0.clear();
        value.encode(&mut self.0)?;
        Some(&self.0)
    }

    #[inline]
    fn decode(&mut self, bytes: &[u8]) -> Result<T, impl Debug> {
        T::decode(bytes).ok_or(())
    }
}

#[cfg(feature = "peers")]
pub mod peers {
    use super::{Codec, Debug};
    use speedy::LittleEndian;
    use wincode::config::DefaultConfig;

    /// Holds any of the events, so that a peer has no buffer to grow.
    type Room = [[u8; 32]; 8];

    #[derive(Default)]
    pub struct Wincode(Room);

    impl<T> Codec<T> for Wincode
    where
        T: wincode::SchemaWrite<DefaultConfig, Src = T>
            + for<'de> wincode::SchemaRead<'de, DefaultConfig, Dst = T>,
    {
        #[inline]
        fn encode(&mut self, value: &T) -> Option<&[u8]> {
            let mut spare = self.0.as_flattened_mut();
            wincode::serialize_into(&mut spare, value).ok()?;
            let length = size_of::<Room>() - spare.len();
            self.0.as_flattened().get(..length)
        }

        #[inline]
        fn decode(&mut self, bytes: &[u8]) -> Result<T, impl Debug> {
            wincode::deserialize(bytes)
        }
    }

    #[derive(Default)]
    pub struct Speedy(Room);

    impl<T: speedy::Writable<LittleEndian> + for<'de> speedy::Readable<'de, LittleEndian>> Codec<T>
        for Speedy
    {
        #[inline]
        fn encode(&mut self, value: &T) -> Option<&[u8]> {
            let length = value.bytes_needed().ok()?;
            value.write_to_buffer(self.0.as_flattened_mut()).ok()?;
            self.0.as_flattened().get(..length)
        }

        #[inline]
        fn decode(&mut self, bytes: &[u8]) -> Result<T, impl Debug> {
            T::read_from_buffer(bytes)
        }
    }

    #[derive(Default)]
    pub struct Postcard(Room);

    impl<T: serde::Serialize + serde::de::DeserializeOwned> Codec<T> for Postcard {
        #[inline]
        fn encode(&mut self, value: &T) -> Option<&[u8]> {
            Some(postcard::to_slice(value, self.0.as_flattened_mut()).ok()?)
        }

        #[inline]
        fn decode(&mut self, bytes: &[u8]) -> Result<T, impl Debug> {
            postcard::from_bytes(bytes)
        }
    }

    #[derive(Default)]
    pub struct Bitcode(bitcode::Buffer);

    impl<T: bitcode::Encode + bitcode::DecodeOwned> Codec<T> for Bitcode {
        #[inline]
        fn encode(&mut self, value: &T) -> Option<&[u8]> {
            Some(self.0.encode(value))
        }

        #[inline]
        fn decode(&mut self, bytes: &[u8]) -> Result<T, impl Debug> {
            self.0.decode(bytes)
        }
    }
}
