//! The parsers, on damaged copies of good input. Each case ends in a sound result or a typed error, and never in a panic.

mod mutate;
mod pack;
mod text;
mod wiki;
