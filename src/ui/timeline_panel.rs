//! The middle of the window: density strip, view tabs, ruler and rows.

use egui::{
    Align, Frame, Label, Layout, Margin, Painter, PopupAnchor, Rect, RichText, Sense, Tooltip, Ui, UiBuilder,
    vec2,
};

use super::actions::{Action, Dialog, Intents};
use super::canvas::{add_canvas, px_from_points, px_of};
use super::pages::{NO_WORK_ON_TARGET_CU, show_empty_view};
use super::style::{MEDIUM, SMALL};
use super::widgets::{SCROLLBAR_WIDTH, Scrolled, quiet_button, scrollbar, tab};
use super::{timeline_input, tooltip};
use crate::draw::DrawList;
use crate::gpu::CanvasId;
use crate::state::{Document, DocumentCommand, RowZoom, State, TimelineCommand, ViewKind};
use crate::view::{DensityStrip, Scene, gutter_width};

const DENSITY_HEIGHT: f32 = 48.0;
const TOOLBAR_HEIGHT: f32 = 30.0;
const BUTTONS_WIDTH: f32 = 290.0;
const RULER_HEIGHT: f32 = 22.0;

/// Where the parts of the timeline lie, in points.
pub struct Placement {
    pub density: Rect,
    pub ruler: Rect,
    pub rows: Rect,
    /// The part of `rows` that shows time.
    pub canvas: Rect,
    pixels_per_point: f32,
    view: ViewKind,
    hover: Option<egui::Pos2>,
    painter: Painter,
}

pub fn scene<'a>(state: &State, document: &'a Document, placement: &Placement) -> Scene<'a> {
    let (theme, scale) = (state.settings.theme.theme(), placement.pixels_per_point);
    let scene = Scene::of(document, theme, px_from_points(placement.rows, scale), scale);
    Scene { draws_every_event: state.draws_every_event, ..scene }
}

pub fn show(ui: &mut Ui, state: &State, document: &Document, intents: &mut Intents) -> Option<Placement> {
    let (theme, timeline) = (state.settings.theme.theme(), document.timeline());
    ui.spacing_mut().item_spacing.y = 0.0;
    let band =
        |ui: &mut Ui, height| ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover()).0;
    let (density, toolbar) = (band(ui, DENSITY_HEIGHT), band(ui, TOOLBAR_HEIGHT));
    show_toolbar(
        &mut ui.new_child(UiBuilder::new().max_rect(toolbar.shrink2(vec2(SMALL, 0.0)))),
        state,
        document,
        intents,
    );
    ui.painter().hline(toolbar.x_range(), toolbar.bottom() + 0.5, (1.0, theme.line));
    if timeline.is_empty() {
        show_empty_view(ui, document);
        return None;
    }
    show_notices(ui, state, document, intents);
    let ruler = band(ui, RULER_HEIGHT);
    let room = ui.available_rect_before_wrap();
    let (rows, scroll_track) = room.split_left_right_at_x(room.right() - SCROLLBAR_WIDTH);
    let canvas = rows.with_min_x(rows.left() + gutter_width(&timeline.rows));
    if canvas.width() < 8.0 || canvas.height() < 8.0 {
        return None;
    }

    let height = f64::from(rows.height());
    if height != timeline.rows.view_height() {
        intents.send(TimelineCommand::Resize { height });
    }
    let scrolled =
        Scrolled { offset: timeline.rows.scroll(), in_view: height, total: timeline.rows.total_height() };
    if let Some(offset) = scrollbar(ui, theme, "Scroll the rows", scroll_track, scrolled) {
        intents.send(TimelineCommand::Scroll(offset - scrolled.offset));
    }
    let mut placement = Placement {
        density: density.with_max_x(rows.right()),
        ruler: ruler.with_max_x(rows.right()),
        rows,
        canvas,
        pixels_per_point: ui.pixels_per_point(),
        view: document.view,
        hover: None,
        painter: ui.painter().clone(),
    };
    let scene = scene(state, document, &placement);
    timeline_input::read_density(ui, &scene, &placement, intents);
    placement.hover = timeline_input::read_rows(ui, &scene, document, &placement, intents);
    Some(placement)
}

