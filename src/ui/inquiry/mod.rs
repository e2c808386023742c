//! The panes of findings, GPU time, ranks, the comparison and SQL, for either kind of trace.

mod clocks;
mod comparison;
mod findings;
mod query;

use egui::{Id, Label, RichText, ScrollArea, Sense, Ui, UiBuilder};

use super::grid;
use super::intents::Intents;
use super::style::{MEDIUM, SMALL};
use super::widgets::{header, hint, notice};
use crate::analysis::report::Report;
use crate::draw::Theme;
use crate::state::system::SystemCommand;
use crate::state::{Content, Inquiry, State, TimelineCommand, Topic};
use crate::table::Table;

pub use findings::show_findings;

const FAILED: &str = "This could not be worked out.";

pub const fn title_of(topic: Topic) -> &'static str {
    ["Findings", "GPU Time", "Ranks", "Comparison", "Query"][topic as usize]
}

#[derive(Clone, Copy)]
struct Pane<'a> {
    theme: &'a Theme,
    content: &'a Content,
    inquiry: &'a Inquiry,
    /// Tells this trace's tables from another's.
    id: Id,
}

pub fn show(ui: &mut Ui, state: &State, topic: Topic, intents: &mut Intents) {
    let Some((tab, content)) = state.tab().zip(state.content()) else {
        return;
    };
    let pane = Pane {
        theme: state.settings.theme.theme(),
        content,
        inquiry: content.inquiry(),
        id: Id::unique((tab.serial(), topic)),
    };
    ui.spacing_mut().item_spacing.y = 0.0;
    match (topic, pane.inquiry.report.latest()) {
        (Topic::Comparison, _) => pane.show_comparison(ui, intents),
        (Topic::Query, _) => pane.show_query(ui, intents),
        (_, None) if pane.inquiry.report.has_failed() => padded(ui, |ui| hint(ui, FAILED)),
        (_, None) => padded(ui, |ui| hint(ui, "Working it out…")),
        (_, Some(report)) => pane.show_report(ui, topic, report, intents),
    }
}

fn padded(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::NONE.inner_margin(egui::Margin {
        left: 12,
        right: 14,
        top: 4,
        bottom: 8,
    });
    ui.spacing_mut().item_spacing = egui::vec2(MEDIUM, 2.0);
    ScrollArea::vertical()
        .auto_shrink(false)
        .min_scrolled_height(0.0)
        .show(ui, |ui| frame.show(ui, content));
}

impl Pane<'_> {
    fn show_report(self, ui: &mut Ui, topic: Topic, report: &Report, intents: &mut Intents) {
        let edition = self.id.with(self.inquiry.report.generation);
        if self.inquiry.report.is_running() {
            ui.multiply_opacity(0.5);
        }
        match (topic, self.content) {
            (Topic::Findings, content) => {
                for note in report.notes.first().into_iter() {
                    let text = if report.busiest.is_some() {
                        format!("{note} Click to look at that.")
                    } else {
                        note.clone()
                    };
                    if notice(ui, self.theme, &text, Sense::click()).clicked()
                        && let Some(span) = report.busiest
                    {
                        intents.send(SystemCommand::SetRange(Some(span)));
                        intents.send(TimelineCommand::ZoomTo(span));
                    }
                }
                let [mut left, mut right] = self.split(
                    ui,
                    if content.system().is_some() {
                        0.68
                    } else {
                        0.55
                    },
                );
                padded(&mut left, |ui| {
                    show_findings(ui, self.theme, report, intents)
                });
                match content {
                    Content::System(_) => padded(&mut right, |ui| {
                        findings::show_gpus(ui, self.theme, &report.gpus)
                    }),
                    Content::Thread(_) => {
                        self.show_tables(&mut right, &report.tables, edition, intents)
                    }
                }
            }
            (Topic::Ranks, Content::System(document)) => {
                report
                    .notes
                    .iter()
                    .skip(report.busiest.is_some().into())
                    .take(3)
                    .for_each(|note| drop(notice(ui, self.theme, note, Sense::hover())));
                let [mut left, mut right] = self.split(
                    ui,
                    if document.system.has_several_hosts() {
                        0.64
                    } else {
                        1.0
                    },
                );
                match &Vec::from_iter(
                    report
                        .rank_tables
                        .iter()
                        .filter(|table| table.key != "clocks"),
                )[..]
                {
                    [] => padded(&mut left, |ui| {
                        hint(
                            ui,
                            "No collectives are matched. That takes collectives in the traces of two or more ranks, opened as one folder.",
                        )
                    }),
                    tables => self.show_tables(&mut left, tables.iter().copied(), edition, intents),
                }
                if document.system.has_several_hosts() {
                    padded(&mut right, |ui| {
                        clocks::show(ui, self.theme, &document.system, intents)
                    });
                }
            }
            _ => self.show_tables(ui, &report.tables, edition, intents),
        }
    }

    /// The left has `share` of the width.
    fn split(self, ui: &mut Ui, share: f32) -> [Ui; 2] {
        let room = ui.available_rect_before_wrap();
        let (left, right) =
            room.split_left_right_at_x((room.left() + room.width() * share).round());
        ui.painter()
            .vline(left.right() + 0.5, room.y_range(), (1.0, self.theme.line));
        [("left", left), ("right", right)].map(|(name, rect)| {
            let mut part = ui.new_child(UiBuilder::new().id_salt((self.id, name)).max_rect(rect));
            part.shrink_clip_rect(rect);
            part
        })
    }

    /// One at a time, below a line to choose it by.
    fn show_tables<'a>(
        self,
        ui: &mut Ui,
        tables: impl IntoIterator<Item = &'a Table>,
        edition: Id,
        intents: &mut Intents,
    ) {
        let tables = Vec::from_iter(tables);
        let key = ui.data(|data| data.get_temp::<&str>(self.id));
        let Some(&shown) = tables
            .iter()
            .find(|table| Some(table.key) == key)
            .or(tables.first())
        else {
            return;
        };
        header(ui, self.theme, |ui| {
            ui.spacing_mut().item_spacing.x = SMALL;
            for table in tables
                .iter()
                .filter(|table| {
                    ui.selectable_label(table.key == shown.key, table.title)
                        .clicked()
                })
                .collect::<Vec<_>>()
            {
                ui.data_mut(|data| data.insert_temp(self.id, table.key));
                ui.ctx().request_repaint();
            }
            ui.add_space(MEDIUM);
            ui.add(Label::new(RichText::new(shown.note).small().weak()).truncate());
        });
        grid::show(ui, self.theme, shown, edition, intents);
    }
}
