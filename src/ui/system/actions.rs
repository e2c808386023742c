//! What can be asked of a system trace by name, and what the pointer does on it.

use egui::{Key, Modifiers};

use crate::state::system::{SystemCommand, SystemDocument};
use crate::state::{Command, FileCommand, Purpose, State};
use crate::ui::action::Action;
use crate::ui::action::Menu::{Edit, Go, View};
use crate::ui::shared_actions::SEARCH;
use crate::ui::window::Gestures;

pub const ACTIONS: &[Action] = &[
    Action::new(
        Edit,
        "Mark what is in view as the range",
        |state, intents| {
            intents.send(SystemCommand::SetRange(
                document(state).map(|document| document.axis.target.span()),
            ));
        },
    )
    .keys(&[Key::R]),
    Action::new(Edit, "Clear the time range", |_, intents| {
        intents.send(SystemCommand::SetRange(None))
    }),
    Action::new(Edit, "Save Trace Selection…", |_, intents| {
        intents.send(FileCommand::AskForPath(Purpose::Selection))
    }),
    Action::new(View, "Zoom to the selection", |_, intents| {
        intents.send(SystemCommand::ZoomToSelection)
    })
    .keys(&[Key::Z]),
    Action::new(View, "Clear the selection", |_, intents| {
        intents.send(SystemCommand::Clear)
    })
    .keys(&[Key::Escape]),
    TOGGLE_FLOWS,
    Action::new(View, "Put the tracks back", |_, intents| {
        intents.send(SystemCommand::ResetTracks)
    }),
    SEARCH,
    Action::new(Go, "Go to the previous match", |_, intents| {
        intents.send(SystemCommand::NextMatch { is_forward: false })
    })
    .keys(&[Key::F3])
    .holding(Modifiers::SHIFT),
    Action::new(Go, "Go to the next match", |_, intents| {
        intents.send(SystemCommand::NextMatch { is_forward: true })
    })
    .keys(&[Key::F3]),
    Action::new(Go, "Back along the flow", |_, intents| {
        intents.send(SystemCommand::FollowFlow { is_forward: false })
    })
    .keys(&[Key::OpenBracket]),
    Action::new(Go, "On along the flow", |_, intents| {
        intents.send(SystemCommand::FollowFlow { is_forward: true })
    })
    .keys(&[Key::CloseBracket]),
    OPEN_WAVES,
    OPEN_METRICS,
];

pub const TOGGLE_FLOWS: Action = Action::new(View, "Show or hide the flows", |state, intents| {
    if let Some(document) = document(state) {
        intents.change_system(document, |options| {
            options.hides_flows = !options.hides_flows
        });
    }
})
.keys(&[Key::L]);

pub const OPEN_WAVES: Action = Action::new(Go, "Open the kernel's waves", |state, intents| {
    if let Some(link) = selected_link(state) {
        intents.send(Command::FollowLink(link));
    }
})
.keys(&[Key::O])
.only_if(|state| document(state).is_some_and(|document| !document.links.is_empty()))
.enabled_if(|state| selected_link(state).is_some());

pub const OPEN_METRICS: Action = Action::new(
    Go,
    "Open the metrics of the kernels' counters",
    |state, intents| {
        if let Some(document) = document(state) {
            intents.send(Command::Open(document.request_for_metrics()));
        }
    },
)
.only_if(|state| document(state).is_some_and(|document| document.has_dispatch_counters));

pub const GESTURES: &[Gestures] = &[Gestures {
    title: "Mouse",
    effects: MOUSE_ON_TRACKS,
}];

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

fn document(state: &State) -> Option<&SystemDocument> {
    state.document_as()
}

fn selected_link(state: &State) -> Option<usize> {
    document(state)?.selected_link()
}
