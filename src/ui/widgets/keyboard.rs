//! Reaching rows, their menus and scrollbars without a mouse.

use egui::{
    EventFilter, Id, Key, Modifiers, Popup, Rect, Response, Sense, SetOpenCommand, StrokeKind, Ui,
    vec2,
};

use crate::draw::Theme;
use crate::ui::style::ROW;

/// A row of the list that `ui` holds. Tab stops at a list once, and the arrows move along it.
pub fn row(ui: &Ui, rect: Rect, id: Id) -> Response {
    let is_first = || {
        let pass = ui.ctx().cumulative_pass_nr();
        let list = ui.scope_id().with("tab stop");
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<u64>(list), pass))
            != pass
    };
    let is_passed_by = ui.input(|input| input.key_pressed(Key::Tab))
        && !is_first()
        && !ui.memory(|it| it.has_focus(id));
    let response = ui.interact(
        rect,
        id,
        if is_passed_by {
            Sense::CLICK
        } else {
            Sense::click()
        },
    );
    if response.gained_focus() {
        // The next row has to be laid out before an arrow can lead to it.
        ui.scroll_to_rect(rect.expand2(vec2(0.0, ROW)), None);
    }
    response
}

/// That of a button in a row, which Tab reaches from that row alone.
pub fn sense_in_row(row: &Response, id: Id) -> Sense {
    let is_near = row
        .ctx
        .memory(|memory| memory.had_focus_last_frame(row.id) || memory.has_focus(id));
    if is_near {
        Sense::click()
    } else {
        Sense::CLICK
    }
}

/// How far a list that scrolls by itself has to follow an arrow that moves the focus towards its
/// edge.
pub fn rows_to_follow(ui: &Ui, list: Rect) -> f64 {
    let Some(row) = focused(ui)
        .map(|it| it.interact_rect)
        .filter(|it| list.contains(it.center()))
    else {
        return 0.0;
    };
    let [up, down] =
        [Key::ArrowUp, Key::ArrowDown].map(|key| ui.input(|input| input.key_pressed(key)));
    f64::from(down && row.bottom() > list.bottom() - 2.0 * ROW)
        - f64::from(up && row.top() < list.top() + 2.0 * ROW)
}

/// The lengths of the view by which keys move a scrollbar that has the focus.
pub fn pages_to_scroll(scrollbar: &Response) -> Option<f64> {
    if !scrollbar.has_focus() {
        return None;
    }
    let arrows = EventFilter {
        horizontal_arrows: true,
        vertical_arrows: true,
        ..EventFilter::default()
    };
    scrollbar
        .ctx
        .memory_mut(|memory| memory.set_focus_lock_filter(scrollbar.id, arrows));
    let pairs = [
        ([Key::ArrowUp, Key::ArrowDown], 0.1),
        ([Key::ArrowLeft, Key::ArrowRight], 0.1),
        ([Key::PageUp, Key::PageDown], 0.9),
        ([Key::Home, Key::End], f64::INFINITY),
    ];
    let mut steps = pairs
        .into_iter()
        .flat_map(|([back, on], pages)| [(back, -pages), (on, pages)]);
    steps
        .find(|&(key, _)| scrollbar.ctx.input(|input| input.key_pressed(key)))
        .map(|(_, pages)| pages)
}

/// Opens on a right click, and on Shift+F10 where the focus is.
pub fn context_menu(response: &Response, content: impl FnOnce(&mut Ui)) {
    let context = &response.ctx;
    let mut menu = Popup::context_menu(response);
    if response.has_focus()
        && context.input_mut(|input| input.consume_key(Modifiers::SHIFT, Key::F10))
    {
        menu = menu
            .open_memory(SetOpenCommand::Bool(true))
            .anchor(response.interact_rect);
    } else if !response.secondary_clicked()
        && Popup::position_of_id(context, menu.get_id()).is_none()
    {
        menu = menu.anchor(response.interact_rect);
    }
    menu.show(content);
}

/// Whether a key is for the control that has the focus, and not for the view.
pub fn is_for_focused(ui: &Ui, key: Key) -> bool {
    matches!(
        key,
        Key::ArrowUp | Key::ArrowDown | Key::ArrowLeft | Key::ArrowRight | Key::Home
    ) && ui.memory(|memory| memory.focused().is_some())
}

/// A text field shows the focus by itself.
pub fn show_focus(ui: &Ui, theme: &Theme) {
    if let Some(it) = focused(ui).filter(|_| !ui.ctx().text_edit_focused()) {
        ui.ctx().layer_painter(it.layer_id).rect_stroke(
            it.interact_rect,
            3,
            (1.0, theme.accent),
            StrokeKind::Inside,
        );
    }
}

fn focused(ui: &Ui) -> Option<Response> {
    ui.ctx()
        .read_response(ui.memory(|memory| memory.focused())?)
}
