//! Operators: GPU time by operator, shape, category, module and line of Python.

use egui::Ui;

use super::needs;
use super::study::{StudyMemo, ask_for_study};
use crate::state::system::{OPERATORS, SystemDocument};
use crate::state::{Asking, Availability, PanelInfo, TabGroup};
use crate::ui::widgets::{TablePicker, answer_of};
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct OperatorsPanel {
    study: StudyMemo,
    tables: TablePicker,
}

impl Panel for OperatorsPanel {
    type Document = SystemDocument;
    const INFO: PanelInfo = PanelInfo {
        id: OPERATORS,
        title: "Operators",
        meaning: "GPU time by operator, shape, category, module and line of Python",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };
    const IS_OF_ONE_RUN: bool = true;

    fn availability(document: &SystemDocument) -> Availability {
        needs::operators_or_ranges(document)
    }

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        ask_for_study(&mut self.study, document, asking);
    }

    fn show(&mut self, ui: &mut Ui, _: &SystemDocument, context: &mut PanelContext<'_>) {
        if let Some(study) = answer_of(ui, &self.study) {
            self.tables
                .show(ui, &study.operator_tables, self.study.generation, context);
        }
    }
}
