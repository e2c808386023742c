//! The panels for any kind of document, and the parts that panels of several kinds share.

pub mod annotations;
pub mod comparison;
pub mod finding_cards;
pub mod flame_chart;
pub mod formula_editor;
pub mod query;
pub mod roofline_chart;
