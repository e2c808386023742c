//! The pane of the views: the density strip, the tabs, and the open views from the top down.

use egui::{CursorIcon, Rect, Sense, Ui, UiBuilder, WidgetInfo, vec2};

use super::{dock, explorer, summary, view_header};
use crate::draw::Theme;
use crate::read::{Source, file_name};
use crate::state::thread::{AxisKind, Document, DocumentCommand, Pane, ViewKind};
use crate::state::{Command, Request, State, TimelineCommand};
use crate::trace::thread::Scope;
use crate::ui::intents::Intents;
use crate::ui::pages::{NO_WORK_ON_TARGET_CU, show_empty_view};
use crate::ui::placement::{Layout, Placement};
use crate::ui::style::SMALL;
use crate::ui::tabs::{strip, tab_in_strip};
use crate::ui::widgets::{SCROLLBAR_WIDTH, Scrolled, band, header, notice, scrollbar};
use crate::ui::{plot_input, timeline_input};

pub const DENSITY_HEIGHT: f32 = 42.0;
pub const RULER_HEIGHT: f32 = 22.0;
const DIVIDER_REACH: f32 = 3.0;
const SMALLEST_CANVAS: f32 = 8.0;

const ADDS_UNALIGNED_ENGINES: &str = "Curves that add engines up mix clocks that are not aligned, so their shape is \
    that of no real moment. Choose Engine in the side panel for a true one.";

pub fn show(
    ui: &mut Ui,
    state: &State,
    document: &Document,
    layout: &mut Layout,
    intents: &mut Intents,
) {
    let theme = state.settings.theme.theme();
    let stack = &document.stack;
    ui.spacing_mut().item_spacing.y = 0.0;
    let density = band(ui, DENSITY_HEIGHT);
    if stack.strip_view().has_content(&document.thread) {
        let strip = Placement::new(
            ui,
            stack.strip_view(),
            density.with_max_x(density.right() - SCROLLBAR_WIDTH),
        );
        layout.strip = strip.place_canvas(state, document, SMALLEST_CANVAS);
        let command = layout.strip.as_ref().and_then(|strip| {
            timeline_input::read_density(ui, strip.time_area(state, document), strip.canvas)
        });
        command
            .into_iter()
            .for_each(|command| intents.send_to(stack.strip_view(), command));
    }
    header(ui, theme, |ui| {
        dock::grip(ui, theme, Pane::Views);
        show_tabs(ui, theme, document, intents);
    });
    crate::ui::dialogs::show_warning_notices(ui, state, intents);
    show_side(ui, state, document, intents);
    show_notices(ui, theme, document);

    let room = ui.available_rect_before_wrap();
    let total = stack.open().iter().map(|open| open.height).sum::<f32>();
    let mut above = 0.0;
    let mut axis_above = None;
    let edge = |height: f32| (room.top() + room.height() * height / total).round();
    let mut dividers = Vec::new();
    for open in stack.open() {
        let rect = room
            .with_min_y(edge(above))
            .with_max_y(edge(above + open.height));
        above += open.height;
        dividers.push(rect.bottom());
        let mut ui = ui.new_child(UiBuilder::new().id_salt(open.view).max_rect(rect));
        ui.shrink_clip_rect(rect);
        // A point on the line between two views lies in both, and the focus would go to and fro.
        if ui.rect_contains_pointer(rect.shrink(1.0)) && open.view != document.view {
            intents.send(DocumentCommand::Focus(open.view));
        }
        layout.views.extend(show_view(
            &mut ui,
            state,
            document,
            open.view,
            &mut axis_above,
            intents,
        ));
    }
    dividers.pop();
    for (above, y) in dividers.into_iter().enumerate() {
        let rect = room
            .with_min_y(y - DIVIDER_REACH)
            .with_max_y(y + DIVIDER_REACH);
        let response = ui.interact(rect, ui.scope_id().with(("divider", above)), Sense::DRAG);
        let name = || format!("Resize {}", stack.open()[above].view.title());
        response.widget_info(|| WidgetInfo::labeled(egui::Role::Splitter, true, name()));
        let color = if response.hovered() || response.dragged() {
            theme.accent
        } else {
            theme.line
        };
        ui.painter().hline(room.x_range(), y - 0.5, (1.0, color));
        if let Some(pointer) = response
            .on_hover_cursor(CursorIcon::ResizeVertical)
            .interact_pointer_pos()
        {
            intents.send(DocumentCommand::MoveDivider {
                above,
                fraction: (pointer.y - y).round() / room.height(),
            });
        }
    }
}

fn show_tabs(ui: &mut Ui, theme: &Theme, document: &Document, intents: &mut Intents) {
    strip(ui, |ui| {
        for view in ViewKind::ALL
            .into_iter()
            .filter(|&view| view != ViewKind::Comparison || document.inquiry.baseline.is_some())
        {
            let response = tab_in_strip(ui, theme, view.title(), document.stack.contains(view))
                .on_hover_ui(|ui| {
                    ui.label(view.meaning());
                    ui.weak("Ctrl+click opens it beside the others.");
                });
            if response.clicked() {
                let keeps_others = ui.input(|input| input.modifiers.command);
                intents.send(if keeps_others {
                    DocumentCommand::ToggleOpen(view)
                } else {
                    DocumentCommand::Show(view)
                });
            }
        }
        if document.stack.views().filter_map(ViewKind::axis).count() > 1 {
            let mut shares = document.stack.shares_axis;
            ui.add_space(2.0 * SMALL);
            let hint = "Without it, plots keep their own zoom and mark what Compute Unit shows";
            if ui
                .checkbox(&mut shares, "One time axis")
                .on_hover_text(hint)
                .changed()
            {
                intents.send(DocumentCommand::ShareAxis(shares));
            }
        }
    });
}

