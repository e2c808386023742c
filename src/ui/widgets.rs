//! Small pieces that several panels share.

use egui::text::{LayoutJob, TextWrapping};
use egui::{
    Align, Align2, FontId, Frame, Label, Layout, Margin, Rect, Response, RichText, Sense, Stroke,
    Ui, UiBuilder, WidgetInfo, vec2,
};

use super::keyboard;
use super::style::{BODY, CAPTION, LARGE, MEDIUM, ROW, SMALL};
use crate::draw::{Color, Theme};

pub use crate::text::names::clipped;

pub const SCROLLBAR_WIDTH: f32 = 12.0;
pub const HEADER_HEIGHT: f32 = 30.0;
const WIDEST_BAR: f32 = 160.0;
const WIDEST_CHIP: f32 = 260.0;
/// Less room would hold only the ellipsis.
const MIN_TEXT_WIDTH: f32 = 12.0;
const MIN_NAME_WIDTH: f32 = 56.0;
const MIN_THUMB_LENGTH: f32 = 24.0;
pub const CARD_WIDTH: f32 = 300.0;

/// Paints one line of text in `rect`, cut with an ellipsis, and returns its width.
pub fn text_in(
    ui: &Ui,
    rect: Rect,
    align: Align,
    text: impl Into<String>,
    font: FontId,
    color: Color,
) -> f32 {
    let mut job = LayoutJob::simple_singleline(text.into(), font, color.into());
    if rect.width() < MIN_TEXT_WIDTH {
        return 0.0;
    }
    job.wrap = TextWrapping::truncate_at_width(rect.width());
    job.break_on_newline = false;
    let galley = ui.painter().layout_job(job);
    let placed = Align2([align, Align::Center]).align_size_within_rect(galley.size(), rect);
    ui.painter()
        .galley(placed.min, galley, egui::Color32::PLACEHOLDER);
    placed.width()
}

/// Takes the next so many points of height.
pub fn band(ui: &mut Ui, height: f32) -> Rect {
    ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover())
        .0
}

/// The line of controls at the top of a pane.
pub fn header<T>(ui: &mut Ui, theme: &Theme, content: impl FnOnce(&mut Ui) -> T) -> T {
    let rect = band(ui, HEADER_HEIGHT);
    ui.painter()
        .hline(rect.x_range(), rect.bottom() - 0.5, (1.0, theme.line));
    let builder = UiBuilder::new().max_rect(rect.shrink2(vec2(SMALL, 0.0)));
    content(&mut ui.new_child(builder.layout(Layout::left_to_right(Align::Center))))
}

/// A line across a pane that the reader must not miss.
pub fn notice(ui: &mut Ui, theme: &Theme, text: &str, sense: Sense) -> Response {
    let frame = Frame::NONE.fill(theme.warning.over(theme.background, 0.1).into());
    let shown = frame
        .inner_margin(Margin::symmetric(MEDIUM as i8, 4))
        .show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(text).small().color(theme.warning)).wrap());
        });
    // With the frame's own id, which takes no focus, it would lose the focus in each frame.
    let response = ui.interact(shown.response.rect, shown.response.id.with("notice"), sense);
    if sense.senses_click() {
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Button, true, "Follow the notice"));
    }
    response
}

/// An entry of a legend that hides and shows its curve.
pub fn chip(ui: &mut Ui, theme: &Theme, name: &str, color: Color, is_shown: bool) -> Response {
    let response = legend_entry(ui, theme, name, color, is_shown, Sense::click());
    response.widget_info(|| {
        WidgetInfo::selected(egui::Role::Switch, true, is_shown, format!("Curve {name}"))
    });
    response.on_hover_text(format!("{name}\nClick to hide or show it."))
}

pub fn chip_label(ui: &mut Ui, theme: &Theme, name: &str, color: Color) {
    legend_entry(ui, theme, name, color, true, Sense::hover());
}

