//! The frame of a dialog, and the two that only show something.

use egui::{Align2, Color32, Frame, Id, Modal, ScrollArea, Sense, Ui, vec2};

use super::actions::Action;
use super::intents::{Dialog, Intents};
use super::style::{LARGE, MEDIUM};
use super::widgets::{ListRow, notice, section_title};
use crate::state::State;
use crate::trace::FAR_TIME;

const MOUSE: &[(&str, &str)] = &[
    ("Scroll the rows", "Wheel"),
    ("Zoom", "Ctrl+wheel or pinch"),
    ("Change the height of rows", "Alt+wheel"),
    ("Pan", "Drag or Shift+wheel"),
    ("Measure", "Right-drag"),
    ("Select a token and its line", "Click"),
    ("Zoom to an event", "Double click"),
    ("Fold or unfold a group", "Click its name"),
    ("Move the visible range", "Drag it in the strip"),
    ("Choose a new range", "Drag beside it"),
    ("Keep several views open", "Ctrl+click a tab"),
    ("Mark lines, to copy them", "Shift+click"),
];
const MOUSE_ON_TRACKS: &[(&str, &str)] = &[
    ("Zoom", "Wheel over the graph"),
    ("Scroll", "Wheel over the names"),
    ("Pan and scroll", "Drag"),
    ("Measure", "Right-drag"),
    ("Select an event or a track", "Click"),
    ("Select several events", "Ctrl+click"),
    ("Start, end, clear the range", "Double click"),
    ("Mark the range", "Shift+drag"),
    ("Reorder a track", "Drag its grip, or Alt+↑ ↓"),
    ("Resize a track", "Drag its lower edge, or + −"),
    ("Move the visible range", "Drag it in the strip"),
];
const POINTER_KEYS: &[(&str, &str)] = &[
    ("Move it; finely", "Arrows; with Shift"),
    ("Click; right click", "Enter; Shift+F10"),
    ("Begin and end a drag", "Space"),
    ("Stop steering", "Escape"),
];
const BOOKMARK_KEYS: &[(&str, &str)] =
    &[("Store the view", "Ctrl+0 to 9"), ("Restore it", "0 to 9")];

const MOUSE_ON_PLOTS: &[(&str, &str)] = &[
    ("Zoom time", "Wheel, Ctrl+wheel or pinch"),
    ("Zoom the values", "Alt+wheel"),
    ("Pan", "Right-drag"),
    ("Zoom to an area", "Drag"),
    ("Reset both axes", "Ctrl+click"),
    ("Move Compute Unit there", "Click"),
];

/// Says whether the dialog is done, by its own account or by Escape or a click outside it.
pub fn modal(ui: &Ui, dialog: Dialog, content: impl FnOnce(&mut Ui) -> bool) -> bool {
    let id = Id::unique(("dialog", dialog as u8));
    let screen = ui.ctx().content_rect();
    // Anchored at its top, a dialog stays put while its list changes length.
    let area = Modal::default_area(id).anchor(
        Align2::CENTER_TOP,
        vec2(0.0, (screen.height() * 0.1).round()),
    );
    let frame = Frame::popup(ui.style())
        .inner_margin(LARGE)
        .corner_radius(8);
    let modal = Modal::new(id)
        .area(area)
        .frame(frame)
        .backdrop_color(Color32::from_black_alpha(110));
    let shown = modal.show(ui.ctx(), |ui| {
        ui.set_width(
            if matches!(dialog, Dialog::Shortcuts | Dialog::DerivedCounters) {
                680.0_f32
            } else {
                560.0
            }
            .min(screen.width() - 4.0 * LARGE),
        );
        ui.set_max_height(screen.height() * 0.8);
        content(ui)
    });
    shown.should_close() || shown.inner
}

