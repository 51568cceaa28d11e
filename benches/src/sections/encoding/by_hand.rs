//! The same codecs as a careful programmer would write them: safe, and refusing what does not fit.

use super::events::*;

pub trait ByHand: Sized {
    fn encode(&self, out: &mut Vec<u8>) -> Option<()>;

    fn decode(bytes: &[u8]) -> Option<Self>;
}

impl ByHand for Hit {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) -> Option<()> {
        let mut bytes = [self.critical.into(); 11];
        bytes[..4].copy_from_slice(&self.attacker.to_le_bytes());
        bytes[4..8].copy_from_slice(&self.target.to_le_bytes());
        bytes[8..10].copy_from_slice(&self.damage.to_le_bytes());
        out.extend_from_slice(&bytes);
        Some(())
    }

    #[inline]
    fn decode(bytes: &[u8]) -> Option<Self> {
        let bytes: &[u8; 11] = bytes.try_into().ok()?;
        Some(Self {
            attacker: u32::from_le_bytes(*bytes.first_chunk()?),
            target: u32::from_le_bytes(*bytes[4..].first_chunk()?),
            damage: u16::from_le_bytes(*bytes[8..].first_chunk()?),
            critical: bool::try_from(bytes[10]).ok()?,
        })
    }
}

impl ByHand for Explosion {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) -> Option<()> {
        let mut bytes = [self.element as u8; 17];
        for (slot, value) in bytes.as_chunks_mut().0.iter_mut().zip([
            self.at[0],
            self.at[1],
            self.at[2],
            self.radius,
        ]) {
            *slot = value.to_le_bytes();
        }
        out.extend_from_slice(&bytes);
        Some(())
    }

    #[inline]
    fn decode(bytes: &[u8]) -> Option<Self> {
        let bytes: &[u8; 17] = bytes.try_into().ok()?;
        let [x, y, z, radius] =
            std::array::from_fn(|index| f32::from_le_bytes(bytes.as_chunks().0[index]));
        Some(Self { at: [x, y, z], radius, element: *ELEMENTS.get(usize::from(bytes[16]))? })
    }
}

impl ByHand for Chat {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) -> Option<()> {
        let [a, b, c, d] = self.speaker.to_le_bytes();
        out.extend_from_slice(&[a, b, c, d, text_length(&self.text)?]);
        out.extend_from_slice(self.text.as_bytes());
        Some(())
    }

    #[inline]
    fn decode(bytes: &[u8]) -> Option<Self> {
        let (&[a, b, c, d, length], rest) = bytes.split_first_chunk()?;
        Some(Self {
            speaker: u32::from_le_bytes([a, b, c, d]),
            text: read_text(rest, length.into())?,
        })
    }
}

impl ByHand for CompactHit {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) -> Option<()> {
        (self.damage < 1 << 9).then(|| {
            write_varint(out, self.attacker);
            write_varint(out, self.target);
            out.extend_from_slice(&(self.damage | u16::from(self.critical) << 9).to_le_bytes());
        })
    }

    #[inline]
    fn decode(mut bytes: &[u8]) -> Option<Self> {
        let (attacker, target) = (read_varint(&mut bytes)?, read_varint(&mut bytes)?);
        let packed = u16::from_le_bytes(bytes.try_into().ok()?);
        (packed < 1 << 10).then_some(Self {
            attacker,
            target,
            damage: packed & 0x1ff,
            critical: packed >> 9 == 1,
        })
    }
}

const AXIS: Quantizer = Quantizer { min: -WORLD_REACH, max: WORLD_REACH, steps: (1 << 24) - 2 };
const RADIUS: Quantizer = Quantizer { min: 0.0, max: MAX_RADIUS, steps: 255 };

impl ByHand for CompactExplosion {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) -> Option<()> {
        let mut bytes = [0; 11];
        for axis in 0..3 {
            bytes[3 * axis..][..4].copy_from_slice(&AXIS.encode(self.at[axis])?.to_le_bytes());
        }
        bytes[9] = RADIUS.encode(self.radius)? as u8;
        bytes[10] = self.element as u8;
        out.extend_from_slice(&bytes);
        Some(())
    }

    #[inline]
    fn decode(bytes: &[u8]) -> Option<Self> {
        let bytes: &[u8; 11] = bytes.try_into().ok()?;
        let axis = |axis: usize| {
            AXIS.decode(u32::from_le_bytes(*bytes[3 * axis..].first_chunk()?) & 0xff_ffff)
        };
        Some(Self {
            at: [axis(0)?, axis(1)?, axis(2)?],
            radius: RADIUS.decode(bytes[9].into())?,
            element: *ELEMENTS.get(usize::from(bytes[10]))?,
        })
    }
}

impl ByHand for CompactChat {
    #[inline]
    fn encode(&self, out: &mut Vec<u8>) -> Option<()> {
        let length = text_length(&self.text)?;
        write_varint(out, self.speaker);
        write_varint(out, length.into());
        out.extend_from_slice(self.text.as_bytes());
        Some(())
    }

    #[inline]
    fn decode(mut bytes: &[u8]) -> Option<Self> {
        let (speaker, length) = (read_varint(&mut bytes)?, read_varint(&mut bytes)?);
        Some(Self { speaker, text: read_text(bytes, length as usize)? })
    }
}

struct Quantizer {
    min: f64,
    max: f64,
    steps: u32,
}

impl Quantizer {
    /// Adds a half and casts, because `round` is a library call on the default target.
    #[inline]
    fn encode(&self, value: f32) -> Option<u32> {
        let steps = f64::from(self.steps);
        let scaled = (f64::from(value) - self.min) * (steps / (self.max - self.min)) + 0.5;
        (0.0..steps + 1.0).contains(&scaled).then_some(scaled as u32)
    }

    #[inline]
    fn decode(&self, code: u32) -> Option<f32> {
        let step = (self.max - self.min) / f64::from(self.steps);
        (code <= self.steps).then(|| (self.min + f64::from(code) * step) as f32)
    }
}

#[inline]
fn write_varint(out: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

#[inline]
fn read_varint(bytes: &mut &[u8]) -> Option<u32> {
    let mut value: u64 = 0;
    for shift in [0, 7, 14, 21, 28] {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return value.try_into().ok();
        }
    }
    None
}

#[inline]
fn text_length(text: &str) -> Option<u8> {
    (text.len() <= MAX_TEXT).then_some(text.len() as u8)
}

#[inline]
fn read_text(bytes: &[u8], length: usize) -> Option<String> {
    if length > MAX_TEXT || length != bytes.len() {
        return None;
    }
    String::from_utf8(bytes.to_vec()).ok()
}
