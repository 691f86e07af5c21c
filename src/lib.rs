//! Dubito's logic. Data flows one way: text → claims → pages → ranked sentences → sufficient evidence → verdict →
//! correction.
//!
//! The stages do no I/O of their own, and only `wasm` knows about JavaScript, so everything else runs natively too.

#![deny(unsafe_code)]

mod ahead;
pub mod checker;
pub mod clock;
pub mod engine;
pub mod error;
pub mod facts;
pub mod model;
pub mod pack;
pub mod pipeline;
pub mod posts;
pub mod prose;
pub mod text;
#[cfg(target_arch = "wasm32")]
mod wasm;
pub mod wiki;
