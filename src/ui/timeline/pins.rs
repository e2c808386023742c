//! Annotations, as cards pinned to a timeline.

use egui::{
    Area, CursorIcon, Frame, Id, Margin, Order, Pos2, Rangef, Rect, Response, Role, Sense, Stroke,
    TextEdit, Ui, WidgetInfo, pos2, vec2,
};

use super::placement::Placement;
use crate::draw::Theme;
use crate::state::{Annotation, PanelId, Pin, Project, ProjectCommand, State, Timeline};
use crate::text::names::clipped;
use crate::ui::intents::Intents;
use crate::ui::style::{MEDIUM, SMALL};
use crate::ui::widgets::{Icon, held_drag, symbol_button};
use crate::view::Scale;

const CARD_WIDTH: f32 = 230.0;

/// What annotations are pinned to, in points.
pub struct PinArea<'a> {
    timeline: &'a dyn Timeline,
    panel: PanelId,
    pub canvas: Rect,
    scale: Scale,
    /// The key and the place of each row in view.
    rows: Vec<(String, Rangef)>,
}

impl<'a> PinArea<'a> {
    /// `None` for a panel that does not show time.
    pub fn of(placement: &Placement, state: &'a State) -> Option<Self> {
        let timeline = state.timeline()?;
        let view = state.document()?.stack().time_view(placement.panel)?;
        let y = |points: f64| placement.body.top() + points as f32;
        let rows = view.rows.map_or(Vec::new(), |id| timeline.rows_in_view(id));
        Some(Self {
            timeline,
            panel: placement.panel,
            canvas: placement.canvas,
            scale: placement.time_area(state)?.scale(),
            rows: rows
                .into_iter()
                .map(|row| (row.key, Rangef::new(y(row.top), y(row.bottom))))
                .collect(),
        })
    }

    pub fn pin_at(&self, ui: &Ui, point: Pos2) -> Pin {
        let point = self.canvas.shrink(1.0).clamp(point);
        let row = self
            .rows
            .iter()
            .find(|(_, span)| (span.min..span.max).contains(&point.y));
        let time = self.scale.nearest_tick(point.x * ui.pixels_per_point());
        let top = row.map_or(self.canvas.top(), |(_, span)| span.min);
        Pin {
            time,
            row: row.map(|(key, _)| key.clone()),
            y: (point.y - top).round(),
        }
    }

    /// `None` out of view.
    fn point_of(&self, ui: &Ui, pin: &Pin) -> Option<Pos2> {
        let span = match &pin.row {
            Some(key) => {
                self.rows
                    .iter()
                    .find(|(shown, _)| self.timeline.row_stands_for(shown, key))?
                    .1
            }
            None => self.canvas.y_range(),
        };
        let point = pos2(
            self.scale.px_from_time(pin.time) / ui.pixels_per_point(),
            (span.min + pin.y).min(span.max - 1.0),
        );
        self.canvas.contains(point).then_some(point)
    }

    pub fn show(&self, ui: &Ui, theme: &Theme, project: &Project, intents: &mut Intents) {
        let is_shown = |note: &&Annotation| {
            !note.is_hidden && !project.hides_annotations && note.view_position.panel == self.panel
        };
        for note in project.notes.annotations.iter().filter(is_shown) {
            let Some(point) = self.point_of(ui, &note.pin) else {
                continue;
            };
            ui.painter().vline(
                point.x + 0.5,
                self.canvas.y_range(),
                (1.0, theme.warning.with_alpha(0.6)),
            );
            ui.painter().circle(
                point + vec2(0.5, 0.0),
                3.5,
                theme.warning,
                Stroke::new(1.0, theme.background),
            );
            let mut edited = note.clone();
            let mut is_deleted = false;
            let area = Area::new(Id::unique(("annotation", note.id)))
                .order(Order::Middle)
                .fade_in(false)
                .constrain_to(self.canvas);
            area.fixed_pos(point + vec2(6.0, -11.0))
                .show(ui.ctx(), |ui| {
                    let frame = Frame::NONE
                        .fill(theme.warning.over(theme.background, 0.16).into())
                        .stroke(Stroke::new(1.0, theme.warning));
                    let handle = frame
                        .corner_radius(4)
                        .inner_margin(Margin::symmetric(SMALL as i8, 2))
                        .show(ui, |ui| match note.is_minimized {
                            true => show_label(ui, &mut edited),
                            false => show_card(ui, theme, &mut edited, &mut is_deleted),
                        });
                    if let Some((grab_offset, pointer)) =
                        held_drag(&handle.inner.on_hover_cursor(CursorIcon::Grab), |origin| {
                            origin - point
                        })
                    {
                        edited.pin = self.pin_at(ui, pointer - grab_offset);
                    }
                });
            if is_deleted {
                intents.send(ProjectCommand::Delete(note.id));
            } else if edited != *note {
                intents.send(ProjectCommand::Edit(Box::new(edited)));
            }
        }
    }
}

pub fn text_id(annotation: u64) -> Id {
    Id::unique(("annotation text", annotation))
}

/// Returns the response of the handle that drags the note.
fn show_label(ui: &mut Ui, note: &mut Annotation) -> Response {
    let title = if note.title.trim().is_empty() {
        "Note".to_owned()
    } else {
        clipped(&note.title, 40)
    };
    let response = ui.add(
        egui::Label::new(title)
            .extend()
            .sense(Sense::CLICK | Sense::DRAG),
    );
    if response.clicked() {
        note.is_minimized = false;
    }
    response.on_hover_text(format!("{}\nClick to open it.", clipped(&note.text, 600)).trim_start())
}

/// Returns the response of the handle that drags the note.
fn show_card(ui: &mut Ui, theme: &Theme, note: &mut Annotation, is_deleted: &mut bool) -> Response {
    ui.set_width(CARD_WIDTH);
    ui.spacing_mut().item_spacing = vec2(2.0, 2.0);
    ui.spacing_mut().button_padding.x = 2.0;
    let header = ui.horizontal(|ui| {
        let icon = |ui: &mut Ui, icon: Icon, name: &str| {
            let (id, rect) = ui.allocate_space(vec2(18.0, 18.0));
            icon.button(ui, theme, rect, id, name)
        };
        let handle = icon(ui, Icon::Grip, "Move the annotation");
        let title = TextEdit::singleline(&mut note.title)
            .frame(Frame::NONE)
            .text_color(theme.strong_text.into())
            .hint_text("Title");
        ui.add(
            title
                .margin(Margin::symmetric(0, 1))
                .align(egui::Align2::LEFT_CENTER)
                .min_size(vec2(0.0, 18.0))
                .desired_width(CARD_WIDTH - 84.0),
        )
        .widget_info(|| WidgetInfo::labeled(Role::TextInput, true, "Title of the annotation"));
        note.is_minimized |= symbol_button(ui, "−", "Minimize the annotation", true);
        note.is_hidden |= icon(ui, Icon::Eye { is_open: true }, "Hide the annotation").clicked();
        *is_deleted = symbol_button(ui, "×", "Delete the annotation", true);
        handle
    });
    egui::ScrollArea::vertical()
        .max_height(160.0)
        .show(ui, |ui| {
            let text = TextEdit::multiline(&mut note.text)
                .id(text_id(note.id))
                .frame(Frame::NONE.inner_margin(SMALL))
                .hint_text("Write here");
            let response = ui.add(text.desired_rows(2).desired_width(CARD_WIDTH - MEDIUM));
            response.widget_info(|| {
                WidgetInfo::labeled(Role::MultilineTextInput, true, "Text of the annotation")
            });
        });
    header.inner
}
