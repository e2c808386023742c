//! Explorer: the tree of source files with their costs, and the costliest lines of one.

use std::cmp::Reverse;

use egui::{Frame, Margin, ScrollArea, Ui};

use super::needs;
use crate::analysis::thread::source::{Place, text_of};
use crate::draw::Theme;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::state::{Availability, Emptiness, PanelId, PanelInfo, TabGroup};
use crate::text::format;
use crate::ui::thread::{LONGEST_TEXT, NO_DEBUG_INFORMATION};
use crate::ui::widgets::{ListRow, section_title};
use crate::ui::{CODE, Intents, LARGE, Panel, PanelContext};

const LINES_LISTED: usize = 40;

#[derive(Default)]
pub struct ExplorerPanel {
    /// The one whose lines are listed. Until one is chosen, the costliest.
    file: Option<usize>,
}

impl Panel for ExplorerPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("explorer"),
        title: "Explorer",
        meaning: "The source files and their costliest lines",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        match needs::tokens(document) {
            Availability::Ready if document.sources.is_empty() => Availability::Empty(Emptiness {
                title: "No source files",
                advice: NO_DEBUG_INFORMATION,
            }),
            other => other,
        }
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        context.header(ui, |ui, context| {
            context.show_meaning(ui);
            context.show_if_updating(ui, document.totals.is_running());
        });
        let theme = context.theme;
        let totals = Vec::from_iter(
            (0..document.sources.paths.len()).map(|file| document.listing.sources.of_file(file)),
        );
        let costliest = (0..totals.len())
            .min_by_key(|&file| Reverse(totals[file]))
            .unwrap_or(0);
        let chosen = self.file.unwrap_or(costliest);
        ui.spacing_mut().item_spacing = egui::vec2(0.0, 2.0);
        ui.columns_const(|[files, lines]| {
            column(files, "Files, by the latency of their lines", |ui| {
                self.show_tree(ui, theme, document, &totals, chosen, context.intents)
            });
            column(lines, "Its costliest lines", |ui| {
                show_lines(ui, theme, document, chosen, context.intents)
            });
        });
    }
}

impl ExplorerPanel {
    fn show_tree(
        &mut self,
        ui: &mut Ui,
        theme: &Theme,
        document: &ThreadDocument,
        totals: &[u64],
        chosen: usize,
        intents: &mut Intents,
    ) {
        let most = totals.iter().copied().fold(1, u64::max);
        let mut folded_at = usize::MAX;
        for (index, row) in document.source_tree.iter().enumerate() {
            if row.depth > folded_at {
                continue;
            }
            let indent = LARGE * row.depth as f32;
            let id = ui.scope_id().with(index);
            let Some(file) = row.file else {
                let is_folded = ui.data(|data| data.get_temp(id)).unwrap_or(false);
                let name = format!("{} {}", if is_folded { "▸" } else { "▾" }, row.name);
                if (ListRow {
                    indent,
                    is_clickable: true,
                    ..ListRow::fact(theme, &name, "")
                })
                .show(ui, theme)
                .on_hover_text(&row.name)
                .clicked()
                {
                    ui.data_mut(|data| data.insert_temp(id, !is_folded));
                }
                folded_at = if is_folded { row.depth } else { usize::MAX };
                continue;
            };
            folded_at = usize::MAX;
            let figure = format::grouped(totals[file]);
            let bar = Some(totals[file] as f32 / most as f32);
            let fill = (file == chosen).then(|| theme.selected(theme.accent));
            let line = ListRow {
                indent,
                bar,
                fill,
                is_clickable: true,
                ..ListRow::new(theme, &row.name, &figure)
            };
            if line
                .show(ui, theme)
                .on_hover_text(&document.sources.paths[file])
                .clicked()
            {
                self.file = Some(file);
                intents.send(SelectionCommand::ShowSource(
                    document.listing.sources.costliest_line(file),
                ));
            }
        }
    }
}

fn column(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical()
        .id_salt(title)
        .auto_shrink(false)
        .show(ui, |ui| {
            Frame::NONE
                .inner_margin(Margin::symmetric(LARGE as i8, 0))
                .show(ui, |ui| {
                    section_title(ui, title);
                    content(ui);
                });
        });
}

fn show_lines(
    ui: &mut Ui,
    theme: &Theme,
    document: &ThreadDocument,
    file: usize,
    intents: &mut Intents,
) {
    let mut costs = document.listing.sources.lines_of(file).to_vec();
    costs.sort_by_key(|&(_, cycles)| Reverse(cycles));
    if costs.is_empty() {
        ui.weak("No line of this file ran.");
    }
    let texts: Vec<&str> = text_of(&document.thread, file)
        .unwrap_or_default()
        .lines()
        .collect();
    for &(line, cycles) in costs.iter().take(LINES_LISTED) {
        let text = texts
            .get((line as usize).wrapping_sub(1))
            .map_or("", |text| text.trim());
        let name = if line == 0 {
            "    ? no line recorded".to_owned()
        } else {
            format!("{line:>5} {text:.LONGEST_TEXT$}")
        };
        let place = Place { file, line };
        let figure = format::grouped(cycles);
        let fill = (document.selection.pinned == Some(place)).then(|| theme.selected(theme.accent));
        let bar = Some(cycles as f32 / costs[0].1 as f32);
        if (ListRow {
            name_font: CODE,
            bar,
            fill,
            is_clickable: true,
            ..ListRow::new(theme, &name, &figure)
        })
        .show(ui, theme)
        .clicked()
        {
            intents.send(SelectionCommand::ShowSource(place));
            intents.send(SelectionCommand::Pin(place));
        }
    }
}
