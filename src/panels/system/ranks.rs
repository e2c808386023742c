//! Ranks: who waits for whom in collectives, and the clocks of the hosts.

use egui::Ui;

use super::clock_offsets;
use super::rank_map::RankMap;
use super::study::{StudyMemo, ask_for_study};
use crate::state::system::SystemDocument;
use crate::state::{Asking, Availability, Emptiness, PanelId, PanelInfo, TabGroup};
use crate::trace::system::Domain;
use crate::ui::timeline::Painting;
use crate::ui::widgets::{TablePicker, answer_of, header, hint, notice, padded, two_columns};
use crate::ui::{Panel, PanelContext};

const NOTHING_MATCHED: &str = "No collectives are matched. That takes collectives in the traces of two or more ranks, opened as one folder.";

#[derive(Default)]
pub struct RanksPanel {
    study: StudyMemo,
    tables: TablePicker,
    map: RankMap,
    /// In place of the map, where there are both.
    shows_clocks: bool,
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
    const IS_OF_ONE_RUN: bool = true;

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
        ask_for_study(&mut self.study, document, asking);
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let Some(study) = answer_of(ui, &self.study) else {
            return;
        };
        let report = &study.report;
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
        let has_map = RankMap::has_ranks(study);
        let [mut left, mut right] = two_columns(
            ui,
            context.theme,
            if has_clocks || has_map { 0.58 } else { 1.0 },
        );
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
                .show(&mut left, tables, self.study.generation, context);
        }
        if has_map {
            header(&mut right, context.theme, |ui| {
                if has_clocks {
                    ui.selectable_value(&mut self.shows_clocks, false, "By step");
                    ui.selectable_value(&mut self.shows_clocks, true, "Clocks");
                }
                if !self.shows_clocks {
                    self.map.show_choice(ui);
                }
            });
        }
        if has_map && !self.shows_clocks {
            self.map.show(
                &mut right,
                &document.system,
                study,
                self.study.generation,
                context,
            );
        } else if has_clocks {
            padded(&mut right, |ui| {
                clock_offsets::show(ui, context.theme, &document.system, context.intents)
            });
        }
    }

    fn paint(&self, ui: &mut Ui, document: &SystemDocument, painting: &mut Painting<'_>) {
        if let Some(study) = self.study.latest() {
            self.map.paint(ui, &document.system, study, painting);
        }
    }
}
