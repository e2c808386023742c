//! GPU Time: the tables behind the findings.

use egui::Ui;

use super::report::{ReportMemo, ask_for_report};
use crate::panels::common::counted_run::show_counted_run;
use crate::state::system::SystemDocument;
use crate::state::{Asking, PanelId, PanelInfo, TabGroup};
use crate::ui::widgets::{TablePicker, answer_of};
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct GpuTimePanel {
    report: ReportMemo,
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

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        ask_for_report(&mut self.report, document, asking);
    }

    fn show_in_tab_bar(
        &mut self,
        ui: &mut Ui,
        document: &SystemDocument,
        context: &mut PanelContext<'_>,
    ) {
        show_counted_run(ui, context.theme, document);
    }

    fn show(&mut self, ui: &mut Ui, _: &SystemDocument, context: &mut PanelContext<'_>) {
        if let Some(report) = answer_of(ui, &self.report) {
            self.tables
                .show(ui, &report.tables, self.report.generation, context);
        }
    }
}
