//! Ranks: who waits for whom in collectives, and the clocks of the hosts.

use egui::Ui;

use super::clock_offsets;
use super::report::{ReportMemo, ask_for_report};
use crate::panels::common::counted_run::show_counted_run;
use crate::state::system::SystemDocument;
use crate::state::{Asking, Availability, Emptiness, PanelId, PanelInfo, TabGroup};
use crate::trace::system::Domain;
use crate::ui::widgets::{TablePicker, answer_of, hint, notice, padded, two_columns};
use crate::ui::{Panel, PanelContext};

const NOTHING_MATCHED: &str = "No collectives are matched. That takes collectives in the traces of two or more ranks, opened as one folder.";

#[derive(Default)]
pub struct RanksPanel {
    report: ReportMemo,
    tables: TablePicker,
}

impl Panel for RanksPanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("ranks"),
        title: "Ranks",
        meaning: "Which rank the others wait for",
        group: Some(TabGroup::WhySlow),
        time: None,
    };

    fn availability(document: &SystemDocument) -> Availability {
        if document.system.has_several_hosts() || document.system.has_domain(Domain::Collective) {
            Availability::Ready
        } else {
            Availability::Unlisted(Emptiness {
                title: "Only one rank",
                advice: NOTHING_MATCHED,
            })
        }
    }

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

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let Some(report) = answer_of(ui, &self.report) else {
            return;
        };
        // The note on the busiest range is that of Findings.
        for note in report
            .notes
            .iter()
            .skip(report.busiest.is_some().into())
            .take(3)
        {
            notice(ui, context.theme, note, egui::Sense::hover());
        }
        let has_clocks = document.system.has_several_hosts();
        let [mut left, mut right] =
            two_columns(ui, context.theme, if has_clocks { 0.64 } else { 1.0 });
        let tables = Vec::from_iter(
            report
                .rank_tables
                .iter()
                .filter(|table| table.key != "clocks"),
        );
        if tables.is_empty() {
            padded(&mut left, |ui| hint(ui, NOTHING_MATCHED));
        } else {
            self.tables
                .show(&mut left, tables, self.report.generation, context);
        }
        if has_clocks {
            padded(&mut right, |ui| {
                clock_offsets::show(ui, context.theme, &document.system, context.intents)
            });
        }
    }
}
