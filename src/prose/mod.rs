//! From a text to its claims, without models: strip its [`markup`], find the [`statement`]s that its author stands
//! behind, tell their subjects from the [`context`], and cut long ones into [`parts`].

mod claim;
mod clause;
mod context;
mod entity;
mod markup;
mod names;
mod parts;
mod stance;
mod statement;

pub use claim::Claim;
pub use clause::leading_subject;
pub use context::Context;
pub use entity::{Pages, definition, is_own_page};
pub use markup::{Format, Prose};
pub use statement::{Role, Statement, statements};
