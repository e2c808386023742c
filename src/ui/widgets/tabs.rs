//! Tabs, and strips of them that scroll where room is short.

use egui::scroll_area::ScrollBarVisibility;
use egui::style::ScrollAnimation;
use egui::{Align, Response, ScrollArea, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::text::text_in;
use crate::draw::Theme;
use crate::ui::style::{BODY, SMALL};

const PADDING: f32 = 6.0;
const WIDEST_IN_STRIP: f32 = 200.0;

pub fn tab(ui: &mut Ui, theme: &Theme, name: &str, is_shown: bool, max_width: f32) -> Response {
    let width = ui
        .painter()
        .layout_no_wrap(name.to_owned(), BODY, theme.text.into())
        .size()
        .x
        .ceil()
        .min(max_width);
    let (rect, response) = ui.allocate_exact_size(
        vec2(width + 2.0 * PADDING, ui.available_height()),
        Sense::click(),
    );
    response.widget_info(|| WidgetInfo::selected(egui::Role::Tab, true, is_shown, name));
    let color = if is_shown || response.hovered() || response.has_focus() {
        theme.strong_text
    } else {
        theme.weak_text
    };
    text_in(
        ui,
        rect.shrink2(vec2(PADDING - 1.0, 0.0)),
        Align::Center,
        name,
        BODY,
        color,
    );
    if is_shown {
        ui.painter().hline(
            rect.x_range().shrink(SMALL),
            rect.bottom() - 1.0,
            Stroke::new(2.0, theme.accent),
        );
    }
    response
}

pub fn strip(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    ui.spacing_mut().item_spacing.x = 0.0;
    ui.style_mut().always_scroll_the_only_direction = true;
    ScrollArea::horizontal()
        .id_salt("tabs")
        .scroll_bar_visibility(ScrollBarVisibility::AlwaysHidden)
        .show(ui, content);
}

/// It comes into view as it is chosen, be that by a key, and as it gets the focus.
pub fn tab_in_strip(ui: &mut Ui, theme: &Theme, name: &str, is_shown: bool) -> Response {
    let response = tab(ui, theme, name, is_shown, WIDEST_IN_STRIP);
    let id = ui.scope_id().with(name);
    let was_shown =
        ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default::<bool>(id), is_shown));
    if response.gained_focus() || (is_shown && !was_shown) {
        response.scroll_to_me_animation(None, ScrollAnimation::none());
    }
    response
}