fn legend_entry(
    ui: &mut Ui,
    theme: &Theme,
    name: &str,
    color: Color,
    is_shown: bool,
    sense: Sense,
) -> Response {
    let width = ui
        .painter()
        .layout_no_wrap(name.to_owned(), CAPTION, color.into())
        .size()
        .x
        .ceil();
    let (rect, response) =
        ui.allocate_exact_size(vec2(width.min(WIDEST_CHIP) + 15.0, ROW - 2.0), sense);
    let swatch = Rect::from_center_size(rect.left_center() + vec2(5.0, 0.0), vec2(9.0, 9.0));
    let fill = if is_shown { color } else { theme.background };
    ui.painter().rect(
        swatch,
        2,
        fill,
        Stroke::new(1.0, color),
        egui::StrokeKind::Inside,
    );
    let text_color = if is_shown && sense.senses_click() {
        theme.text
    } else {
        theme.weak_text
    };
    text_in(
        ui,
        rect.with_min_x(rect.left() + 14.0),
        Align::Min,
        name,
        CAPTION,
        text_color,
    );
    response
}

pub fn section_title(ui: &mut Ui, title: &str) {
    ui.add_space(LARGE - SMALL);
    ui.label(
        RichText::new(title.to_uppercase())
            .size(10.5)
            .extra_letter_spacing(0.6)
            .weak(),
    );
}

/// A line of a list: a colour, a name that gives way, and a figure that does not.
pub struct ListRow<'a> {
    pub swatch: Option<Color>,
    pub name: &'a str,
    pub name_font: FontId,
    pub name_color: Color,
    pub figure: &'a str,
    pub fill: Option<Color>,
    /// The length of a bar after the figure, from 0 to 1.
    pub bar: Option<f32>,
    pub indent: f32,
    pub is_clickable: bool,
}

impl<'a> ListRow<'a> {
    pub fn new(theme: &Theme, name: &'a str, figure: &'a str) -> Self {
        Self {
            swatch: None,
            name,
            name_font: BODY,
            name_color: theme.text,
            figure,
            fill: None,
            bar: None,
            indent: 0.0,
            is_clickable: false,
        }
    }

    /// A named fact, in which the figure is what matters.
    pub fn fact(theme: &Theme, name: &'a str, figure: &'a str) -> Self {
        Self {
            name_color: theme.weak_text,
            ..Self::new(theme, name, figure)
        }
    }

    pub fn show(self, ui: &mut Ui, theme: &Theme) -> Response {
        let sense = if self.is_clickable {
            Sense::click()
        } else {
            Sense::hover()
        };
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW - 2.0), sense);
        let role = if self.is_clickable {
            egui::Role::Button
        } else {
            egui::Role::Label
        };
        response.widget_info(|| {
            WidgetInfo::labeled(
                role,
                true,
                format!("{} {}", self.name, self.figure).trim_end(),
            )
        });
        if response.gained_focus() {
            response.scroll_to_me(None);
        }
        let is_lit = self.is_clickable && (response.hovered() || response.has_focus());
        if let Some(fill) = self.fill.or(is_lit.then_some(theme.hovered)) {
            ui.painter()
                .rect_filled(rect.expand2(vec2(SMALL, 1.0)), 4, fill);
        }
        let mut room = rect.with_min_x(rect.left() + self.indent);
        if let Some(share) = self.bar {
            let track;
            (room, track) =
                room.split_left_right_at_x(room.right() - (rect.width() * 0.25).min(WIDEST_BAR));
            let track = track
                .shrink2(vec2(0.0, 4.0))
                .with_min_x(track.left() + MEDIUM);
            let width = if share > 0.0 {
                (track.width() * share).max(1.0)
            } else {
                0.0
            };
            ui.painter().rect_filled(
                track.with_max_x(track.left() + width),
                1,
                self.swatch.unwrap_or(theme.warning),
            );
        }
        if let Some(color) = self.swatch {
            ui.painter().rect_filled(
                Rect::from_center_size(rect.left_center() + vec2(5.0, 0.0), vec2(10.0, 10.0)),
                2,
                color,
            );
            room.min.x += 10.0 + MEDIUM;
        }
        let figure_color = if self.name_color == theme.text {
            theme.weak_text
        } else {
            theme.text
        };
        room.max.x -= text_in(
            ui,
            room.with_min_x(room.left() + MIN_NAME_WIDTH),
            Align::Max,
            self.figure,
            BODY,
            figure_color,
        ) + MEDIUM;
        text_in(
            ui,
            room,
            Align::Min,
            self.name,
            self.name_font,
            self.name_color,
        );
        response
    }
}

