//! Fields to choose and to type in. Each has a name for screen readers, which is also its tooltip.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use egui::emath::Numeric;
use egui::{ComboBox, DragValue, Response, Role, TextEdit, Ui, WidgetInfo};

pub fn named(response: Response, role: Role, name: &str) -> Response {
    response.widget_info(|| WidgetInfo::labeled(role, true, name));
    response.on_hover_text(name)
}

/// Returns what was chosen. `options` is called only while the list is open.
pub fn choice<T: Copy + PartialEq, Options: IntoIterator<Item = T>>(
    ui: &mut Ui,
    name: &str,
    width: f32,
    current: T,
    options: impl FnOnce() -> Options,
    text: impl Fn(T) -> String,
) -> Option<T> {
    let list = ComboBox::from_id_salt(name)
        .width(width)
        .height(420.0)
        .selected_text(text(current))
        .truncate();
    let shown = list.show_ui(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        options()
            .into_iter()
            .filter(|&option| {
                ui.selectable_label(option == current, text(option))
                    .clicked()
            })
            .last()
    });
    named(shown.response, Role::ComboBox, name);
    shown.inner.flatten()
}

/// Says whether the number changed. A typed one does on Enter.
pub fn number<T: Numeric>(
    ui: &mut Ui,
    name: &str,
    value: &mut T,
    range: RangeInclusive<T>,
) -> bool {
    let field = DragValue::new(value)
        .range(range)
        .clamp_existing_to_range(false)
        .speed(0.2)
        .update_while_editing(false);
    named(ui.add(field), Role::SpinButton, name).changed()
}

/// Shows `current` unless it is being typed in, and returns what was typed once the field is left.
pub fn typed(ui: &mut Ui, name: &str, width: f32, current: String) -> Option<String> {
    let id = ui.scope_id().with(name);
    let mut text = ui
        .data_mut(|data| data.remove_temp(id))
        .unwrap_or(current.clone());
    let field = TextEdit::singleline(&mut text)
        .id(id)
        .desired_width(width)
        .align(egui::Align2::RIGHT_CENTER);
    let response = named(ui.add(field), Role::TextInput, name);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_cancelled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (response.lost_focus() && text != current && !is_cancelled).then_some(text)
}

/// A button that shows a symbol.
pub fn symbol_button(ui: &mut Ui, symbol: &str, name: &str, is_enabled: bool) -> bool {
    let button = egui::Button::new(symbol)
        .frame_when_inactive(false)
        .small()
        .min_size(egui::vec2(20.0, 18.0));
    named(ui.add_enabled(is_enabled, button), Role::Button, name).clicked()
}

/// A line to type in, whose `name` is also its id.
pub fn text_field(ui: &mut Ui, name: &str, hint: &str, width: f32, text: &mut String) -> Response {
    let response = ui.add(
        TextEdit::singleline(text)
            .id(egui::Id::unique(name))
            .hint_text(hint)
            .desired_width(width),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::TextInput, true, name));
    response
}

pub fn search_id() -> egui::Id {
    egui::Id::unique("search")
}

/// The field that Ctrl+F leads to, and its two buttons. Returns whether the next match was asked
/// for, or the one before.
pub fn search_field(
    ui: &mut Ui,
    text: &mut String,
    hint: &str,
    width: f32,
    has_matches: bool,
) -> Option<bool> {
    ui.spacing_mut().item_spacing.x = 2.0;
    ui.spacing_mut().button_padding.x = 2.0;
    let response = ui.add(
        TextEdit::singleline(text)
            .id(search_id())
            .return_key(None)
            .hint_text(hint)
            .desired_width(width),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::SearchInput, true, hint));
    let entered = ui.input(|input| {
        input
            .key_pressed(egui::Key::Enter)
            .then_some(!input.modifiers.shift)
    });
    let buttons = [("↑", "Previous match", false), ("↓", "Next match", true)];
    let clicked = buttons.map(|(symbol, name, is_forward)| {
        symbol_button(ui, symbol, name, has_matches).then_some(is_forward)
    });
    entered
        .filter(|_| response.has_focus())
        .or(clicked[0])
        .or(clicked[1])
}

/// A button that shows its frame only under the pointer.
pub fn quiet_button(ui: &mut Ui, text: impl Into<egui::WidgetText>) -> Response {
    ui.add(egui::Button::new(text.into()).frame_when_inactive(false))
}

/// Adds an item to a set, or takes it out if it is there.
pub fn toggle<T: Ord>(set: &mut BTreeSet<T>, item: T) {
    if !set.remove(&item) {
        set.insert(item);
    }
}
