//! Summary: the kernels by time, each with its limiter and its share of the roof.

use egui::{Popup, PopupCloseBehavior, ScrollArea, Ui};

use super::speed_of_light::{show_units, show_verdict};
use crate::analysis::profile::tables::summary;
use crate::analysis::profile::{Metrics, Per};
use crate::state::profile::ProfileDocument;
use crate::state::{Asking, Memo, PanelId, PanelInfo, TabGroup};
use crate::table::Table;
use crate::ui::widgets::{
    TableBrowser, answer_of, clipped_child, padded, quiet_button, section_title, two_columns,
};
use crate::ui::{MEDIUM, Panel, PanelContext};

/// Of the part below the table, which is about the chosen kernel.
const DETAILS_HEIGHT: f32 = 210.0;

#[derive(Clone, Default, PartialEq)]
struct Options {
    by_dispatch: bool,
    /// The metrics that were added as columns.
    columns: Vec<String>,
    per: Per,
}

#[derive(Default)]
pub struct SummaryPanel {
    options: Options,
    table: Memo<Options, Table>,
    browser: TableBrowser,
}

impl Panel for SummaryPanel {
    type Document = ProfileDocument;
    const INFO: PanelInfo = PanelInfo {
        id: PanelId("summary"),
        title: "Summary",
        meaning: "The kernels by time, each with its limiter and its share of the roof",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    fn ask(&mut self, document: &ProfileDocument, asking: &mut Asking<'_>) {
        let metrics = document.view.metrics.clone();
        self.options.per = document.view.per;
        self.options.by_dispatch &= !metrics.workload.is_analysed;
        asking.ask(&mut self.table, self.options.clone(), move |options, _| {
            summary(&metrics, options.by_dispatch, &options.columns, options.per)
        });
    }

    fn show(&mut self, ui: &mut Ui, document: &ProfileDocument, context: &mut PanelContext<'_>) {
        let view = &document.view;
        let room = ui.available_rect_before_wrap();
        let (above, below) = room.split_top_bottom_at_y(
            (room.bottom() - DETAILS_HEIGHT)
                .max(room.center().y)
                .round(),
        );
        let mut table_ui = clipped_child(ui, "kernels", above);
        if let Some(table) = answer_of(&mut table_ui, &self.table) {
            self.browser
                .show(&mut table_ui, table, self.table.generation, context, |ui| {
                    ui.add_space(MEDIUM);
                    if !view.metrics.workload.is_analysed {
                        ui.selectable_value(&mut self.options.by_dispatch, false, "Kernels");
                        ui.selectable_value(&mut self.options.by_dispatch, true, "Dispatches");
                    }
                    choose_columns(ui, &view.metrics, &mut self.options.columns);
                });
        }
        ui.painter().hline(
            below.x_range(),
            below.top() + 0.5,
            (1.0, context.theme.line),
        );
        let readings = view.metrics.read(view.subject, view.per);
        let [mut left, mut right] =
            two_columns(&mut clipped_child(ui, "chosen", below), context.theme, 0.5);
        padded(&mut left, |ui| show_verdict(ui, context.theme, &readings));
        padded(&mut right, |ui| show_units(ui, &readings, context));
    }
}

fn choose_columns(ui: &mut Ui, metrics: &Metrics, columns: &mut Vec<String>) {
    let menu = Popup::menu(&quiet_button(ui, "Add metrics"))
        .close_behavior(PopupCloseBehavior::CloseOnClickOutside);
    menu.show(|ui| {
        ScrollArea::vertical().max_height(420.0).show(ui, |ui| {
            for group in metrics
                .list
                .chunk_by(|left, right| left.group == right.group)
            {
                section_title(ui, &group[0].group);
                for metric in group {
                    let mut is_shown = columns.contains(&metric.name);
                    if ui
                        .checkbox(&mut is_shown, &metric.name)
                        .on_hover_text(&metric.meaning)
                        .changed()
                    {
                        columns.retain(|name| *name != metric.name);
                        columns.extend(is_shown.then(|| metric.name.clone()));
                    }
                }
            }
        });
    });
}
