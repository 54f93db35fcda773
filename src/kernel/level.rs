//! Which vector instructions are used: the best that the CPU has, unless `SPARSELIFE_CPU` caps them.

use std::env;

#[cfg(target_arch = "x86_64")]
use fearless_simd::x86::Avx2;

#[cfg(target_arch = "x86_64")]
use super::avx512::Avx512;
use crate::base::error::{Error, Result};

const CAP: &str = "SPARSELIFE_CPU";

/// A set of instructions, with the proof that this CPU runs them.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Level {
    /// What every CPU of the target has.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// Portable code runs on AVX2, and the hot loops on AVX-512.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx2, Avx512),
}

impl Level {
    /// Every level that this CPU runs, from the baseline up.
    pub fn all() -> Vec<Self> {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = fearless_simd::Level::new().as_avx2() {
            let wide = Avx512::detect(avx2).map(|wide| Self::Avx512(avx2, wide));
            return [Self::Baseline, Self::Avx2(avx2)]
                .into_iter()
                .chain(wide)
                .collect();
        }
        vec![Self::Baseline]
    }

    /// The best level that the cap allows.
    pub fn chosen() -> Result<Self> {
        let cap = env::var_os(CAP).unwrap_or_default().to_ascii_lowercase();
        let rank = match cap.to_str() {
            Some("sse2") => 0,
            Some("avx2") => 1,
            Some("avx512" | "") => 2,
            _ => {
                let reason = format!("{CAP} is {cap:?}; it takes sse2, avx2 or avx512");
                return Err(Error::Unsupported { reason });
            }
        };
        let levels = Self::all();
        Ok(levels[rank.min(levels.len() - 1)])
    }

    /// The 32-bit lanes that are stepped together.
    pub(super) fn lanes(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(..) => 16,
            _ => 8,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Baseline if cfg!(target_feature = "sse2") => "sse2",
            Self::Baseline if cfg!(target_feature = "neon") => "neon",
            Self::Baseline => "portable",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(..) => "avx512",
        }
    }
}

/// The vector instructions that the engines use: `avx512`, `avx2`, `sse2`, `neon` or `portable`.
///
/// They are the best that the CPU has. The environment variable `SPARSELIFE_CPU` caps them at `sse2`,
/// `avx2` or `avx512`.
///
/// # Errors
/// [`Error::Unsupported`] if the variable has any other value. The engines then ignore it.
pub fn vector_level() -> Result<&'static str> {
    Level::chosen().map(Level::name)
}

/// Compiles `body` for each level that it gains from, and runs the copy that `level` allows.
///
/// Every copy takes time to build, so there are three forms:
/// - `dispatch!(level, simd => body)` makes one for the baseline and one for AVX2.
/// - `dispatch!(avx512: level, simd, cpu => body)` adds one that may use AVX-512. There `simd` still
///   has 256 bits and `cpu` is an `Avx512`; in the others, `cpu` is `simd`.
/// - `dispatch!(widest: level, simd => body)` adds one in which `simd` has 512 bits, which the
///   portable vectors offer from Ice Lake on.
macro_rules! dispatch {
    (avx512: $level:expr, $simd:pat, $cpu:pat => $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Level::Avx512(simd, cpu) => {
                let ($simd, $cpu) = (simd, cpu);
                cpu.vectorize(#[inline(always)] || $body)
            }
            level => $crate::kernel::dispatch!(level, simd => {
                let ($simd, $cpu) = (simd, simd);
                $body
            }),
        }
    };
    (widest: $level:expr, $simd:pat => $body:expr) => {
        match ($level, fearless_simd::Level::new()) {
            #[cfg(target_arch = "x86_64")]
            ($crate::kernel::Level::Avx512(..), fearless_simd::Level::Avx512(simd)) => {
                $crate::kernel::dispatch!(@with simd, $simd => $body)
            }
            (level, _) => $crate::kernel::dispatch!(level, $simd => $body),
        }
    };
    (@with $token:expr, $simd:pat => $body:expr) => {{
        let token = $token;
        let $simd = token;
        fearless_simd::Simd::vectorize(token, #[inline(always)] || $body)
    }};
    ($level:expr, $simd:pat => $body:expr) => {
        match $level {
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Level::Avx2(simd) | $crate::kernel::Level::Avx512(simd, _) => {
                $crate::kernel::dispatch!(@with simd, $simd => $body)
            }
            #[cfg(target_arch = "x86_64")]
            $crate::kernel::Level::Baseline => {
                let simd = fearless_simd::Level::baseline().as_sse2();
                $crate::kernel::dispatch!(@with simd.expect("x86-64 has SSE2"), $simd => $body)
            }
            #[cfg(not(target_arch = "x86_64"))]
            $crate::kernel::Level::Baseline => {
                fearless_simd::dispatch!(fearless_simd::Level::baseline(), $simd => $body)
            }
        }
    };
}

pub(crate) use dispatch;
