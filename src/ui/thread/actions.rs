//! What can be asked of a thread trace by name, and what the pointer does on it.

use egui::{Key, Modifiers};

use crate::state::thread::{Folding, SelectionCommand, ThreadCommand, ThreadDocument};
use crate::state::{Command, Dock, RowZoom, Rows, State, TimelineCommand};
use crate::ui::action::Action;
use crate::ui::action::Menu::{Go, View};
use crate::ui::intents::Intents;
use crate::ui::shared_actions::SEARCH;
use crate::ui::window::Gestures;

const KEY_ROW_ZOOM: f64 = 1.35;

pub const ACTIONS: &[Action] = &[
    Action::new(View, "Zoom to the selection", |_, intents| {
        intents.send(SelectionCommand::ZoomTo)
    })
    .keys(&[Key::Z]),
    Action::new(View, "Clear the selection", |_, intents| {
        intents.send(SelectionCommand::Clear)
    })
    .keys(&[Key::Escape]),
    Action::new(View, "Taller rows", |state, intents| {
        change_rows(state, intents, |rows| zoom_rows(rows, KEY_ROW_ZOOM))
    })
    .keys(&[Key::Plus, Key::Equals]),
    Action::new(View, "Thinner rows", |state, intents| {
        change_rows(state, intents, |rows| zoom_rows(rows, KEY_ROW_ZOOM.recip()))
    })
    .keys(&[Key::Minus]),
    FIT_ROWS,
    FOLD_ALL,
    Action::new(View, "Fold or unfold all loops", |_, intents| {
        intents.send(ThreadCommand::Fold(Folding::ToggleAll))
    }),
    Action::new(View, "Arrange the panes another way", |state, intents| {
        intents.send(Command::SetDock(state.settings.dock().next()))
    }),
    Action::new(View, "Put the panes back", |_, intents| {
        intents.send(Command::SetDock(Dock::default()))
    }),
    SEARCH,
    Action::new(Go, "Go to the previous match", |_, intents| {
        intents.send(SelectionCommand::NextMatch { is_forward: false })
    })
    .keys(&[Key::F3])
    .holding(Modifiers::SHIFT),
    Action::new(Go, "Go to the next match", |_, intents| {
        intents.send(SelectionCommand::NextMatch { is_forward: true })
    })
    .keys(&[Key::F3]),
    Action::new(Go, "Previous execution of the line", |state, intents| {
        step_execution(state, intents, false)
    })
    .keys(&[Key::Comma]),
    Action::new(Go, "Next execution of the line", |state, intents| {
        step_execution(state, intents, true)
    })
    .keys(&[Key::Period]),
    Action::new(Go, "Back to the token before", |state, intents| {
        step_history(state, intents, -1)
    })
    .keys(&[Key::OpenBracket]),
    Action::new(Go, "Forward in the history", |state, intents| {
        step_history(state, intents, 1)
    })
    .keys(&[Key::CloseBracket]),
];

pub const FIT_ROWS: Action = Action::new(
    View,
    "Fit all rows, or make them readable",
    |state, intents| change_rows(state, intents, fit_or_unfit),
)
.keys(&[Key::F]);

pub const FOLD_ALL: Action = Action::new(View, "Fold or unfold all engines", |state, intents| {
    change_rows(state, intents, fold_or_unfold)
})
.keys(&[Key::E]);

pub const GESTURES: &[Gestures] = &[
    Gestures {
        title: "Mouse",
        effects: MOUSE,
    },
    Gestures {
        title: "Mouse on a plot",
        effects: MOUSE_ON_PLOTS,
    },
];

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
    ("Follow a register", "Click the operand"),
];

const MOUSE_ON_PLOTS: &[(&str, &str)] = &[
    ("Zoom time", "Wheel, Ctrl+wheel or pinch"),
    ("Zoom the values", "Alt+wheel"),
    ("Pan", "Right-drag"),
    ("Zoom to an area", "Drag"),
    ("Reset both axes", "Ctrl+click"),
    ("Move Compute Unit there", "Click"),
];

fn change_rows(
    state: &State,
    intents: &mut Intents,
    command: impl FnOnce(&Rows) -> TimelineCommand,
) {
    if let Some(rows) = state.document_as().and_then(ThreadDocument::focused_rows) {
        intents.send(command(rows));
    }
}

fn zoom_rows(rows: &Rows, factor: f64) -> TimelineCommand {
    let anchor = if rows.scroll() > 0.0 {
        rows.view_height() / 2.0
    } else {
        0.0
    };
    TimelineCommand::ZoomRows { anchor, factor }
}

pub fn fit_or_unfit(rows: &Rows) -> TimelineCommand {
    TimelineCommand::SetRowZoom(if rows.zoom() == RowZoom::Fit {
        RowZoom::Readable
    } else {
        RowZoom::Fit
    })
}

pub fn fold_or_unfold(rows: &Rows) -> TimelineCommand {
    if rows.all_are_folded() {
        TimelineCommand::UnfoldAll
    } else {
        TimelineCommand::FoldAll
    }
}

fn step_execution(state: &State, intents: &mut Intents, is_forward: bool) {
    if let Some(line) = state
        .document_as::<ThreadDocument>()
        .and_then(|document| document.selection.line)
    {
        intents.send(SelectionCommand::StepExecution { line, is_forward });
    }
}

fn step_history(state: &State, intents: &mut Intents, steps: isize) {
    if let Some(document) = state.document_as::<ThreadDocument>()
        && let Some(position) = document
            .selection
            .history_position
            .checked_add_signed(steps)
    {
        intents.send(SelectionCommand::History(position));
    }
}
