//! Entailment between texts and between social posts, after Lendvai et al.'s PHEME RTE dataset.

mod candidates;
mod compare;
mod counts;
mod pairs;
mod post;
mod table;

pub use compare::{Comparison, Conflict, Relation, admit, compare, compare_posts, conflicts};
pub use pairs::{PairsQuery, pairs};
pub use post::{Post, Stance};
pub use table::File;
