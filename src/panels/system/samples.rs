//! PC Samples: a ranking, why the waves stood still, and where on the chip they were.

use std::sync::Arc;

use egui::{RichText, ScrollArea, Ui, UiBuilder};

use super::sample_figures::{show_hardware, show_states};
use super::sample_shares::NO_PC_SAMPLES;
use crate::analysis::system::sample_table;
use crate::analysis::system::samples::{By, Ranked, SampleQuery, SampleReport, dispatch_of};
use crate::draw::Theme;
use crate::state::system::SystemDocument;
use crate::state::{Asking, Availability, Command, Derived, Memo, PanelInfo, Request, TabGroup};
use crate::table::Table;
use crate::text::distinct;
use crate::text::format::{counted, grouped, percent, share_of};
use crate::text::names::{self, clipped};
use crate::trace::cache::Cache;
use crate::trace::thread::ThreadTrace;
use crate::trace::{AnyTrace, Progress};
use crate::ui::system::{SystemView, scrolled};
use crate::ui::widgets::{ListRow, TableBrowser, header, section_title};
use crate::ui::{BODY, CODE, Panel, PanelContext, ROW};

const RANKINGS: [(By, &str); 3] = [
    (By::Kernel, "Kernels"),
    (By::Instruction, "Instructions"),
    (By::Source, "Source lines"),
];

#[derive(Default)]
struct Choices {
    by: By,
    /// The name in the ranking that is looked into.
    focus: Option<String>,
    lists_samples: bool,
}

struct Answer {
    report: SampleReport,
    /// One for each row of the ranking.
    names: Vec<String>,
    listed: Option<Table>,
}

#[derive(Default)]
pub struct SamplesPanel {
    choices: Choices,
    /// With whether single samples are listed.
    answer: Memo<(SampleQuery, bool), Answer>,
    browser: TableBrowser,
}

impl Panel for SamplesPanel {
    type Document = SystemDocument;

    const INFO: PanelInfo = PanelInfo {
        id: crate::state::system::PC_SAMPLES,
        title: "PC Samples",
        meaning: "Where the waves were when they were sampled, and why they stood still",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };
    const IS_OF_ONE_RUN: bool = true;

    fn availability(document: &SystemDocument) -> Availability {
        if document.system.details.pc_samples > 0 {
            Availability::Ready
        } else {
            NO_PC_SAMPLES
        }
    }

    fn ask(&mut self, document: &SystemDocument, asking: &mut Asking<'_>) {
        let system = Arc::clone(&document.counted);
        let query = SampleQuery {
            span: document.counted_span(),
            dispatches: selected_dispatches(document),
            by: self.choices.by,
            focus: self.choices.focus.clone(),
        };
        asking.ask(
            &mut self.answer,
            (query, self.choices.lists_samples),
            move |(query, lists_samples), progress| {
                let report = query.run(&system, progress);
                Answer {
                    names: shown_names(&report.ranking, query.by),
                    listed: lists_samples.then(|| sample_table(&system, &report.listed)),
                    report,
                }
            },
        );
    }

    fn show(&mut self, ui: &mut Ui, document: &SystemDocument, context: &mut PanelContext<'_>) {
        let Some(answer) = self.answer.latest() else {
            return;
        };
        let report = &answer.report;
        let view = SystemView::new(context.state, document);
        header(ui, context.theme, |ui| {
            self.choices.show(ui);
            let hint = "These samples in the panes of instructions and source, in a new tab";
            if ui.button("Open the code").on_hover_text(hint).clicked() {
                context.send(Command::Open(code_request(report)));
            }
            let text = if self.answer.is_running() {
                "Updating…".to_owned()
            } else {
                count_in_words(document, report)
            };
            ui.add(egui::Label::new(RichText::new(text).weak()).truncate());
        });
        let room = ui.available_rect_before_wrap();
        let mut part = |from: f32, to: f32| {
            let [left, right] =
                [from, to].map(|share| (room.left() + room.width() * share).round());
            ui.new_child(
                UiBuilder::new()
                    .id_salt(from.to_bits())
                    .max_rect(room.with_min_x(left).with_max_x(right)),
            )
        };
        self.choices
            .show_ranking(&mut part(0.005, 0.4), context.theme, answer);
        let Some(table) = &answer.listed else {
            scrolled(&mut part(0.4, 0.7), "states", |ui| {
                show_states(view, ui, report)
            });
            scrolled(&mut part(0.7, 1.0), "hardware", |ui| {
                show_hardware(view, ui, report)
            });
            return;
        };
        self.browser.show(&mut part(0.41, 1.0), table, self.answer.generation, context, |ui| {
 if report.focused > table.rows.len() as u64 {
  let count = grouped(table.rows.len() as u64);
  let text = format!("These are {count} of them. Mark a range or select a dispatch to see others.");
  ui.add(egui::Label::new(RichText::new(text).small().weak()).truncate());
 }
});
    }
}