pub fn shortcuts(ui: &mut Ui, state: &State) -> bool {
    let theme = state.settings.theme.theme();
    let keys = |ui: &mut Ui, title, actions: &[&[Action]]| {
        section_title(ui, title);
        for action in actions
            .concat()
            .into_iter()
            .filter(|action| action.shortcuts().next().is_some() && action.applies(state))
        {
            ListRow::new(theme, &action.name(), &action.shortcut_text(ui.ctx())).show(ui, theme);
        }
    };
    ui.heading("Keys and mouse");
    ui.spacing_mut().item_spacing.x = 2.0 * LARGE;
    ScrollArea::vertical().show(ui, |ui| {
        ui.columns_const(|[left, right]| {
            keys(
                left,
                "Timeline",
                &[&Action::shows(), Action::VIEW, Action::MOVE],
            );
            keys(left, "Go", &[Action::GO]);
            let mouse = if state.system().is_some() {
                vec![("Mouse", MOUSE_ON_TRACKS)]
            } else {
                vec![("Mouse", MOUSE), ("Mouse on a plot", MOUSE_ON_PLOTS)]
            };
            for (title, gestures) in mouse.into_iter().chain([
                ("The pointer, after K", POINTER_KEYS),
                ("Bookmarks", BOOKMARK_KEYS),
            ]) {
                section_title(right, title);
                gestures.iter().for_each(|(effect, gesture)| {
                    drop(ListRow::new(theme, effect, gesture).show(right, theme))
                });
            }
            keys(right, "Window", &[Action::FILE, Action::EDIT, Action::HELP]);
        });
    });
    false
}

const MOST_FILES_LISTED: usize = 200;

pub fn warnings(ui: &mut Ui, state: &State, intents: &mut Intents) -> bool {
    ui.heading("Warnings");
    ScrollArea::vertical().show(ui, |ui| {
        for warning in state
            .content()
            .map(|content| content.trace())
            .iter()
            .flat_map(|trace| trace.trace().warnings())
        {
            section_title(ui, &warning.kind.replace('_', " "));
            ui.add(egui::Label::new(&warning.message).wrap().selectable(true));
        }
        let left_out = state
            .system()
            .map_or(&[][..], |document| &document.system.details.header.left_out);
        if !left_out.is_empty() {
            section_title(ui, "Files that were left out");
        }
        for file in left_out.iter().take(MOST_FILES_LISTED) {
            ui.add(
                egui::Label::new(format!("{} {}.", file.path, file.reason))
                    .wrap()
                    .selectable(true),
            );
        }
        if left_out.len() > MOST_FILES_LISTED {
            ui.weak("`wavelens info` lists all of them.");
        }
    });
    ui.add_space(MEDIUM);
    let buttons = ui.horizontal(|ui| {
        let closes = ui.button("Close").clicked();
        let shows_all =
            Action::ShowOutliers.applies(state) && ui.button(Action::ShowOutliers.name()).clicked();
        if shows_all {
            Action::ShowOutliers.perform(state, 0.5, intents);
        }
        closes || shows_all
    });
    buttons.inner
}

/// What a reader must know of any trace before believing its picture.
pub fn show_warning_notices(ui: &mut Ui, state: &State, intents: &mut Intents) {
    let theme = state.settings.theme.theme();
    let trace = state.content().map(|content| content.trace());
    let text = match trace
        .as_ref()
        .map_or(&[][..], |trace| trace.trace().warnings())
    {
        [] => None,
        [only] if only.kind == FAR_TIME.kind => Some(
            "A few times lie far from the rest, and the view opens without them. Click to see which.",
        ),
        _ => Some("Parts of this trace were skipped or repaired. Click to see which."),
    };
    if text.is_some_and(|text| notice(ui, theme, text, Sense::click()).clicked()) {
        intents.dialog = Some(Dialog::Warnings);
    }
    if let Some(count @ 1..) = state.tab().map(|tab| tab.project.unread_settings) {
        let text = format!(
            "Track settings of the project are neither numbers nor truth values, and were not used ({count}). A save replaces them."
        );
        notice(ui, theme, &text, Sense::hover());
    }
    if let Some(count @ 1..) = state.tab().map(|tab| tab.project.unread_entries) {
        notice(
            ui,
            theme,
            &format!(
                "Bookmarks or annotations of the project could not be understood ({count}). A save keeps them as they are."
            ),
            Sense::hover(),
        );
    }
}
