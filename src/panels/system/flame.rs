//! Flame: GPU time from module to operator to kernel.

use egui::Ui;

use super::needs;
use super::study::{StudyMemo, ask_for_study};
use crate::analysis::flame::Flame;
use crate::analysis::system::operators::Pass;
use crate::analysis::system::operators::charts::{FlameNode, Level};
use crate::draw::Theme;
use crate::panels::common::flame_chart::FlameChart;
use crate::state::system::SystemDocument;
use crate::state::{Asking, Availability, Command, PanelId, PanelInfo, TabGroup};
use crate::table::Spot;
use crate::text::format::{nanoseconds, percent};
use crate::text::names::clipped;
use crate::ui::timeline::Painting;
use crate::ui::widgets::{ListRow, answer_of, card, card_title, chip_label, hint};
use crate::ui::{Panel, PanelContext};
use crate::view::FrameStyle;

const LEGEND: [(&str, Level); 5] = [
    ("Module", Level::Module),
    ("Operator", Level::Operator(Pass::Forward)),
    ("Backward", Level::Operator(Pass::Backward)),
    ("Recomputed", Level::Operator(Pass::Recomputation)),
    ("Kernel", Level::Kernel),
];

#[derive(Default)]
pub struct FlamePanel {
    pub study: StudyMemo,
    pub chart: FlameChart,
}

impl Panel for FlamePanel {
    type Document = SystemDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("flame"),
        title: "Flame",
        meaning: "GPU time from module to operator to kernel",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };
    const IS_OF_ONE_RUN: bool = true;

    fn availability(document: &SystemDocument) -> Availability {
        needs::operators_or_ranges(document)
    }

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        let generation = self.study.generation;
        ask_for_study(&mut self.study, document, asking);
        if self.study.generation != generation {
            self.chart.root = 0;
        }
    }

    fn show(&mut self, ui: &mut Ui, _: &SystemDocument, context: &mut PanelContext<'_>) {
        let Some(flame) = answer_of(ui, &self.study).map(|study| &study.flame) else {
            return;
        };
        context.header(ui, |ui, context| {
            for (name, level) in LEGEND {
                chip_label(
                    ui,
                    context.theme,
                    name,
                    style_of(context.theme, level).color,
                );
            }
            context.show_meaning(ui);
        });
        let Some(index) = self.chart.show(ui, Some(flame), context) else {
            return;
        };
        match flame.0[index].kind {
            FlameNode {
                level: Level::Kernel,
                longest: Some((_, id)),
            } => context.send(Command::GoTo(Spot::Event(id))),
            _ => self.chart.root = index,
        }
    }

    fn paint(&self, ui: &mut Ui, _: &SystemDocument, painting: &mut Painting<'_>) {
        let theme = painting.theme;
        if let Some(study) = self.study.latest() {
            let flame = &study.flame;
            self.chart.paint(
                ui,
                flame,
                painting,
                |node| style_of(theme, node.level),
                |ui, index| describe(ui, theme, flame, index),
            );
        }
    }
}

fn style_of(theme: &Theme, level: Level) -> FrameStyle {
    let hue = |position: usize, share| theme.kernels[position].over(theme.background, share);
    let color = match level {
        Level::Root | Level::Unowned => theme.hovered,
        Level::Module => hue(0, 0.5),
        Level::Operator(pass) => hue(1 + pass as usize, 0.8),
        Level::Kernel => theme.weak_text.over(theme.background, 0.35),
    };
    FrameStyle {
        color,
        is_selected: false,
        is_covered: true,
    }
}

fn describe(ui: &mut Ui, theme: &Theme, flame: &Flame<FlameNode>, index: usize) {
    let frame = &flame.0[index];
    card(ui);
    card_title(ui, theme, clipped(&frame.name, 300).into());
    let figure = format!(
        "{} · {}",
        nanoseconds(frame.weight),
        percent(frame.weight, flame.0[0].weight)
    );
    ListRow::fact(theme, "GPU time", &figure).show(ui, theme);
    hint(
        ui,
        if frame.kind.level == Level::Kernel {
            "Click to go to its longest call."
        } else {
            "Click to fill the width with it."
        },
    );
}
