//! What the panels with rows of tokens or waves share.

use egui::{Align, Layout, Ui};

use crate::state::thread::{SelectionCommand, ThreadCommand, ThreadDocument};
use crate::state::{RowZoom, Rows, RowsId, State, TimelineCommand};
use crate::trace::Ticks;
use crate::ui::thread::{FIT_ROWS, FOLD_ALL, fit_or_unfit, fold_or_unfold, tooltip};
use crate::ui::timeline::{Painting, Placement, Wheel};
use crate::ui::widgets::{clicked_point, interact, quiet_button, resting_pointer};
use crate::ui::{Action, PanelContext, RESET_ZOOM, SMALL, px_of};
use crate::view::thread::rows_scene;
use crate::view::{Pick, Scene, TimeArea};

/// A header with `options` and the buttons for the rows, and the rows below it.
pub fn show(
    ui: &mut Ui,
    document: &ThreadDocument,
    id: RowsId,
    context: &mut PanelContext<'_>,
    options: impl FnOnce(&mut Ui, &mut PanelContext<'_>),
) {
    context.header(ui, |ui, context| {
        options(ui, context);
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            show_buttons(ui, document.rows(id), context)
        });
    });
    let Some(mut placement) = Placement::over_time(ui, context, false) else {
        return;
    };
    let response = interact(ui, placement.body.union(placement.ruler), "Timeline");
    if response.contains_pointer() {
        read_wheel(ui, &placement, context);
    }
    placement.read_drags(&response, false, context);
    if let Some(point) = clicked_point(&response)
        && let Some(time_area) = placement.time_area(context.state)
    {
        let scene = scene_of(document, id, time_area, context.state);
        let pick = scene.pick_for_click(px_of(point, placement.pixels_per_point));
        read_click(&scene, document, pick, response.double_clicked(), context);
    }
    placement.hover = resting_pointer(&response);
    context.paint_later(placement);
}

pub fn paint(ui: &Ui, document: &ThreadDocument, id: RowsId, painting: &mut Painting<'_>) {
    let placement = painting.placement;
    let Some(time_area) = placement.time_area(painting.state) else {
        return;
    };
    let scene = scene_of(document, id, time_area, painting.state);
    painting.draw(
        placement.body,
        || scene.draw_rows(),
        |_| {
            if let Some(pick) = placement.hovered_px().and_then(|point| scene.pick(point)) {
                placement.show_tooltip(ui, |ui| {
                    tooltip::show(ui, scene.theme, document, id, &scene.look, &pick)
                });
            }
        },
    );
}

fn scene_of<'a>(
    document: &'a ThreadDocument,
    id: RowsId,
    time_area: TimeArea<'a>,
    state: &State,
) -> Scene<'a> {
    Scene {
        draws_every_event: state.draws_every_event,
        ..rows_scene(document, id, time_area)
    }
}

/// From right to left.
fn show_buttons(ui: &mut Ui, rows: &Rows, context: &mut PanelContext<'_>) {
    ui.spacing_mut().item_spacing.x = SMALL;
    let mut button = |text: &str, action: Action, command| {
        if ui.available_width() > 100.0 {
            let response = quiet_button(ui, text).on_hover_ui(|ui| {
                ui.label(action.hint(ui.ctx()));
            });
            if response.clicked() {
                context.navigate(command);
            }
        }
    };
    button("Zoom out", RESET_ZOOM, TimelineCommand::ResetZoom);
    button(
        if rows.zoom() == RowZoom::Fit {
            "Readable rows"
        } else {
            "Fit rows"
        },
        FIT_ROWS,
        fit_or_unfit(rows),
    );
    button(
        if rows.all_are_folded() {
            "Unfold all"
        } else {
            "Fold all"
        },
        FOLD_ALL,
        fold_or_unfold(rows),
    );
}

/// The wheel scrolls the rows, and with Alt changes their height.
fn read_wheel(ui: &Ui, placement: &Placement, context: &mut PanelContext<'_>) {
    let wheel = Wheel::read(ui);
    placement.zoom_and_pan(ui, wheel, wheel.pinch, context);
    if wheel.scroll.y != 0.0 && wheel.holds_alt {
        let below_top = ui
            .ctx()
            .pointer_hover_pos()
            .map_or(0.0, |pointer| pointer.y - placement.body.top());
        context.navigate(TimelineCommand::ZoomRows {
            anchor: below_top.max(0.0).into(),
            factor: wheel.turn(),
        });
    } else if wheel.scroll.y != 0.0 {
        context.navigate(TimelineCommand::Scroll(f64::from(-wheel.scroll.y)));
    }
}

fn read_click(
    scene: &Scene<'_>,
    document: &ThreadDocument,

    pick: Option<Pick>,
    is_double: bool,
    context: &mut PanelContext<'_>,
) {
    let (lane, found) = match pick {
        Some(Pick::Name(node) | Pick::Aggregate { node, .. })
            if !scene.trace.node(node).children.is_empty() =>
        {
            return context.navigate(TimelineCommand::ToggleGroup(node));
        }
        Some(Pick::Name(_) | Pick::Companion { .. }) => return,
        Some(Pick::Event {
            lane,
            ordinal,
            event,
        }) => (lane, Some((ordinal, event))),
        Some(Pick::Aggregate { node, span, .. }) => (node, scene.main_event(node, span)),
        None => return context.send(SelectionCommand::Clear),
    };
    let Some((ordinal, event)) = found else {
        return;
    };
    if let Some(token) = document.thread.token_at(lane, ordinal) {
        context.send(SelectionCommand::Token(token));
    } else if let Some(wave) = document
        .thread
        .traced_wave(lane, &event)
        .filter(|_| !scene.trace.node(lane).holds_marks)
    {
        context.send(ThreadCommand::SetTarget(wave));
    }
    if is_double {
        let span = event.footprint() + scene.trace.node(lane).offset;
        context.navigate(TimelineCommand::ZoomTo(
            span.with_margin(Ticks(span.length().0 / 2 + 20)),
        ));
    }
}
