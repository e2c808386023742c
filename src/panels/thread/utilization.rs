//! Utilization: when each pipe of each SIMD issues, without stalls, so that bubbles show.

use egui::{Key, Ui};

use super::{needs, rows};
use crate::state::thread::{PIPE_ROWS, ThreadCommand, ThreadDocument, UTILIZATION, WAVE_AXIS};
use crate::state::{Availability, PanelInfo, TabGroup, TimeView};
use crate::trace::Stretch;
use crate::ui::timeline::Painting;
use crate::ui::{Panel, PanelContext};
use crate::view::TimeArea;
use crate::view::thread::rows_scene;

#[derive(Default)]
pub struct UtilizationPanel;

impl Panel for UtilizationPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: UTILIZATION,
        title: "Utilization",
        meaning: "When each pipe of each SIMD issues, without stalls, so that bubbles show",
        group: Some(TabGroup::WhatRan),
        time: Some(TimeView {
            axis: WAVE_AXIS,
            rows: Some(PIPE_ROWS),
        }),
    };

    const KEYS: &'static [Key] = &[Key::U];

    fn availability(document: &ThreadDocument) -> Availability {
        needs::tokens(document)
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        rows::show(ui, document, PIPE_ROWS, context, |ui, context| {
            show_options(ui, document, context)
        });
    }

    fn paint(&self, ui: &mut Ui, document: &ThreadDocument, painting: &mut Painting<'_>) {
        rows::paint(ui, document, PIPE_ROWS, painting);
    }

    fn stretches_ahead(&self, document: &ThreadDocument, time_area: TimeArea<'_>) -> Vec<Stretch> {
        rows_scene(document, PIPE_ROWS, time_area).stretches_ahead()
    }
}

fn show_options(ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
    let mut pipes = document.pipes;
    ui.checkbox(&mut pipes.shows_immed, "Show IMMED")
        .on_hover_text("The last cycles of waits, barriers and no-ops");
    if document.thread.details.gfxip < 10 {
        ui.checkbox(&mut pipes.lds_apart, "LDS apart from VMEM")
            .on_hover_text("On gfx9 the two share a lane");
    }
    if pipes != document.pipes {
        context.send(ThreadCommand::SetPipes(pipes));
    }
}
