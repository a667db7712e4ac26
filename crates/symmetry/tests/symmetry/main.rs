//! The symmetry search against brute force and against groups of known order.

mod brute_force;
mod known_groups;
mod system;
