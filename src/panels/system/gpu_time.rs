//! GPU Time: the tables behind the findings.

use egui::Ui;

use super::study::{StudyMemo, ask_for_study};
use crate::state::system::SystemDocument;
use crate::state::{Asking, PanelId, PanelInfo, TabGroup};
use crate::ui::widgets::{TablePicker, answer_of};
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct GpuTimePanel {
    study: StudyMemo,
    tables: TablePicker,
}

impl Panel for GpuTimePanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("gpu-time"),
        title: "GPU Time",
        meaning: "Where the time of each GPU went, and why it stood idle",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };
    const IS_OF_ONE_RUN: bool = true;

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        ask_for_study(&mut self.study, document, asking);
    }

    fn show(&mut self, ui: &mut Ui, _: &SystemDocument, context: &mut PanelContext<'_>) {
        if let Some(report) = answer_of(ui, &self.study).map(|study| &study.report) {
            self.tables
                .show(ui, &report.tables, self.study.generation, context);
        }
    }
}
