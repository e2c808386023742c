//! The description beside each track, by which it is selected, moved and resized.

use egui::{
    Align, CursorIcon, Id, Key, Modifiers, Popup, PopupCloseBehavior, Rect, Role, Sense, Ui,
    UiBuilder, WidgetInfo, pos2, vec2,
};

use super::SystemView;
use crate::state::TimelineCommand;
use crate::state::system::{PlacedTrack, SystemCommand, TrackStyle};
use crate::text::format;
use crate::trace::TrackId;
use crate::trace::system::{Track, TrackKind};
use crate::ui::intents::Intents;
use crate::ui::style::{BODY, CAPTION, MEDIUM, ROW, SMALL};
use crate::ui::timeline::Placement;
use crate::ui::widgets::{Icon, fitting, held_drag, keyboard, named, text_in};

const TWO_LINES: f32 = 36.0;
const GRIP_WIDTH: f32 = 18.0;
const SEPARATOR_REACH: f32 = 2.5;
const BUSY_BAR_WIDTH: f32 = 36.0;
const KEY_RESIZE: f32 = 16.0;

impl SystemView<'_> {
    pub fn show_descriptions(self, ui: &mut Ui, placement: &Placement, intents: &mut Intents) {
        let body = placement.body;
        let area = body.with_max_x(placement.canvas.left());
        let mut ui = ui.new_child(
            UiBuilder::new()
                .scope_id(Id::unique("descriptions"))
                .max_rect(body),
        );
        ui.set_clip_rect(body);
        let rect_of = |track: PlacedTrack| {
            area.with_min_y(body.top() + track.top as f32)
                .with_max_y(body.top() + track.bottom as f32)
        };
        let rects: Vec<(TrackId, Rect)> = self
            .document
            .tracks
            .in_view()
            .map(|track| (track.id, rect_of(track)))
            .collect();
        for &(id, rect) in &rects {
            if self.document.selected_tracks.contains(&id) {
                ui.painter().rect_filled(
                    rect.with_max_x(body.right()),
                    0,
                    self.theme.accent.over(self.theme.background, 0.12),
                );
                ui.painter()
                    .rect_filled(rect.with_max_x(rect.left() + 3.0), 0, self.theme.accent);
            }
            ui.painter()
                .hline(body.x_range(), rect.bottom() - 0.5, (1.0, self.theme.line));
            self.show_description(&ui, id, rect, intents);
        }
        // They reach into the next description, so they come after it.
        for &(id, rect) in rects.iter() {
            self.show_separator(&ui, id, rect, intents);
        }
        self.show_move(&ui, body, &rects, intents);
        ui.painter()
            .vline(area.right() - 0.5, body.y_range(), (1.0, self.theme.line));
        if rects.is_empty() {
            let text = if self.document.system.details.tracks.is_empty() {
                "This trace is empty."
            } else {
                "All tracks are hidden. Click an eye in the tree."
            };
            text_in(
                &ui,
                placement.canvas,
                Align::Center,
                text,
                BODY,
                self.theme.weak_text,
            );
        }
    }

    fn show_description(self, ui: &Ui, id: TrackId, rect: Rect, intents: &mut Intents) {
        let theme = self.theme;
        let track = self.document.system.track(id);
        let own = ui.scope_id().with(id);
        let response = keyboard::row(ui, rect, own);
        let is_selected = self.document.selected_tracks.contains(&id);
        response.widget_info(|| {
            WidgetInfo::selected(
                Role::Row,
                true,
                is_selected,
                format!("Track {}", track.name),
            )
        });
        // The name of a tall track stays in view while any of it is.
        let height = if rect.height() >= TWO_LINES {
            TWO_LINES
        } else {
            ROW
        };
        let top = (rect.top() + (rect.height() - height).min(SMALL) / 2.0)
            .max(ui.clip_rect().top())
            .min(rect.bottom() - height);
        let line = rect.with_min_y(top).with_max_y(top + ROW);
        let text = line
            .with_min_x(line.left() + GRIP_WIDTH)
            .with_max_x(line.right() - 24.0);
        let first = fitting(
            ui,
            &track.label,
            self.document.short_label(id),
            text.width(),
        );
        text_in(
            ui,
            text,
            Align::Min,
            first,
            BODY,
            if response.hovered() {
                theme.strong_text
            } else {
                theme.text
            },
        );
        if height > ROW {
            self.show_second_line(
                ui,
                id,
                self.place_and_figures(track),
                text.translate(vec2(0.0, 16.0))
                    .with_max_x(line.right() - MEDIUM),
            );
        }
        let response = response.on_hover_text(&track.name);
        if response.clicked() {
            intents.send(SystemCommand::ToggleTracks(vec![id]));
        }
        if response.has_focus() {
            self.arrange_by_keys(ui, id, rect.height(), intents);
        }
        let handle = Icon::Grip.button(
            ui,
            theme,
            line.with_min_x(line.left() + 3.0).with_max_x(text.left()),
            own.with("grip"),
            &format!("Move {}", track.name),
        );
        if handle.on_hover_cursor(CursorIcon::Grab).drag_started() {
            ui.data_mut(|data| data.insert_temp(ui.scope_id(), id));
        }
        let gear = Icon::Gear.button_in_row(
            ui,
            theme,
            line.with_min_x(text.right()),
            &response,
            &format!("Options of {}", track.name),
        );
        Popup::menu(&gear)
            .close_behavior(PopupCloseBehavior::CloseOnClickOutside)
            .show(|ui| self.show_gear(ui, id, intents));
    }

    fn arrange_by_keys(self, ui: &Ui, id: TrackId, height: f32, intents: &mut Intents) {
        let tracks = &self.document.tracks;
        let is_pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
        let mut move_before = |other| {
            intents.send(SystemCommand::MoveTrack(id, other));
            intents.send(SystemCommand::ScrollToTrack(id));
        };
        if is_pressed(Modifiers::ALT, Key::ArrowUp)
            && let Some(above) = tracks.shown().take_while(|&other| other != id).last()
        {
            move_before(Some(above));
        } else if is_pressed(Modifiers::ALT, Key::ArrowDown) {
            let mut below = tracks.shown().skip_while(|&other| other != id).skip(1);
            move_before(below.nth(1));
        }
        if is_pressed(Modifiers::NONE, Key::Plus) || is_pressed(Modifiers::NONE, Key::Equals) {
            self.resize(id, Some(height + KEY_RESIZE), intents);
        } else if is_pressed(Modifiers::NONE, Key::Minus) {
            self.resize(id, Some(height - KEY_RESIZE), intents);
        }
    }

    fn resize(self, id: TrackId, height: Option<f32>, intents: &mut Intents) {
        let height =
            height.map(|height| height.clamp(TrackStyle::HEIGHTS[0], TrackStyle::HEIGHTS[1]));
        intents.send(SystemCommand::SetStyle(
            id,
            TrackStyle {
                height,
                ..*self.document.tracks.style(id)
            },
        ));
    }

    fn place_and_figures(self, track: &Track) -> String {
        let system = &self.document.system;
        // A name is the process or the GPU, and then the label.
        let place = track
            .name
            .rsplit_once(&track.label)
            .map_or("", |(place, _)| place);
        let figures = match &track.counter {
            Some(it) if it.min == it.max => {
                format!("always {}", format::measured(it.max, &it.unit))
            }
            // The two ends of a range of bytes would be in different units.
            Some(it) if it.unit == "B" => format!("up to {}", format::measured(it.max, &it.unit)),
            Some(it) => format!(
                "{} to {}",
                format::decimal(it.min),
                format::measured(it.max, &it.unit)
            ),
            None => format::counted(
                system.count_of(track),
                if track.kind() == TrackKind::PcSamples {
                    "sample"
                } else {
                    "event"
                },
            ),
        };
        format!("{place}{figures}")
    }

    fn show_second_line(self, ui: &Ui, id: TrackId, text: String, mut room: Rect) {
        let theme = self.theme;
        let system = &self.document.system;
        if let Some([busy, whole]) = system.busy_time(id) {
            let percent = format::percent(busy, whole);
            let bar = Rect::from_min_size(
                pos2(room.right() - BUSY_BAR_WIDTH, room.center().y + 6.0),
                vec2(BUSY_BAR_WIDTH, 2.0),
            );
            let share = busy as f32 / whole.max(1) as f32;
            ui.painter().rect_filled(bar, 0, theme.line);
            ui.painter().rect_filled(
                bar.with_max_x(bar.left() + bar.width() * share),
                0,
                theme.accent,
            );
            let figure = room
                .with_min_x(bar.left() - MEDIUM)
                .translate(vec2(0.0, -1.0));
            text_in(ui, figure, Align::Max, &percent, CAPTION, theme.text);
            let response = ui.interact(
                figure,
                ui.scope_id().with(&system.track(id).key),
                Sense::hover(),
            );
            named(
                response,
                Role::Label,
                &format!("Busy for {percent} of the run"),
            );
            room.max.x = bar.left() - SMALL;
        }
        text_in(ui, room, Align::Min, text, CAPTION, theme.weak_text);
    }

    fn show_separator(self, ui: &Ui, id: TrackId, rect: Rect, intents: &mut Intents) {
        let edge = rect
            .with_min_y(rect.bottom() - SEPARATOR_REACH)
            .with_max_y(rect.bottom() + SEPARATOR_REACH);
        let response = ui
            .interact(
                edge,
                ui.scope_id().with((id, "edge")),
                Sense::CLICK | Sense::DRAG,
            )
            .on_hover_cursor(CursorIcon::ResizeVertical);
        response.widget_info(|| {
            WidgetInfo::labeled(
                Role::Splitter,
                true,
                format!("Resize {}", self.document.system.track(id).name),
            )
        });
        if response.hovered() || response.dragged() {
            ui.painter().hline(
                rect.x_range(),
                rect.bottom() - 0.5,
                (2.0, self.theme.accent),
            );
        }
        let dragged = held_drag(&response, |origin| rect.height() - origin.y)
            .map(|(held, pointer)| (held + pointer.y).round());
        // A double click gives no height, which brings the usual one back.
        if dragged.is_some() || response.double_clicked() {
            self.resize(id, dragged, intents);
        }
    }

    /// The drag is kept apart from its grip, which may scroll out of view.
    fn show_move(self, ui: &Ui, body: Rect, rects: &[(TrackId, Rect)], intents: &mut Intents) {
        let Some(moved) = ui.data(|data| data.get_temp::<TrackId>(ui.scope_id())) else {
            return;
        };
        let Some(pointer) = ui.ctx().pointer_latest_pos() else {
            // The pointer has left the window, which ends the drag.
            return ui.data_mut(|data| data.remove::<TrackId>(ui.scope_id()));
        };
        let above = rects.iter().rfind(|(_, rect)| rect.center().y < pointer.y);
        let before = match above {
            Some(&(above, _)) => self
                .document
                .tracks
                .shown()
                .skip_while(|&id| id != above)
                .nth(1),
            None => rects.first().map(|&(id, _)| id),
        };
        let y = above.map_or(body.top() + 1.0, |(_, rect)| rect.bottom());
        ui.ctx()
            .layer_painter(egui::LayerId::new(egui::Order::Middle, ui.scope_id()))
            .hline(body.x_range(), y, (2.0, self.theme.accent));
        ui.ctx().set_cursor_icon(CursorIcon::Grabbing);
        if !ui.input(|input| input.pointer.primary_down()) {
            ui.data_mut(|data| data.remove::<TrackId>(ui.scope_id()));
            intents.send(SystemCommand::MoveTrack(moved, before));
        } else if !body.y_range().contains(pointer.y) {
            intents.send(TimelineCommand::Scroll(
                f64::from(pointer.y - body.y_range().clamp(pointer.y)) / 2.0,
            ));
        }
    }
}