fn show_toolbar(ui: &mut Ui, state: &State, document: &Document, intents: &mut Intents) {
    let rows = &document.timeline().rows;
    ui.horizontal_centered(|ui| {
        ui.spacing_mut().item_spacing.x = SMALL;
        for view in ViewKind::ALL {
            let meaning = match view {
                ViewKind::ComputeUnit => "Every instruction of the traced CU of each shader engine",
                ViewKind::Global => "Every wave of every CU, coloured by kernel",
            };
            if tab(ui, state.settings.theme.theme(), view.title(), view == document.view, 200.0)
                .on_hover_text(meaning)
                .clicked()
            {
                intents.send(DocumentCommand::Show(view));
            }
        }
        if document.timeline().is_empty() || ui.available_width() < BUTTONS_WIDTH {
            return;
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            for (text, action) in [
                ("Whole trace", Action::ResetZoom),
                (if rows.zoom() == RowZoom::Fit { "Readable rows" } else { "Fit rows" }, Action::FitRows),
                (if rows.all_are_folded() { "Unfold all" } else { "Fold all" }, Action::FoldAll),
            ] {
                let hint = |ui: &mut Ui| {
                    drop(ui.label(format!("{} ({})", action.name(), action.shortcut_text(ui.ctx()))))
                };
                if quiet_button(ui, text).on_hover_ui(hint).clicked() {
                    action.perform(state, 0.5, intents);
                }
            }
        });
    });
}

/// What a reader of the picture must know before believing it.
fn show_notices(ui: &mut Ui, state: &State, document: &Document, intents: &mut Intents) {
    let (theme, thread) = (state.settings.theme.theme(), &document.thread);
    let frame = Frame::NONE
        .fill(theme.warning.over(theme.background, 0.1).into())
        .inner_margin(Margin::symmetric(MEDIUM as i8, 4));
    let notice = |ui: &mut Ui, text: &str, sense| {
        let shown = frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(RichText::new(text).small().color(theme.warning)).wrap());
        });
        shown.response.interact(sense)
    };
    let warnings = thread.trace.warnings();
    if !warnings.is_empty()
        && notice(ui, "Parts of this trace were skipped or repaired. Click to see which.", Sense::click())
            .clicked()
    {
        intents.dialog = Some(Dialog::Warnings);
    }
    if thread.target_cu_got_no_work() {
        notice(ui, NO_WORK_ON_TARGET_CU, Sense::hover());
    }
    if let Some(caveat) = thread.details.alignment.caveat() {
        notice(ui, &caveat, Sense::hover());
    }
}

impl Placement {
    /// Where a zoom holds still: at the pointer, or else in the middle.
    pub(super) fn zoom_anchor(&self, ui: &Ui) -> f64 {
        let over_time = self.canvas.with_min_y(self.ruler.top());
        let pointer = ui.ctx().pointer_hover_pos().filter(|&pointer| over_time.contains(pointer));
        pointer.map_or(0.5, |pointer| f64::from((pointer.x - self.canvas.left()) / self.canvas.width()))
    }

    /// Returns the number of quads.
    pub(super) fn paint(&self, ui: &Ui, state: &State) -> usize {
        // A command of this frame may have switched to another view, which the next frame lays out.
        let is_laid_out = |document: &&Document| {
            let timeline = document.timeline();
            document.view == self.view
                && !timeline.is_empty()
                && timeline.rows.view_height() == f64::from(self.rows.height())
        };
        let Some(document) = state.document().filter(is_laid_out) else {
            ui.ctx().request_discard("the view changed");
            return 0;
        };
        let scene = scene(state, document, self);
        let px = |rect| px_from_points(rect, self.pixels_per_point);
        let caption = if self.view == ViewKind::Global { "Wave starts" } else { "Token density" };
        let mut rows = DrawList::default();
        // This thread does the small parts while the pool works on the rows.
        let (density, ruler) = rayon::in_place_scope(|scope| {
            scope.spawn(|_| rows = scene.draw_rows());
            if let Some(pick) =
                self.hover.and_then(|pointer| scene.pick(px_of(pointer, self.pixels_per_point)))
            {
                let card = Tooltip::always_open(
                    ui.ctx().clone(),
                    ui.layer_id(),
                    ui.scope_id().with("pick"),
                    PopupAnchor::Pointer,
                );
                card.gap(14.0).show(|ui| tooltip::show(ui, scene.theme, document, &scene.look, &pick));
            }
            (DensityStrip::new(&scene, px(self.density)).draw(caption), scene.draw_ruler(px(self.ruler)))
        });
        let canvases = [
            ("density", self.density.expand2(vec2(SMALL, 0.0)), density),
            ("ruler", self.ruler, ruler),
            ("rows", self.rows, rows),
        ];
        canvases.into_iter().map(|(id, rect, list)| add_canvas(&self.painter, CanvasId(id), rect, list)).sum()
    }
}
