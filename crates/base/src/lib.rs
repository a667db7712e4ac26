//! Containers, random numbers, threads and limits shared by every Orbitope crate.

mod common_unit;
mod csr;
mod detached;
mod disjoint;
mod dynamic_csr;
mod index;
mod memory;
mod parent_chain;
mod rounding;
mod stop;
mod sums;
mod thread_pool;
mod work_clock;

pub use common_unit::{find_common_unit, gcd};
pub use csr::CsrStorage;
pub use detached::run_detached;
pub use disjoint::DisjointSets;
pub use dynamic_csr::{DynamicCsrStorage, SparseEntry};
/// The one source of random numbers. It is always seeded, so that runs repeat.
pub use fastrand::Rng;
pub use index::{Idx, IndexVec};
pub use parent_chain::{PathCache, drop_chain};
pub use rounding::{loses_precision, snap_to_decimal, snap_to_decimal_upwards};
pub use stop::{Interrupt, Stop, StopReason};
pub use sums::{CompensatedSum, TrackedSum};
pub use thread_pool::{TaskScope, ThreadPool};
pub use work_clock::WorkClock;
