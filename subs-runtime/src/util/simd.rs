//! The choice, made at run time, of how the tick's inner loops are compiled.

use fearless_simd::Simd;

#[cfg(target_arch = "x86_64")]
pub(crate) type Wide = fearless_simd::Avx2;
/// Elsewhere there is only the scalar path, and this type is never made.
#[cfg(not(target_arch = "x86_64"))]
pub(crate) type Wide = fearless_simd::Fallback;

#[derive(Clone, Copy)]
pub(crate) struct Lanes(Option<Wide>);

impl Lanes {
    pub(crate) fn detect(enabled: bool) -> Self {
        #[cfg(target_arch = "x86_64")]
        let wide = fearless_simd::Level::new().as_avx2();
        #[cfg(not(target_arch = "x86_64"))]
        let wide = None;
        Self(wide.filter(|_| enabled))
    }

    /// Runs `work` with 32-byte registers and their token, or else as plain code with `None`.
    /// Mark the closure `#[inline(always)]`, or it is compiled without them.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce(Option<Wide>) -> R) -> R {
        match self.0 {
            Some(wide) => wide.vectorize(
                #[inline(always)]
                || work(Some(wide)),
            ),
            None => work(None),
        }
    }
}

/// Moves the lanes that `mask` marks to the front.
#[inline(always)]
pub(crate) fn compress(wide: Wide, values: [u32; 8], mask: u8) -> [u32; 8] {
    #[cfg(target_arch = "x86_64")]
    return permute(wide, values, MARKED_LANES.0[usize::from(mask)]);
    #[cfg(not(target_arch = "x86_64"))]
    {
        let _ = wide;
        MARKED_LANES.0[usize::from(mask)].map(|lane| values[lane as usize])
    }
}

/// Asks for the first cache line of `value`, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T>(wide: Option<Wide>, value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(wide) = wide {
        fetch_line(wide, std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (wide, value);
}

/// As `prefetch`, for every line of `value`.
#[inline(always)]
pub(crate) fn prefetch_all<T>(wide: Option<Wide>, value: &T) {
    #[cfg(target_arch = "x86_64")]
    if let Some(wide) = wide {
        let start: *const i8 = std::ptr::from_ref(value).cast();
        for line in 0..size_of::<T>().div_ceil(64) {
            fetch_line(wide, start.wrapping_add(64 * line));
        }
        if align_of::<T>() < 64 {
            fetch_line(wide, start.wrapping_add(size_of::<T>() - 1));
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (wide, value);
}

#[repr(align(32))]
struct LaneTable([[u32; 8]; 256]);

/// For each mask, the lanes that it marks. The crate's own `compress` takes a vector mask, whose
/// round trip to a table index is the very wait that `filter` avoids.
static MARKED_LANES: LaneTable = {
    let mut table = [[0; 8]; 256];
    let mut mask = 0;
    while mask < table.len() {
        let (mut rest, mut place) = (mask, 0);
        while rest != 0 {
            table[mask][place] = rest.trailing_zeros();
            (rest, place) = (rest & (rest - 1), place + 1);
        }
        mask += 1;
    }
    LaneTable(table)
};

fearless_simd::kernel!(
    #[inline(always)]
    fn permute(avx2: Avx2, values: [u32; 8], lanes: [u32; 8]) -> [u32; 8] {
        use std::arch::x86_64::_mm256_permutevar8x32_epi32;
        bytemuck::cast(_mm256_permutevar8x32_epi32(bytemuck::cast(values), bytemuck::cast(lanes)))
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    fn fetch_line(avx2: Avx2, address: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address);
    }
);
