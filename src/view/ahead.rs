//! What the rows will read once an easing zoom has reached its next level.
//!
//! That frame finds none of its tiles in memory, and would take several times as long as the
//! others.

use super::scale::Scale;
use super::scene::{RowBox, Scene};
use super::time_area::TimeArea;
use crate::trace::Stretch;

impl TimeArea<'_> {
    /// `None` if the zoom ends on the level that it is on.
    pub fn scale_of_next_level(&self) -> Option<Scale> {
        let level = self.scale().level();
        let mut scales = self
            .axis
            .coming_views()
            .map(|view| Scale::new(view, self.axis.bounds.start, self.canvas()));
        scales.find(|scale| scale.level() != level)
    }
}

impl Scene<'_> {
    /// What the rows in view will read when an easing zoom reaches its next level.
    pub fn stretches_ahead(&self) -> Vec<Stretch> {
        self.scale_of_next_level()
            .map(|scale| self.stretches_at(scale))
            .unwrap_or_default()
    }

    /// What the rows in view read of their summaries at `scale`.
    pub fn stretches_at(&self, scale: Scale) -> Vec<Stretch> {
        let stretches_of = |row: RowBox| {
            let own = Some(row.node).filter(|_| !self.draws_each_event(&row));
            own.into_iter()
                .chain(row.companion.map(|(id, _)| id))
                .map(move |node| Stretch {
                    node,
                    level: row.scale.level(),
                    span: row.scale.span_of_columns() - self.trace.node(node).offset,
                })
        };
        self.row_boxes_at(scale)
            .into_iter()
            .flat_map(stretches_of)
            .collect()
    }
}
