//! The float codecs. `docs/wire-values.md` specifies this arithmetic, operation by operation.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};
use std::hint::cold_path;

use half::f16;

use super::integer::sign_extend;
use super::{DecodeCause, EncodeCause, Layout, Reader, Writer};

/// 1.5 × 2^52. Adding it to a float within ±2^51 rounds that to an integer, ties to even, and leaves
/// the integer in the low bits. `f64::round` would be a library call on the default target.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
const ROUNDABLE: f64 = (1u64 << 51) as f64;

/// Rounds a value within ±2^51; any other gives a number far outside every codec's range.
#[inline(always)]
fn round(value: f64) -> u64 {
    (value + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits())
}

/// Writes a float in a layout other than its own. `is_f32` tells the field's type.
#[inline(always)]
pub(super) fn write(
    value: f64,
    is_f32: bool,
    layout: Layout,
    saturate: bool,
    writer: &mut Writer<'_>,
) {
    let (code, bits) = match layout {
        Layout::Float { bits: 16 } => (to_f16(value, saturate), 16),
        Layout::Float { bits: 32 } => (to_f32(value, saturate), 32),
        Layout::Quant { min, max, bits } => {
            (Quantizer::new(min, max, bits).code(value, is_f32, saturate), bits)
        }
        Layout::Angle { bits } => (angle_code(value, bits), bits),
        _ => (Ok(value.to_bits()), 64),
    };
    let code = match code {
        Ok(code) => code,
        Err(cause) => {
            writer.fail(cause);
            0
        }
    };
    writer.bits(code, bits);
}

/// Reads a float in a layout other than its own. `is_f32` tells the field's type.
#[inline(always)]
pub(super) fn read(
    is_f32: bool,
    layout: Layout,
    reader: &mut Reader<'_>,
) -> Result<f64, DecodeCause> {
    match layout {
        Layout::Float { bits: 16 } => Ok(f16::from_bits(reader.bits(16)? as u16).to_f32().into()),
        Layout::Float { bits: 32 } => Ok(f32::from_bits(reader.bits(32)? as u32).into()),
        Layout::Quant { min, max, bits } => {
            Quantizer::new(min, max, bits).value(reader.bits(bits)?)
        }
        Layout::Angle { bits } => {
            Ok(sign_extend(reader.bits(bits)?, bits) as f64 * (TAU / (1u64 << bits) as f64))
        }
        _ => {
            let value = f64::from_bits(reader.bits(64)?);
            let overflows = is_f32 && value.is_finite() && (value as f32).is_infinite();
            if overflows { Err(DecodeCause::OutOfRange) } else { Ok(value) }
        }
    }
}

#[inline(always)]
fn to_f32(value: f64, saturate: bool) -> Result<u64, EncodeCause> {
    let mut narrow = value as f32;
    if narrow.is_nan() {
        return Ok(0x7FC0_0000);
    }
    if narrow.is_infinite() && value.is_finite() {
        narrow = saturate.then_some(f32::MAX.copysign(narrow)).ok_or(EncodeCause::OutOfRange)?;
    }
    Ok(narrow.to_bits().into())
}

#[inline(always)]
fn to_f16(value: f64, saturate: bool) -> Result<u64, EncodeCause> {
    // Through `f32`, because `f16::from_f64` rounds differently from one processor to the next.
    let mut narrow = f16::from_f32(value as f32);
    if narrow.is_nan() {
        return Ok(0x7E00);
    }
    if narrow.is_infinite() && value.is_finite() {
        narrow = saturate.then_some(f16::MAX.copysign(narrow)).ok_or(EncodeCause::OutOfRange)?;
    }
    Ok(narrow.to_bits().into())
}

#[inline(always)]
fn angle_code(radians: f64, bits: u32) -> Result<u64, EncodeCause> {
    let scale = (1u64 << bits) as f64 / TAU;
    if (radians * scale).abs() < ROUNDABLE {
        return Ok(round(radians * scale));
    }
    cold_path();
    if radians.is_finite() {
        Ok(round(radians % TAU * scale))
    } else if radians.is_nan() {
        Err(EncodeCause::NotANumber)
    } else {
        Err(EncodeCause::OutOfRange)
    }
}

