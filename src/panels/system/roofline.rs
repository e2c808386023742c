//! Roofline: each operator and shape against the peaks of its GPU.

use egui::Ui;

use super::needs;
use super::study::{StudyMemo, ask_for_study};
use crate::panels::common::roofline_chart::RooflineChart;
use crate::state::system::SystemDocument;
use crate::state::{Asking, Availability, PanelId, PanelInfo, TabGroup};
use crate::ui::timeline::Painting;
use crate::ui::widgets::answer_of;
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct RooflinePanel {
    pub study: StudyMemo,
    pub chart: RooflineChart,
}

impl Panel for RooflinePanel {
    type Document = SystemDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("roofline"),
        title: "Roofline",
        meaning: "How far each operator and shape is from the GPU's peak",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };
    const IS_OF_ONE_RUN: bool = true;

    fn availability(document: &SystemDocument) -> Availability {
        needs::shapes(document)
    }

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        ask_for_study(&mut self.study, document, asking);
    }

    fn show(&mut self, ui: &mut Ui, _: &SystemDocument, context: &mut PanelContext<'_>) {
        if let Some(study) = answer_of(ui, &self.study) {
            self.chart.show(ui, &study.roofline, context, |_| {});
        }
    }

    fn paint(&self, ui: &mut Ui, _: &SystemDocument, painting: &mut Painting<'_>) {
        if let Some(study) = self.study.latest() {
            self.chart.paint(ui, &study.roofline, painting);
        }
    }
}