/// In a comparison, all views but Comparison show one side.
fn show_side(ui: &mut Ui, state: &State, document: &Document, intents: &mut Intents) {
    let sides = state
        .tab()
        .and_then(|tab| tab.source.as_ref())
        .map_or(&[][..], Source::sides);
    let [a, b, ..] = sides else { return };
    if document
        .stack
        .views()
        .all(|view| view == ViewKind::Comparison)
    {
        return;
    }
    let text = format!(
        "This shows B, {}. Click to open A in a tab of its own.",
        file_name(&b.path())
    );
    if notice(ui, state.settings.theme.theme(), &text, Sense::click()).clicked() {
        intents.send(Command::Open(Request::Source(a.clone())));
    }
}

/// What a reader of the picture must know before believing it.
fn show_notices(ui: &mut Ui, theme: &Theme, document: &Document) {
    let thread = &document.thread;
    let mut views = document.stack.views();
    if thread.target_cu_got_no_work() && views.clone().any(|view| view.has_content(thread)) {
        notice(ui, theme, NO_WORK_ON_TARGET_CU, Sense::hover());
    }
    let Some(caveat) = thread
        .details
        .alignment
        .caveat()
        .filter(|_| document.scope() == Scope::All)
    else {
        return;
    };
    if views.clone().any(|view| {
        document
            .answers
            .plot(view)
            .is_some_and(|plot| plot.adds_engines)
    }) {
        notice(ui, theme, ADDS_UNALIGNED_ENGINES, Sense::hover()).on_hover_text(caveat);
    } else if views.any(|view| view.axis().is_some()) || document.range != crate::trace::Span::ALL {
        notice(ui, theme, &caveat, Sense::hover());
    }
}

/// `axis_above` is that of the nearest ruler above, which views on the same axis share.
fn show_view(
    ui: &mut Ui,
    state: &State,
    document: &Document,
    view: ViewKind,
    axis_above: &mut Option<AxisKind>,
    intents: &mut Intents,
) -> Option<Placement> {
    let theme = state.settings.theme.theme();
    if view == ViewKind::Annotations {
        crate::ui::annotation_list::show(ui, state, intents);
        return None;
    } else if let Some(topic) = view
        .topic()
        .filter(|_| view != ViewKind::Findings || view.has_content(&document.thread))
    {
        *axis_above = None;
        crate::ui::inquiry::show(ui, state, topic, intents);
        return None;
    } else if !view.has_content(&document.thread) {
        show_empty_view(ui, document, view);
        return None;
    }
    view_header::show(ui, state, document, view, intents);
    let axis = view.axis().map(|_| document.stack.axis_of(view));
    let has_ruler = std::mem::replace(axis_above, axis) != axis && axis.is_some();
    let ruler = band(ui, if has_ruler { RULER_HEIGHT } else { 0.0 });
    let room = ui.available_rect_before_wrap();
    let (body, scroll_track) = room.split_left_right_at_x(room.right() - SCROLLBAR_WIDTH);
    let mut placement = match view {
        ViewKind::Summary => {
            summary::show(ui, theme, document);
            return None;
        }
        ViewKind::Explorer => {
            explorer::show(ui, theme, document, intents);
            return None;
        }
        ViewKind::Flame => Placement::new(ui, view, room.shrink2(vec2(2.0 * SMALL, SMALL))),
        _ => Placement::new(ui, view, body),
    };
    placement.ruler = ruler.with_max_x(body.right());
    let mut placement = placement.place_canvas(state, document, SMALLEST_CANVAS)?;
    if view.has_rows() {
        scroll_rows(ui, theme, document, view, scroll_track, intents);
    }
    placement.hover = match view {
        _ if view.has_rows() => timeline_input::read_rows(ui, state, document, &placement, intents),
        ViewKind::Hotspot | ViewKind::Flame => {
            plot_input::read_chart(ui, state, document, &placement, intents)
        }
        _ => {
            let hover;
            (hover, placement.area_chosen) =
                plot_input::read_plot(ui, state, document, &placement, intents);
            hover
        }
    };
    Some(placement)
}

fn scroll_rows(
    ui: &Ui,
    theme: &Theme,
    document: &Document,
    view: ViewKind,
    track: Rect,
    intents: &mut Intents,
) {
    let rows = document.timeline_of(view).rows;
    let height = f64::from(track.height());
    if height != rows.view_height() {
        intents.send_to(view, TimelineCommand::Resize { height });
    }
    let scrolled = Scrolled {
        offset: rows.scroll(),
        in_view: height,
        total: rows.total_height(),
    };
    if let Some(offset) = scrollbar(ui, theme, "Scroll the rows", track, scrolled) {
        intents.send_to(view, TimelineCommand::Scroll(offset - scrolled.offset));
    }
}
