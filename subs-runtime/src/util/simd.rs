//! The choice, made at run time, of how the tick's inner loops are compiled.

use fearless_simd::{Level, Simd};

// `Fallback` stands for what a processor family lacks, and is never made.
std::cfg_select! {
    target_arch = "x86_64" => {
        use fearless_simd::{Avx2 as Usual, Avx512 as Widest};

        fn tokens(level: Level) -> (Option<Usual>, Option<Widest>) {
            (level.as_avx2(), level.as_avx512())
        }
    }
    target_arch = "aarch64" => {
        use fearless_simd::{Fallback as Widest, Neon as Usual};

        fn tokens(level: Level) -> (Option<Usual>, Option<Widest>) {
            (level.as_neon(), None)
        }
    }
    _ => {
        use fearless_simd::{Fallback as Usual, Fallback as Widest};

        fn tokens(_: Level) -> (Option<Usual>, Option<Widest>) {
            (None, None)
        }
    }
}

/// Proof of the instructions that a loop may use.
#[derive(Clone, Copy)]
pub(crate) struct Wide {
    /// For eight lanes: AVX2 or NEON.
    pub simd: Usual,
    /// For sixteen: AVX-512.
    pub widest: Option<Widest>,
}

#[derive(Clone, Copy)]
pub(crate) struct Lanes(Option<Wide>);

impl Lanes {
    pub(crate) fn detect(enabled: bool) -> Self {
        let (usual, widest) = tokens(Level::new());
        Self(usual.filter(|_| enabled).map(|simd| Wide { simd, widest }))
    }

    pub(crate) fn at_most_eight(self) -> Self {
        Self(self.0.map(|wide| Wide { widest: None, ..wide }))
    }

    pub(crate) fn has_sixteen(self) -> bool {
        self.0.is_some_and(|wide| wide.widest.is_some())
    }

    /// Plain code, then each width that this processor has.
    #[cfg(test)]
    pub(crate) fn all() -> [Self; 3] {
        [Self::detect(false), Self::detect(true).at_most_eight(), Self::detect(true)]
    }

    /// Runs `work` with eight lanes and their token, or else as plain code with `None`.
    /// Mark the closure `#[inline(always)]`, or it is compiled without them.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce(Option<Wide>) -> R) -> R {
        match self.0 {
            Some(Wide { simd, .. }) => simd.vectorize(
                #[inline(always)]
                || work(Some(Wide { simd, widest: None })),
            ),
            None => work(None),
        }
    }

    /// As `run`, with sixteen lanes where there are. It compiles `work` a third time.
    #[inline(always)]
    pub(crate) fn run_widest<R>(self, work: impl FnOnce(Option<Wide>) -> R) -> R {
        match self.0 {
            Some(Wide { simd, widest: Some(widest) }) => widest.vectorize(
                #[inline(always)]
                || work(Some(Wide { simd, widest: Some(widest) })),
            ),
            _ => self.run(work),
        }
    }
}

/// Moves the lanes that `mask` marks to the front.
#[inline(always)]
pub(crate) fn compress(wide: Wide, values: [u32; 8], mask: u8) -> [u32; 8] {
    #[cfg(target_arch = "x86_64")]
    return permute(wide.simd, values, MARKED_LANES.0[usize::from(mask)]);
    #[cfg(not(target_arch = "x86_64"))]
    {
        let _ = wide;
        MARKED_LANES.0[usize::from(mask)].map(|lane| values[lane as usize])
    }
}

/// As `compress`, for sixteen lanes.
#[inline(always)]
pub(crate) fn compress_pair(widest: Widest, values: [u32; 16], mask: u16) -> [u32; 16] {
    #[cfg(target_arch = "x86_64")]
    return compress_16(widest, values, mask);
    #[cfg(not(target_arch = "x86_64"))]
    {
        let _ = (widest, values, mask);
        unreachable!("only x86 has sixteen lanes")
    }
}

/// Asks for the first cache line of `value`, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T>(wide: Option<Wide>, value: &T) {
    if wide.is_some() {
        fetch(std::ptr::from_ref(value).cast());
    }
}

/// As `prefetch`, for every line of `value`.
#[inline(always)]
pub(crate) fn prefetch_all<T>(wide: Option<Wide>, value: &T) {
    if wide.is_some() {
        prefetch_all_now(value);
    }
}

/// As `prefetch_all`, outside the tick's loops.
#[inline(always)]
pub(crate) fn prefetch_all_now<T>(value: &T) {
    let start: *const i8 = std::ptr::from_ref(value).cast();
    for line in 0..size_of::<T>().div_ceil(64) {
        fetch(start.wrapping_add(64 * line));
    }
    if align_of::<T>() < 64 {
        fetch(start.wrapping_add(size_of::<T>() - 1));
    }
}

#[inline(always)]
fn fetch(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = Level::baseline().as_sse2() {
        fetch_line(sse2, address);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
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
    fn fetch_line(sse2: Sse2, address: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address);
    }
);

fearless_simd::kernel!(
    #[inline(always)]
    fn compress_16(avx512: Avx512, values: [u32; 16], mask: u16) -> [u32; 16] {
        use fearless_simd::{SimdFrom, u32x16};
        use std::arch::x86_64::_mm512_maskz_compress_epi32;
        let kept = _mm512_maskz_compress_epi32(mask, u32x16::simd_from(avx512, values).into());
        u32x16::simd_from(avx512, kept).into()
    }
);
