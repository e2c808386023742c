//! Explorer: the tree of source files or of loops, and the costliest lines of one.

use std::cmp::Reverse;

use egui::{Frame, Margin, RichText, ScrollArea, Ui};

use super::loop_explorer::LoopExplorer;
use super::needs;
use crate::analysis::thread::source::{Place, text_of};
use crate::draw::Theme;
use crate::state::thread::{SelectionCommand, ThreadDocument};
use crate::state::{Availability, PanelId, PanelInfo, TabGroup};
use crate::text::format;
use crate::ui::thread::{LONGEST_TEXT, NO_DEBUG_INFORMATION};
use crate::ui::widgets::{ListRow, section_title};
use crate::ui::{CODE, Intents, LARGE, Panel, PanelContext};

pub(super) const LINES_LISTED: usize = 40;

#[derive(Default)]
pub struct ExplorerPanel {
    /// The one whose lines are listed. Until one is chosen, the costliest.
    file: Option<usize>,
    /// Until it is chosen, whichever tells more.
    goes_by_loop: Option<bool>,
    loops: LoopExplorer,
}

impl Panel for ExplorerPanel {
    type Document = ThreadDocument;

    const INFO: PanelInfo = PanelInfo {
        id: PanelId("explorer"),
        title: "Explorer",
        meaning: "The source files or the loops, and their costliest lines",
        group: Some(TabGroup::WhatCosts),
        time: None,
    };

    fn availability(document: &ThreadDocument) -> Availability {
        needs::code(document)
    }

    fn show(&mut self, ui: &mut Ui, document: &ThreadDocument, context: &mut PanelContext<'_>) {
        let goes_by_loop = self.goes_by_loop.get_or_insert(document.coverage.is_poor());
        context.header(ui, |ui, context| {
            ui.add_enabled_ui(!document.sources.is_empty(), |ui| {
                ui.selectable_value(goes_by_loop, false, "By source")
                    .on_disabled_hover_text(NO_DEBUG_INFORMATION)
            });
            ui.selectable_value(goes_by_loop, true, "By loop and block");
            ui.label(RichText::new(document.coverage.in_words()).small().weak());
            context.show_if_updating(ui, document.totals.is_running());
        });
        let theme = context.theme;
        if *goes_by_loop {
            return self.loops.show(ui, theme, document, context.intents);
        }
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

pub(super) fn column(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) {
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
