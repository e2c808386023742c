//! Roofline: each kernel or dispatch against the ceilings of its GPU.

use egui::Ui;

use crate::analysis::profile::roofline::{ChartOptions, Level, chart};
use crate::analysis::roofline::Roofline;
use crate::panels::common::roofline_chart::RooflineChart;
use crate::state::profile::{Baseline, ComparisonKey, ProfileDocument};
use crate::state::{Asking, Memo, PanelId, PanelInfo, TabGroup};
use crate::ui::timeline::Painting;
use crate::ui::widgets::{answer_of, choice};
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct RooflinePanel {
    options: ChartOptions,
    pub roofline: Memo<(ChartOptions, ComparisonKey), Roofline>,
    pub chart: RooflineChart,
}

impl Panel for RooflinePanel {
    type Document = ProfileDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("roofline"),
        title: "Roofline",
        meaning: "How far each kernel is from the GPU's peak",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    fn ask(&mut self, document: &ProfileDocument, asking: &mut Asking<'_>) {
        let view = document.view.clone();
        self.options.by_dispatch &= !document.workload().is_analysed;
        asking.ask(
            &mut self.roofline,
            (self.options, view.comparison_key()),
            move |&(options, _), _| match view.matching() {
                Some(Ok(matching)) => matching.chart(options),
                _ => chart(&view.metrics, options),
            },
        );
    }

    fn show(&mut self, ui: &mut Ui, document: &ProfileDocument, context: &mut PanelContext<'_>) {
        let Some(roofline) = answer_of(ui, &self.roofline) else {
            return;
        };
        let options = &mut self.options;
        self.chart.show(ui, roofline, context, |ui| {
            let name = |level: Level| format!("Bytes of {}", level.name());
            if let Some(level) = choice(
                ui,
                "Where bytes are counted",
                110.0,
                options.level,
                || Level::ALL,
                name,
            ) {
                options.level = level;
            }
            if !document.workload().is_analysed && document.view.baseline == Baseline::None {
                ui.checkbox(&mut options.by_dispatch, "Each dispatch");
            }
            ui.checkbox(&mut options.has_all_ceilings, "All types");
        });
    }

    fn paint(&self, ui: &mut Ui, _: &ProfileDocument, painting: &mut Painting<'_>) {
        if let Some(roofline) = self.roofline.latest() {
            self.chart.paint(ui, roofline, painting);
        }
    }
}
