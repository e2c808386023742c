//! The actions that do not depend on the kind of document.

use egui::{Key, Modifiers};

use super::action::Action;
use super::action::Menu::{Edit, File, Go, Help, KeysOnly, View};
use super::intents::{Dialog, Intents};
use crate::draw::ThemeName;
use crate::state::{
    Axis, Command, FileCommand, ProjectCommand, Purpose, Request, State, TimelineCommand,
};
use crate::trace::Span;
use crate::write::export::Target;

const KEY_ZOOM: f64 = 1.5;
const KEY_PAN_WIDTHS: f64 = 0.125;
const KEY_SCROLL_POINTS: f64 = 57.0;
const COMMAND_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// In the order of the menus.
pub const SHARED_ACTIONS: &[Action] = &[
    Action::new(File, "Open…", |_, intents| {
        intents.dialog = Some(Dialog::Open)
    })
    .keys(&[Key::O])
    .holding(Modifiers::COMMAND),
    OPEN_DEMO,
    OPEN_TRAINING_DEMO,
    OPEN_PROFILE_DEMO,
    Action::new(File, "Compare With…", |_, intents| {
        ask_for_path(Purpose::Compare, intents)
    })
    .only_if(has_document),
    Action::new(File, "Save", |_, intents| {
        intents.send(FileCommand::SaveProject)
    })
    .keys(&[Key::S])
    .holding(Modifiers::COMMAND)
    .only_if(has_document),
    Action::new(File, "Save As…", |_, intents| {
        ask_for_path(Purpose::Project, intents)
    })
    .keys(&[Key::S])
    .holding(COMMAND_SHIFT)
    .only_if(has_document),
    Action::new(File, "Save Report…", |_, intents| {
        ask_for_path(Purpose::Report, intents)
    })
    .only_if(|state| can_write(state, Purpose::Report)),
    Action::new(File, "Export as rocprofv3 CSV…", |_, intents| {
        ask_for_path(Purpose::Export(Target::Rocprofv3Csv), intents)
    })
    .only_if(|state| can_write(state, Purpose::Export(Target::Rocprofv3Csv))),
    Action::new(File, "Export as Chrome JSON…", |_, intents| {
        ask_for_path(Purpose::Export(Target::ChromeJson), intents)
    })
    .only_if(|state| can_write(state, Purpose::Export(Target::ChromeJson))),
    Action::new(File, "Export for Perfetto…", |_, intents| {
        ask_for_path(Purpose::Export(Target::Perfetto), intents)
    })
    .only_if(|state| can_write(state, Purpose::Export(Target::Perfetto))),
    Action::new(File, "Close the trace", |state, intents| {
        intents.send(Command::CloseTab(state.active))
    })
    .keys(&[Key::W])
    .holding(Modifiers::COMMAND),
    Action::new(File, "Next trace", next_tab)
        .keys(&[Key::PageDown])
        .holding(Modifiers::COMMAND),
    Action::new(File, "Quit", |_, intents| intents.send(Command::Quit))
        .keys(&[Key::Q])
        .holding(Modifiers::COMMAND),
    Action::new(Edit, "Undo", |_, intents| {
        intents.send(ProjectCommand::Undo)
    })
    .keys(&[Key::Z])
    .holding(Modifiers::COMMAND)
    .only_if(has_document)
    .enabled_if(|state| state.tab().is_some_and(|tab| tab.project.can_undo()))
    .yielding_to_typing(),
    Action::new(Edit, "Redo", |_, intents| {
        intents.send(ProjectCommand::Redo)
    })
    .keys(&[Key::Z])
    .holding(COMMAND_SHIFT)
    .only_if(has_document)
    .enabled_if(|state| state.tab().is_some_and(|tab| tab.project.can_redo()))
    .yielding_to_typing(),
    ANNOTATE,
    Action::new(Edit, "Measure what is in view", measure)
        .keys(&[Key::M])
        .only_if(has_timeline),
    Action::new(View, "Zoom in", |_, intents| zoom(KEY_ZOOM, intents))
        .keys(&[Key::W])
        .only_if(has_timeline),
    Action::new(View, "Zoom out", |_, intents| {
        zoom(KEY_ZOOM.recip(), intents)
    })
    .keys(&[Key::S])
    .only_if(has_timeline),
    RESET_ZOOM,
    SHOW_OUTLIERS,
    TOGGLE_ANNOTATIONS,
    SWITCH_THEME,
    BACK_TO_KERNEL,
    Action::new(KeysOnly, "Pan left", |_, intents| {
        intents.send(TimelineCommand::Pan(-KEY_PAN_WIDTHS))
    })
    .keys(&[Key::A, Key::ArrowLeft])
    .only_if(has_timeline),
    Action::new(KeysOnly, "Pan right", |_, intents| {
        intents.send(TimelineCommand::Pan(KEY_PAN_WIDTHS))
    })
    .keys(&[Key::D, Key::ArrowRight])
    .only_if(has_timeline),
    Action::new(KeysOnly, "Scroll up", |_, intents| {
        intents.send(TimelineCommand::Scroll(-KEY_SCROLL_POINTS))
    })
    .keys(&[Key::ArrowUp])
    .only_if(has_timeline),
    Action::new(KeysOnly, "Scroll down", |_, intents| {
        intents.send(TimelineCommand::Scroll(KEY_SCROLL_POINTS))
    })
    .keys(&[Key::ArrowDown])
    .only_if(has_timeline),
    Action::new(KeysOnly, "Cancel loading", |_, intents| {
        intents.send(Command::CancelLoading)
    })
    .keys(&[Key::Escape])
    .only_if(|state| state.tab().is_some_and(|tab| tab.progress().is_some())),
    Action::new(Help, "Find a command…", |_, intents| {
        intents.dialog = Some(Dialog::Palette)
    })
    .keys(&[Key::P])
    .holding(Modifiers::COMMAND),
    Action::new(Help, "Steer the pointer with the keys", |_, intents| {
        intents.steers_pointer = true
    })
    .keys(&[Key::K]),
    SHORTCUTS,
    Action::new(Help, "List the trace's warnings", |_, intents| {
        intents.dialog = Some(Dialog::Warnings)
    })
    .only_if(|state| {
        state
            .document()
            .is_some_and(|document| !document.warnings().is_empty())
    }),
];

