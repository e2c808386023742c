//! Compute Unit: every instruction of the traced CU of each shader engine.

use egui::{Key, Ui};

use super::{needs, rows};
use crate::state::thread::{COMPUTE_UNIT, TOKEN_ROWS, ThreadDocument, WAVE_AXIS};
use crate::state::{Availability, PanelInfo, TabGroup, TimeView};
use crate::trace::Stretch;
use crate::ui::timeline::Painting;
use crate::ui::{Panel, PanelContext};
use crate::view::TimeArea;
use crate::view::thread::rows_scene;

#[derive(Default)]
pub struct ComputeUnitPanel;

impl Panel for ComputeUnitPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: COMPUTE_UNIT,
        title: "Compute Unit",
        meaning: "Every instruction of the traced CU of each shader engine",
        group: Some(TabGroup::WhatRan),
        time: Some(TimeView {
            axis: WAVE_AXIS,
            rows: Some(TOKEN_ROWS),
        }),
    };

    const KEYS: &'static [Key] = &[Key::C];

    fn availability(document: &ThreadDocument) -> Availability {
        needs::wave_slots(document)
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        rows::show(ui, document, TOKEN_ROWS, context, |ui, context| {
            context.show_meaning(ui)
        });
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        rows::paint(ui, document, TOKEN_ROWS, painting);
    }

    fn stretches_ahead(&self, document: &ThreadDocument, time_area: TimeArea<'_>) -> Vec<Stretch> {
        rows_scene(document, TOKEN_ROWS, time_area).stretches_ahead()
    }
}