impl Choices {
    fn show(&mut self, ui: &mut Ui) {
        for (by, title) in RANKINGS {
            if ui.selectable_label(self.by == by, title).clicked() {
                self.by = by;
                self.focus = None;
            }
        }
        ui.checkbox(&mut self.lists_samples, "List single samples");
    }

    fn show_ranking(&mut self, ui: &mut Ui, theme: &Theme, answer: &Answer) {
        ui.spacing_mut().item_spacing.y = 2.0;
        section_title(ui, "By share of the waves' time");
        ScrollArea::vertical().auto_shrink(false).show_rows(
            ui,
            ROW - 2.0,
            answer.names.len(),
            |ui, in_view| {
                ui.set_width((ui.available_width() - 12.0).max(0.0));
                for position in in_view {
                    self.show_rank(ui, theme, answer, position);
                }
            },
        );
    }

    fn show_rank(&mut self, ui: &mut Ui, theme: &Theme, answer: &Answer, position: usize) {
        let report = &answer.report;
        let Ranked {
            name,
            samples,
            stalled,
        } = &report.ranking[position];
        let is_focused = self.focus.as_ref() == Some(name);
        let figure = share_of(*samples, report.total);
        let row = ListRow {
            name_font: if self.by == By::Instruction {
                CODE
            } else {
                BODY
            },
            bar: Some(*samples as f32 / report.ranking[0].samples as f32),
            fill: is_focused.then(|| theme.selected(theme.accent)),
            is_clickable: true,
            ..ListRow::new(theme, &answer.names[position], &figure)
        };
        let knows_stalls = report.issued > 0 || !report.reasons.is_empty();
        let stalls = if knows_stalls {
            format!("\n{} stalled.", percent(*stalled, *samples))
        } else {
            String::new()
        };
        let hint = format!(
            "{}{stalls}\nClick to look into these alone.",
            clipped(name, 600)
        );
        if row.show(ui, theme).on_hover_text(hint).clicked() {
            self.focus = (!is_focused).then(|| name.clone());
        }
    }
}

/// By source and id.
fn selected_dispatches(document: &SystemDocument) -> Vec<(usize, i64)> {
    document
        .selected
        .iter()
        .filter_map(|details| dispatch_of(&document.system, &details.event))
        .collect()
}

fn count_in_words(document: &SystemDocument, report: &SampleReport) -> String {
    let dispatches = if selected_dispatches(document).is_empty() {
        ""
    } else {
        " of the selected dispatches"
    };
    let range = if document.range.span().is_some() {
        " in the range"
    } else {
        ""
    };
    format!("{}{dispatches}{range}", counted(report.total, "sample"))
}

fn shown_names(ranking: &[Ranked], by: By) -> Vec<String> {
    let recorded = Vec::from_iter(ranking.iter().map(|row| row.name.as_str()));
    let (mut shown, unknown) = match by {
        By::Kernel => (distinct::kernel_names(&recorded), "(dispatch not traced)"),
        By::Source => (
            recorded
                .iter()
                .map(|name| names::short_source(name).to_owned())
                .collect(),
            "(no debug information)",
        ),
        By::Instruction | By::Stall => (
            recorded.iter().map(|name| clipped(name, 200)).collect(),
            "(not decoded)",
        ),
    };
    for name in shown.iter_mut().filter(|name| name.is_empty()) {
        unknown.clone_into(name);
    }
    shown
}

/// The sampled instructions, as a document of their own.
fn code_request(report: &SampleReport) -> Request {
    let code = report.code.clone();
    let build = move |cache: &Cache, progress: &Progress| {
        let thread = ThreadTrace::of_sampled_code(code.clone(), cache, progress)?;
        Ok(AnyTrace::Thread(Arc::new(thread)))
    };
    Request::Derived(Derived {
        title: "Sampled code",
        build: Arc::new(build),
    })
}
