//! The choice, made at run time, of how the tick's two inner loops are compiled.

use fearless_simd::Simd;

use super::Config;

#[cfg(target_arch = "x86_64")]
type Wide = fearless_simd::Avx2;
/// Elsewhere there is only the scalar path, and this type is never made.
#[cfg(not(target_arch = "x86_64"))]
type Wide = fearless_simd::Fallback;

#[derive(Clone, Copy)]
pub(super) struct Lanes(Option<Wide>);

impl Lanes {
    pub(super) fn detect(config: &Config) -> Self {
        #[cfg(target_arch = "x86_64")]
        let wide = fearless_simd::Level::new().as_avx2();
        #[cfg(not(target_arch = "x86_64"))]
        let wide = None;
        Self(wide.filter(|_| config.simd))
    }

    /// Starts to load the cache line at `address`, which need not be valid.
    #[inline(always)]
    pub(super) fn prefetch<T>(self, address: *const T) {
        #[cfg(target_arch = "x86_64")]
        if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
            prefetch(sse2, address.cast());
        }
        let _ = address;
    }

    /// Runs `work` with 32-byte registers and their token, or else as plain code with `None`.
    /// Mark the closure `#[inline(always)]`, or it is compiled without them.
    #[inline(always)]
    pub(super) fn run<R>(self, work: impl FnOnce(Option<Wide>) -> R) -> R {
        match self.0 {
            Some(wide) => wide.vectorize(
                #[inline(always)]
                || work(Some(wide)),
            ),
            None => work(None),
        }
    }
}

fearless_simd::kernel!(
    #[inline(always)]
    fn prefetch(sse2: Sse2, address: *const i8) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(address);
    }
);
