//! The topology tree.

use egui::{Align, Frame, Margin, Role, ScrollArea, Ui, WidgetInfo, vec2};

use super::SystemView;
use crate::state::system::{SystemCommand, TreeRow};
use crate::ui::intents::Intents;
use crate::ui::style::{BODY, CAPTION, MEDIUM, ROW, SMALL};
use crate::ui::widgets::{Icon, fitting, header, hint, keyboard, text_field, text_in};

const INDENT: f32 = 11.0;

impl SystemView<'_> {
    pub(super) fn show_tree(self, ui: &mut Ui, intents: &mut Intents) {
        let rows = &self.document.tree;
        let mut filter = self.document.options.tree_filter.clone();
        ui.spacing_mut().item_spacing.y = 0.0;
        if header(ui, self.theme, |ui| {
            text_field(
                ui,
                "Filter the tracks",
                "Filter the tracks",
                f32::INFINITY,
                &mut filter,
            )
        })
        .changed()
        {
            intents.change_system(self.document, |options| options.tree_filter = filter);
        }
        Frame::NONE
            .inner_margin(Margin::same(SMALL as i8))
            .show(ui, |ui| {
                if rows.is_empty() {
                    hint(ui, "No track has this name.");
                }
                ScrollArea::vertical().auto_shrink(false).show_rows(
                    ui,
                    ROW,
                    rows.len(),
                    |ui, in_view| {
                        for row in rows[in_view].iter() {
                            self.show_tree_row(ui, row, intents);
                        }
                    },
                );
            });
    }

    fn show_tree_row(self, ui: &mut Ui, row: &TreeRow, intents: &mut Intents) {
        let theme = self.theme;
        let document = self.document;
        let rect = ui.allocate_space(vec2(ui.available_width(), ROW)).1;
        let response = keyboard::row(ui, rect, ui.scope_id().with((row.fold, row.tracks[0])));
        let name = if row.fold.is_some() {
            &row.name
        } else {
            &document.system.track(row.tracks[0]).name
        };
        let is_selected = row.fold.is_none() && document.selected_tracks.contains(&row.tracks[0]);
        let is_shown = row
            .tracks
            .iter()
            .any(|&id| !document.tracks.style(id).is_hidden);
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, is_selected, name));
        if is_selected || response.hovered() {
            ui.painter().rect_filled(
                rect,
                4,
                if is_selected {
                    theme.selected(theme.accent)
                } else {
                    theme.hovered
                },
            );
        }
        let (mut text, eye) = rect
            .with_min_x(rect.left() + INDENT * row.depth as f32 + 16.0)
            .split_left_right_at_x(rect.right() - 30.0);
        if row.fold.is_some() {
            Icon::Chevron {
                is_open: row.is_open,
            }
            .paint(
                ui.painter(),
                text.left_center() - vec2(MEDIUM, 0.0),
                theme.weak_text,
            );
        } else {
            text.min.x -= MEDIUM;
        }
        let color = match row.depth {
            _ if !is_shown => theme.weak_text.over(theme.background, 0.6),
            0 | 1 => theme.strong_text,
            2 => theme.weak_text,
            _ => theme.text,
        };
        let short = if row.fold.is_some() {
            &row.name
        } else {
            document.short_label(row.tracks[0])
        };
        let label = fitting(ui, &row.name, short, text.width());
        text.min.x += text_in(ui, text, Align::Min, label, BODY, color) + MEDIUM;
        text_in(ui, text, Align::Min, &row.note, CAPTION, theme.weak_text);

        let verb = if is_shown { "Hide" } else { "Show" };
        let eye = Icon::Eye { is_open: is_shown }.button_in_row(
            ui,
            theme,
            eye.with_max_x(eye.left() + ROW),
            &response,
            &format!("{verb} {name}"),
        );
        if eye.clicked() {
            intents.send(SystemCommand::ShowTracks(row.tracks.clone(), !is_shown));
        }
        keyboard::context_menu(&response, |ui| self.show_tree_menu(ui, row, intents));
        let response = response.on_hover_text(format!("{name} {}", row.note));
        match row.fold.filter(|_| response.clicked()) {
            Some(fold) => intents.change_system(document, |options| {
                if row.is_open {
                    options.folded.insert(fold);
                } else {
                    options.folded.remove(&fold);
                }
            }),
            None if response.double_clicked() => {
                intents.send(SystemCommand::ScrollToTrack(row.tracks[0]))
            }
            None if response.clicked() => {
                intents.send(SystemCommand::ToggleTracks(row.tracks.clone()))
            }
            None => {}
        }
    }

    fn show_tree_menu(self, ui: &mut Ui, row: &TreeRow, intents: &mut Intents) {
        let all = || self.document.on_timeline().details.order.clone();
        if ui.button("Scroll To Track").clicked() {
            intents.send(SystemCommand::ScrollToTrack(row.tracks[0]));
        }
        if ui.button("Select or deselect").clicked() {
            intents.send(SystemCommand::ToggleTracks(row.tracks.clone()));
        }
        if ui.button("Hide all others").clicked() {
            intents.send(SystemCommand::ShowTracks(all(), false));
            intents.send(SystemCommand::ShowTracks(row.tracks.clone(), true));
        }
        if ui.button("Show all tracks").clicked() {
            intents.send(SystemCommand::ShowTracks(all(), true));
        }
    }
}
