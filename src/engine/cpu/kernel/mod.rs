//! The innermost loop: a tile of tokens times a panel of weights, in integers. Every kernel gives the same sums.

use wide::i32x4;

#[cfg_attr(not(target_feature = "simd128"), path = "generic.rs")]
#[cfg_attr(all(target_feature = "simd128", not(target_feature = "relaxed-simd")), path = "simd128.rs")]
#[cfg_attr(target_feature = "relaxed-simd", path = "relaxed.rs")]
mod instructions;

pub use instructions::{Quad, multiply, quad};

/// The highest activation. With an eighth bit, the relaxed dot product differs between CPUs.
pub const HIGHEST: u32 = if cfg!(target_feature = "relaxed-simd") { 0x7f } else { 0xff };
/// Tokens in a tile. With its sums, weights and one token, a tile fills the registers that x86-64 has to spare.
pub const ROWS: usize = 4;
/// Outputs in a tile.
pub const COLUMNS: usize = 8;

pub type Sums = [[i32x4; COLUMNS / 4]; ROWS];