#[derive(Clone, Copy)]
struct Quantizer {
    min: f64,
    max: f64,
    steps: u64,
}

impl Quantizer {
    #[inline(always)]
    fn new(min: f64, max: f64, bits: u32) -> Self {
        Self { min, max, steps: (1 << bits) - if min == -max { 2 } else { 1 } }
    }

    #[inline(always)]
    fn code(self, value: f64, is_f32: bool, saturate: bool) -> Result<u64, EncodeCause> {
        let Self { min, max, steps } = self;
        let position = (value - min) * (steps as f64 / (max - min));
        let code = round(position);
        if code <= steps {
            return Ok(code);
        }
        cold_path();
        let (code, end) = if position < 0.0 { (0, min) } else { (steps, max) };
        // An `f32` cannot hold every bound, and its nearest may be many fine steps outside.
        let is_end = position == steps as f64 + 0.5 || (is_f32 && value == f64::from(end as f32));
        if value.is_nan() {
            Err(EncodeCause::NotANumber)
        } else if saturate || is_end {
            Ok(code)
        } else {
            Err(EncodeCause::OutOfRange)
        }
    }

    #[inline(always)]
    fn value(self, code: u64) -> Result<f64, DecodeCause> {
        let Self { min, max, steps } = self;
        if code > steps {
            return Err(DecodeCause::OutOfRange);
        }
        // For most bounds the first half of each test is false at compile time.
        Ok(if self.on_grid(steps) != max && code == steps {
            max
        } else if self.on_grid(0) != min && code == 0 {
            min
        } else {
            self.on_grid(code)
        })
    }

    #[inline(always)]
    fn on_grid(self, code: u64) -> f64 {
        let Self { min, max, steps } = self;
        let step = (max - min) / steps as f64;
        if min == -max {
            (code as i64 - (steps / 2) as i64) as f64 * step
        } else {
            min + code as i64 as f64 * step
        }
    }
}

/// No component but the largest of a unit quaternion is outside ±√½.
#[inline(always)]
fn component_quantizer(bits: u32) -> Quantizer {
    Quantizer::new(-FRAC_1_SQRT_2, FRAC_1_SQRT_2, bits)
}

#[inline(always)]
pub(super) fn write_rotation(quat: [f64; 4], bits: u32, writer: &mut Writer<'_>) {
    let (largest, codes) = match smallest_three(quat, bits) {
        Ok(parts) => parts,
        Err(cause) => {
            writer.fail(cause);
            (0, [0; 3])
        }
    };
    writer.bits(largest as u64, 2);
    for code in codes {
        writer.bits(code, bits);
    }
}

#[inline(always)]
fn smallest_three(quat: [f64; 4], bits: u32) -> Result<(usize, [u64; 3]), EncodeCause> {
    let [x, y, z, w] = quat;
    let length = (x * x + y * y + z * z + w * w).sqrt();
    if length.is_nan() {
        return Err(EncodeCause::NotANumber);
    }
    if length == 0.0 || length.is_infinite() {
        return Err(EncodeCause::NotARotation);
    }
    let largest = (1..4).fold(0, |best, i| if quat[i].abs() > quat[best].abs() { i } else { best });
    let scale = 1.0 / length.copysign(quat[largest]);
    let mut codes = [0; 3];
    for (i, code) in codes.iter_mut().enumerate() {
        let component = quat[i + usize::from(i >= largest)] * scale;
        *code = component_quantizer(bits).code(component, false, true)?;
    }
    Ok((largest, codes))
}

#[inline(always)]
pub(super) fn read_rotation(bits: u32, reader: &mut Reader<'_>) -> Result<[f64; 4], DecodeCause> {
    let largest = reader.bits(2)? as usize;
    let mut quat = [0.0; 4];
    let mut sum = 0.0;
    for i in 0..3 {
        let component = component_quantizer(bits).value(reader.bits(bits)?)?;
        quat[i + usize::from(i >= largest)] = component;
        sum += component * component;
    }
    if sum > 1.0 {
        return Ok(quat.map(|component| component / sum.sqrt()));
    }
    quat[largest] = (1.0 - sum).sqrt();
    Ok(quat)
}
