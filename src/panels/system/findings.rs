//! Findings: why a run is slow.

use egui::{Key, Ui};

use super::gpu_bars::show_gpus;
use super::study::{StudyMemo, ask_for_study};
use crate::panels::common::finding_cards::show_findings;
use crate::state::system::SystemDocument;
use crate::state::{Asking, PanelId, PanelInfo, TabGroup, TimelineCommand};
use crate::ui::widgets::{answer_of, notice, padded, two_columns};
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct FindingsPanel {
    study: StudyMemo,
}

impl Panel for FindingsPanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("findings"),
        title: "Findings",
        meaning: "Why this run is slow, the largest cause first",
        group: Some(TabGroup::WhySlow),
        time: None,
    };
    const IS_OF_ONE_RUN: bool = true;

    const KEYS: &'static [Key] = &[Key::I];

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        ask_for_study(&mut self.study, document, asking);
    }

    fn show(&mut self, ui: &mut Ui, _: &SystemDocument, context: &mut PanelContext<'_>) {
        let Some(report) = answer_of(ui, &self.study).map(|study| &study.report) else {
            return;
        };
        if let Some(note) = report.notes.first() {
            let text = if report.busiest.is_some() {
                format!("{note} Click to look at that.")
            } else {
                note.clone()
            };
            if notice(ui, context.theme, &text, egui::Sense::click()).clicked()
                && let Some(span) = report.busiest
            {
                context.send(TimelineCommand::SetRange(span));
                context.send(TimelineCommand::ZoomTo(span));
            }
        }
        let [mut left, mut right] = two_columns(ui, context.theme, 0.68);
        padded(&mut left, |ui| {
            show_findings(ui, context.theme, report, context.intents)
        });
        padded(&mut right, |ui| show_gpus(ui, context.theme, &report.gpus));
    }
}
