//! The vector instructions that the search runs on.

use fearless_simd::Level;

/// A set of vector instructions that this processor has. All paths give the same results.
#[derive(Clone, Copy, Debug)]
pub struct VectorPath {
    name: &'static str,
    level: Level,
}

impl VectorPath {
    /// Every path that this processor can run, fastest first.
    pub fn available() -> Vec<Self> {
        let mut paths = Vec::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            let detected = Level::new();
            let mut offer =
                |name, level: Option<Level>| paths.extend(level.map(|level| Self { name, level }));
            offer("AVX-512", detected.as_avx512().map(Level::Avx512));
            offer("AVX2", detected.as_avx2().map(Level::Avx2));
            offer("SSE4.2", detected.as_sse4_2().map(Level::Sse4_2));
        }
        paths.push(Self { name: "baseline", level: Level::baseline() });
        paths
    }

    /// The name of the instruction set.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn level(self) -> Level {
        self.level
    }
}

impl Default for VectorPath {
    /// The fastest path.
    fn default() -> Self {
        Self::available()[0]
    }
}
