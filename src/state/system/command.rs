//! Every way to change a system trace's view, and the choices that it offers.

use std::collections::BTreeSet;

use super::tracks::TrackStyle;
use crate::analysis::system::steps::StepKey;
use crate::trace::system::{BranchId, RunChoice};
use crate::trace::{EventId, Span, Ticks, Time, TrackId};

#[derive(Clone, Debug, PartialEq)]
pub enum SystemCommand {
    SetStyle(TrackId, TrackStyle),
    /// Gives the way a track is drawn to all others of events, or of counters.
    SpreadStyle(TrackId),
    ShowTracks(Vec<TrackId>, bool),
    /// Before another track, or else to the end.
    MoveTrack(TrackId, Option<TrackId>),
    ResetTracks,
    ChooseRun(RunChoice),
    /// Gives a host an offset by hand, or takes that back.
    AlignHost(BranchId, Option<Ticks>),
    /// Also shows it if it is hidden.
    ScrollToTrack(TrackId),
    /// Selects them, or deselects them if all are selected.
    ToggleTracks(Vec<TrackId>),
    /// Selects it, or deselects it if it is selected.
    ToggleEvent {
        event: EventId,
        keeps_others: bool,
    },
    DeselectEvents,
    /// Selects it and brings it into view.
    GoToEvent(EventId),

    FollowFlow {
        is_forward: bool,
    },
    ZoomToSelection,
    /// The measure and the events first, and the tracks and the range once those are gone.
    Clear,
    /// Starts the range filter, ends it, or clears it, in turn.
    MarkRange(Time),
    SetRange(Option<Span>),
    SetOptions(Box<SystemOptions>),
    NextMatch {
        is_forward: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SystemOptions {
    pub hides_flows: bool,
    /// Each linked event leads to the next. Otherwise all fan out from the call.
    pub chains_flows: bool,
    /// Tables also list the events that only overlap the range.
    pub includes_overlap: bool,
    pub search: String,
    /// A part of the name of the ranges that are steps. Where it is empty, they are looked for.
    pub step_name: String,
    /// The step whose critical path the timeline shows.
    pub critical_path: Option<StepKey>,
    pub tree_filter: String,
    /// With the title of a group of the branch's tracks, or an empty one for all of it.
    pub folded: BTreeSet<(BranchId, &'static str)>,
}
