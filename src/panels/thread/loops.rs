//! Loops: what each costs, and the phases around the main one.

use std::sync::Arc;

use egui::{RichText, Ui};
use rustc_hash::FxHashMap;

use super::needs;
use crate::analysis::thread::flow::{loop_costs, loop_table, phase_table};
use crate::state::thread::ThreadDocument;
use crate::state::{Asking, Availability, Memo, PanelId, PanelInfo, TabGroup};
use crate::table::Table;
use crate::trace::thread::Subset;
use crate::ui::widgets::{TableBrowser, answer_of};
use crate::ui::{MEDIUM, Panel, PanelContext};

#[derive(Default)]
pub struct LoopsPanel {
    /// Of the loops, and of the phases.
    tables: Memo<Subset, [Table; 2]>,
    browser: TableBrowser,
}

impl Panel for LoopsPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("loops"),
        title: "Loops",
        meaning: "The iterations and the cycles of each loop",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        needs::a_loop(document, needs::code(document))
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let thread = Arc::clone(&document.thread);
        let flow = Arc::clone(&document.flow);
        asking.ask(
            &mut self.tables,
            document.subset(),
            move |&subset, progress| {
                let costs = loop_costs(&thread, &flow, subset, progress);
                [
                    loop_table(&thread, &flow, &costs),
                    phase_table(&flow, &costs),
                ]
            },
        );
    }

    fn show(&mut self, ui: &mut Ui, _: &ThreadDocument, context: &mut PanelContext<'_>) {
        let Some([loops, phases]) = answer_of(ui, &self.tables) else {
            return;
        };
        self.browser
            .show(ui, loops, self.tables.generation, context, |ui| {
                ui.add_space(MEDIUM);
                for row in 0..phases.rows.len() {
                    ui.label(phases.readable_row(row, &FxHashMap::default()).join(" "))
                        .on_hover_text(phases.note);
                    ui.add_space(MEDIUM);
                }
                ui.add(egui::Label::new(RichText::new(loops.note).small().weak()).truncate());
            });
    }
}
