//! Global View: every wave of every CU, coloured by kernel.

use egui::{Key, Ui};

use super::{needs, rows};
use crate::state::thread::{GLOBAL, GLOBAL_AXIS, ThreadDocument, WAVE_ROWS};
use crate::state::{Availability, PanelInfo, TabGroup, TimeView};
use crate::trace::Stretch;
use crate::ui::timeline::Painting;
use crate::ui::{Panel, PanelContext};
use crate::view::TimeArea;
use crate::view::thread::rows_scene;

#[derive(Default)]
pub struct GlobalPanel;

impl Panel for GlobalPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: GLOBAL,
        title: "Global View",
        meaning: "Every wave of every CU, coloured by kernel",
        group: Some(TabGroup::WhatRan),
        time: Some(TimeView {
            axis: GLOBAL_AXIS,
            rows: Some(WAVE_ROWS),
        }),
    };

    const KEYS: &'static [Key] = &[Key::G];

    fn availability(document: &ThreadDocument) -> Availability {
        needs::occupancy(document)
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        rows::show(ui, document, WAVE_ROWS, context, |ui, context| {
            context.show_meaning(ui)
        });
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        rows::paint(ui, document, WAVE_ROWS, painting);
    }

    fn stretches_ahead(&self, document: &ThreadDocument, time_area: TimeArea<'_>) -> Vec<Stretch> {
        rows_scene(document, WAVE_ROWS, time_area).stretches_ahead()
    }
}