pub const OPEN_DEMO: Action = Action::new(File, "Open the demo of a thread trace", |_, intents| {
    intents.send(Command::Open(Request::Demo))
});

pub const OPEN_TRAINING_DEMO: Action =
    Action::new(File, "Open the demo of a system trace", |_, intents| {
        intents.send(Command::Open(Request::TrainingDemo))
    });

pub const OPEN_PROFILE_DEMO: Action =
    Action::new(File, "Open the demo of a counter profile", |_, intents| {
        intents.send(Command::Open(Request::ProfileDemo))
    });
pub const ANNOTATE: Action = Action::new(Edit, "Add an annotation", |_, intents| {
    intents.annotates = true
})
.keys(&[Key::N])
.only_if(has_timeline);

pub const TOGGLE_ANNOTATIONS: Action =
    Action::new(View, "Show or hide the annotations", |state, intents| {
        let are_hidden = state.tab().is_some_and(|tab| tab.project.hides_annotations);
        intents.send(ProjectCommand::ShowAnnotations(are_hidden));
    })
    .only_if(has_timeline);

pub const RESET_ZOOM: Action = Action::new(View, "Zoom out all the way", |_, intents| {
    intents.send(TimelineCommand::ResetZoom)
})
.keys(&[Key::Home])
.only_if(has_timeline);

pub const SHOW_OUTLIERS: Action = Action::new(View, "Zoom out to the far times", |_, intents| {
    intents.send(TimelineCommand::JumpTo(Span::ALL))
})
.only_if(|state| axis(state).is_some_and(|axis| axis.bounds != axis.extent));

pub const SWITCH_THEME: Action =
    Action::new(View, "Switch the theme, dark or light", |state, intents| {
        intents.send(Command::SetTheme(match state.settings.theme {
            ThemeName::Dark => ThemeName::Light,
            ThemeName::Light => ThemeName::Dark,
        }));
    })
    .keys(&[Key::T]);

pub const BACK_TO_KERNEL: Action = Action::new(Go, "Back to the kernel", |_, intents| {
    intents.send(Command::BackToKernel)
})
.keys(&[Key::B])
.only_if(|state| state.tab().is_some_and(|tab| tab.parent.is_some()));

pub const SHORTCUTS: Action = Action::new(Help, "Keys and mouse", |_, intents| {
    intents.dialog = Some(Dialog::Shortcuts)
})
.keys(&[Key::Questionmark]);

/// For the list of a window that has a [`search_field`](super::widgets::search_field).
pub const SEARCH: Action = Action::new(Go, "Search", |_, intents| intents.focuses_search = true)
    .keys(&[Key::F])
    .holding(Modifiers::COMMAND);

fn has_document(state: &State) -> bool {
    state.document().is_some()
}

fn has_timeline(state: &State) -> bool {
    state.timeline().is_some()
}

fn can_write(state: &State, purpose: Purpose) -> bool {
    state
        .document()
        .is_some_and(|document| document.can_write(purpose))
}

fn axis(state: &State) -> Option<&Axis> {
    state.document()?.axis()
}

fn ask_for_path(purpose: Purpose, intents: &mut Intents) {
    intents.send(FileCommand::AskForPath(purpose));
}

fn next_tab(state: &State, intents: &mut Intents) {
    intents.send(Command::ActivateTab(
        (state.active + 1) % state.tabs.len().max(1),
    ));
}

fn measure(state: &State, intents: &mut Intents) {
    if let Some(span) = axis(state).map(|axis| axis.target.span()) {
        intents.send(TimelineCommand::Measure(span.start, span.end));
    }
}

fn zoom(factor: f64, intents: &mut Intents) {
    let anchor = intents.zoom_anchor.unwrap_or(0.5);
    intents.send(TimelineCommand::Zoom { anchor, factor });
}
