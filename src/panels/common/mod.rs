//! The panels for any kind of document, and the parts that panels of several kinds share.

pub mod annotations;
pub mod comparison;
pub mod counted_run;
pub mod finding_cards;
pub mod query;