/// A tab's name, underlined while it is the one shown.
/// A button that shows its frame only under the pointer.
pub fn quiet_button(ui: &mut Ui, text: impl Into<egui::WidgetText>) -> Response {
    ui.add(egui::Button::new(text.into()).frame_when_inactive(false))
}

pub fn badge(ui: &mut Ui, theme: &Theme, text: &str, color: Color) -> Response {
    let width = ui
        .painter()
        .layout_no_wrap(text.to_owned(), CAPTION, color.into())
        .size()
        .x;
    let (rect, response) =
        ui.allocate_exact_size(vec2(width + 2.0 * MEDIUM, ROW - 2.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::Label, true, text));
    ui.painter()
        .rect_filled(rect, 9, color.over(theme.background, 0.16));
    text_in(ui, rect, Align::Center, text, CAPTION, color);
    response
}

/// A scrolled list, in any unit. It is `f64`, because egui's `f32` offsets lose rows of long lists.
#[derive(Clone, Copy)]
pub struct Scrolled {
    pub offset: f64,
    pub in_view: f64,
    pub total: f64,
}

/// Returns the offset to which the scrollbar was moved.
pub fn scrollbar(ui: &Ui, theme: &Theme, name: &str, rect: Rect, list: Scrolled) -> Option<f64> {
    let hidden = list.total - list.in_view;
    if hidden < 0.5 {
        return None;
    }
    let response = ui.interact(rect, ui.scope_id().with(name), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(egui::Role::ScrollBar, true, name));
    // It runs along its longer side.
    let along = usize::from(rect.height() > rect.width());
    let start = rect.min[along];
    let room = rect.size()[along];
    let length = (room * (list.in_view / list.total) as f32)
        .max(MIN_THUMB_LENGTH)
        .min(room);
    let travel = (room - length).max(1.0);
    let mut thumb = rect.shrink(3.0);
    thumb.min[along] = start + travel * (list.offset / hidden) as f32;
    thumb.max[along] = thumb.min[along] + length;
    let share = if response.hovered() || response.dragged() {
        0.8
    } else {
        0.4
    };
    ui.painter()
        .rect_filled(thumb, 3, theme.weak_text.over(theme.background, share));
    if let Some(pages) = keyboard::pages_to_scroll(&response) {
        return Some(
            (list.offset + (pages * list.in_view).max(-hidden).min(hidden)).clamp(0.0, hidden),
        );
    }
    let pointer = response.interact_pointer_pos()?[along];
    if ui.input(|input| input.pointer.any_pressed())
        && !(thumb.min[along]..=thumb.max[along]).contains(&pointer)
    {
        return Some(hidden * f64::from((pointer - start - length / 2.0) / travel));
    }
    let moved = response.drag_delta()[along];
    (moved != 0.0).then(|| list.offset + hidden * f64::from(moved / travel))
}

/// Begins a tooltip.
pub fn card(ui: &mut Ui) {
    ui.set_width(CARD_WIDTH);
    ui.spacing_mut().item_spacing.y = 0.0;
}

pub fn card_title(ui: &mut Ui, theme: &Theme, text: RichText) {
    ui.add(Label::new(text.color(theme.strong_text)).wrap());
    ui.add_space(SMALL);
}

pub fn hint(ui: &mut Ui, text: &str) {
    ui.add_space(SMALL);
    // The layout of a column would justify it.
    ui.vertical(|ui| ui.add(Label::new(RichText::new(text).small().weak()).wrap()));
    ui.add_space(SMALL);
}

/// Shows a tooltip at the pointer at once.
pub fn show_at_pointer(ui: &Ui, id: egui::Id, content: impl FnOnce(&mut Ui)) {
    egui::Tooltip::always_open(
        ui.ctx().clone(),
        ui.layer_id(),
        id,
        egui::PopupAnchor::Pointer,
    )
    .gap(14.0)
    .show(content);
}
