//! Findings: why a kernel is slow.

use std::sync::Arc;

use egui::{Key, Ui};

use super::needs;
use crate::analysis::report::Report;
use crate::analysis::thread::report::report;
use crate::panels::common::finding_cards::show_findings;
use crate::state::thread::ThreadDocument;
use crate::state::{Asking, Availability, Memo, PanelInfo, TabGroup};
use crate::trace::thread::Subset;
use crate::ui::widgets::{TablePicker, answer_of, notice, padded, two_columns};
use crate::ui::{Panel, PanelContext};

#[derive(Default)]
pub struct FindingsPanel {
    report: Memo<Subset, Report>,
    tables: TablePicker,
}

impl Panel for FindingsPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: crate::state::thread::FINDINGS,
        title: "Findings",
        meaning: "Why this kernel is slow, the largest cause first",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    const KEYS: &'static [Key] = &[Key::I];

    fn availability(document: &ThreadDocument) -> Availability {
        needs::code(document)
    }

    fn ask(&mut self, document: &ThreadDocument, asking: &mut Asking<'_>) {
        let thread = Arc::clone(&document.thread);
        asking.ask(
            &mut self.report,
            document.subset(),
            move |&subset, progress| report(&thread, subset, progress),
        );
    }

    fn show(&mut self, ui: &mut Ui, _: &ThreadDocument, context: &mut PanelContext<'_>) {
        let Some(report) = answer_of(ui, &self.report) else {
            return;
        };
        for note in &report.notes {
            notice(ui, context.theme, note, egui::Sense::hover());
        }
        let [mut left, mut right] = two_columns(ui, context.theme, 0.55);
        padded(&mut left, |ui| {
            show_findings(ui, context.theme, report, context.intents)
        });
        let tables = report.tables.iter().filter(|table| !table.rows.is_empty());
        self.tables
            .show(&mut right, tables, self.report.generation, context);
    }
}
