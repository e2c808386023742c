//! One open system trace, and the commands that change it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::answers;
use super::command::{SystemCommand, SystemOptions, SystemTab};
use super::tracks::{Arrangement, TrackList, TrackStyle};
use super::tree::{self, TreeRow};
use crate::analysis::system::joins::{Passes, ThreadLink, thread_links};
use crate::analysis::system::{Column, EventDetails};
use crate::state::inquiry::{Inquiry, Topic};
use crate::state::memo::Work;
use crate::state::timeline::{Axis, TimelineCommand};
use crate::text::names;
use crate::trace::system::{BranchId, Domain, RunChoice, SystemTrace};
use crate::trace::{Span, Ticks, Time, TrackId};

/// A larger group of counters starts folded.
const MOST_UNFOLDED_COUNTERS: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RangeFilter {
    #[default]
    None,
    Started(Time),
    Set(Span),
}

impl RangeFilter {
    pub fn span(self) -> Option<Span> {
        if let Self::Set(span) = self {
            Some(span)
        } else {
            None
        }
    }
}

pub struct SystemDocument {
    pub system: Arc<SystemTrace>,
    /// As it was loaded, and the offsets by which `system` differs from that.
    loaded: (Arc<SystemTrace>, BTreeMap<BranchId, Ticks>),
    /// The part of `system` that the tabs add up, which is that of `choice`.
    pub counted: Arc<SystemTrace>,
    pub choice: RunChoice,
    /// Empty where the trace is one run.
    pub choices: Vec<RunChoice>,
    pub caveats: Vec<String>,
    pub links: Vec<ThreadLink>,
    pub(super) passes: OnceLock<Passes>,
    pub inquiry: Inquiry,
    pub axis: Axis,
    pub tracks: TrackList,
    pub tree: Vec<TreeRow>,
    pub selected_tracks: BTreeSet<TrackId>,
    /// In the order in which they were selected.
    pub selected: Vec<EventDetails>,
    pub range: RangeFilter,
    pub options: SystemOptions,
    pub answers: answers::SystemAnswers,
    /// By name, once it has been shown: demangled, and short.
    spellings: Vec<OnceLock<Box<[String; 2]>>>,
    /// Asked for, and not started yet.
    pub(in crate::state) works: Vec<Work>,
}

impl SystemDocument {
    pub fn new(system: Arc<SystemTrace>) -> Self {
        let mut options = SystemOptions::default();
        if system.details.pc_samples > 0 {
            options.tab = SystemTab::PcSamples;
        }
        if !system.details.header.sides.is_empty() {
            options.tab = SystemTab::Inquiry(Topic::Comparison);
        }
        options.tables[0].hidden_columns.insert(Column::Process);
        // Counters would otherwise push the processes out of the tree's first screen.
        let mut counts = vec![[0; 2]; system.details.branches.len()];
        system.tracks().for_each(|(_, track)| {
            counts[track.branch.0][usize::from(track.kind().is_counter())] += 1
        });
        for (branch, [others, counters]) in counts.into_iter().enumerate() {
            options.folded.extend(
                (counters > MOST_UNFOLDED_COUNTERS).then_some((BranchId(branch), "Counters")),
            );
            options
                .folded
                .extend((counters > 0 && others == 0).then_some((BranchId(branch), "")));
        }
        let mut document = Self {
            axis: Axis::new(system.details.extent, system.details.bulk),
            tracks: TrackList::default(),
            tree: tree::tree_rows(&system, &options),
            selected_tracks: BTreeSet::new(),
            selected: Vec::new(),
            range: RangeFilter::None,
            options,
            answers: answers::SystemAnswers::default(),
            spellings: vec![OnceLock::new(); system.name_count()],
            works: Vec::new(),
            loaded: (Arc::clone(&system), BTreeMap::new()),
            counted: Arc::clone(&system),
            choice: RunChoice::All,
            choices: system.run_choices(),
            caveats: system.caveats(),
            links: thread_links(&system),
            passes: OnceLock::new(),
            inquiry: Inquiry::default(),
            system,
        };
        document.tracks.rearrange(&document.system, |all| {
            *all = Arrangement::first(&document.system)
        });
        document.choose(document.first_choice());
        document.ask();
        document
    }

    /// A kernel without its scope and arguments, and anything else as it is.
    pub fn short_name(&self, name: u32, class: u32) -> &str {
        if Domain::from_class(class) <= Domain::Collective {
            self.spelling(name, 1)
        } else {
            self.system.name(name)
        }
    }

    pub fn full_name(&self, name: u32) -> &str {
        self.spelling(name, 0)
    }

    fn spelling(&self, name: u32, which: usize) -> &str {
        let spell = || {
            Box::new([names::demangled, names::short].map(|spell| spell(self.system.name(name))))
        };
        self.spellings
            .get(name as usize)
            .map_or("", |spellings| &spellings.get_or_init(spell)[which])
    }

    pub(in crate::state) fn navigate(&mut self, command: TimelineCommand) {
        match command {
            TimelineCommand::Scroll(points) => self.tracks.scroll_by(points),
            TimelineCommand::Resize { height } => self.tracks.resize(height),
            _ => {
                match command {
                    TimelineCommand::ZoomTo(span) | TimelineCommand::JumpTo(span) => {
                        self.choose_run_at(span)
                    }
                    TimelineCommand::CentreOn(time) => self.choose_run_at(Span::instant(time)),
                    _ => {}
                }
                self.axis.apply(command);
            }
        }
    }

    pub fn apply(&mut self, command: SystemCommand) {
        let system = &*self.system;
        match command {
            SystemCommand::SetStyle(id, style) => self
                .tracks
                .rearrange(system, |all| all.styles[id.0] = style),
            SystemCommand::SpreadStyle(id) => self.tracks.rearrange(system, |all| {
                let model = all.styles[id.0];
                let is_counter = system.track(id).kind().is_counter();
                for (style, _) in all
                    .styles
                    .iter_mut()
                    .zip(&system.details.tracks)
                    .filter(|(_, track)| track.kind().is_counter() == is_counter)
                {
                    *style = TrackStyle {
                        coloring: model.coloring,
                        is_compact: model.is_compact,
                        is_line: model.is_line,
                        marks: model.marks,
                        height: None,
                        ..*style
                    };
                }
            }),
            SystemCommand::ShowTracks(ids, shows) => {
                self.tracks.rearrange(system, |all| {
                    ids.iter()
                        .for_each(|id| all.styles[id.0].is_hidden = !shows)
                });
            }
            SystemCommand::MoveTrack(id, before) if before == Some(id) => {}
            SystemCommand::MoveTrack(id, before) => {
                self.tracks.rearrange(system, |Arrangement { order, .. }| {
                    order.retain(|&other| other != id);
                    order.insert(
                        order
                            .iter()
                            .position(|&other| Some(other) == before)
                            .unwrap_or(order.len()),
                        id,
                    );
                })
            }
            SystemCommand::ResetTracks => self.tracks.rearrange(system, |all| {
                *all = Arrangement {
                    offsets: std::mem::take(&mut all.offsets),
                    ..Arrangement::first(system)
                }
            }),
            SystemCommand::ChooseRun(choice) => self.choose(choice),
            SystemCommand::AlignHost(host, offset) => self.tracks.rearrange(system, |all| {
                all.offsets.remove(&host);
                all.offsets.extend(offset.map(|offset| (host, offset)));
            }),
            SystemCommand::ScrollToTrack(id) => {
                self.reveal_track(id);
                self.tracks
                    .scroll_by(self.tracks.place_of(id).map_or(0.0, |track| track.top));
            }
            SystemCommand::ToggleTracks(ids)
                if ids.iter().all(|id| self.selected_tracks.contains(id)) =>
            {
                ids.iter()
                    .for_each(|id| _ = self.selected_tracks.remove(id));
            }
            SystemCommand::ToggleTracks(ids) => self.selected_tracks.extend(ids),
            SystemCommand::ToggleEvent {
                event,
                keeps_others,
            } => self.toggle_event(event, keeps_others),
            SystemCommand::DeselectEvents => self.selected.clear(),
            SystemCommand::GoToEvent(id) => self.go_to(self.system.locate(id)),
            SystemCommand::GoToSample(track, time) => {
                self.reveal_track(track);
                self.axis.apply(TimelineCommand::CentreOn(time));
                self.axis.apply(TimelineCommand::Measure(time, time));
            }
            SystemCommand::FollowFlow { is_forward } => self.follow_flow(is_forward),
            SystemCommand::ZoomToSelection => self.zoom_to_selection(),
            SystemCommand::Clear if self.selected.is_empty() && self.axis.measure.is_none() => {
                self.selected_tracks = Default::default();
                self.range = Default::default();
            }
            SystemCommand::Clear => {
                self.selected.clear();
                self.axis.measure = None;
            }
            SystemCommand::MarkRange(time) => {
                self.range = match self.range {
                    RangeFilter::None => RangeFilter::Started(time),
                    RangeFilter::Started(from) if from != time => {
                        RangeFilter::Set(Span::between(from, time))
                    }
                    _ => RangeFilter::None,
                };
            }
            SystemCommand::SetRange(span) => {
                self.range = span
                    .filter(|span| !span.is_empty())
                    .map_or(RangeFilter::None, RangeFilter::Set)
            }
            SystemCommand::SetOptions(options) => self.set_options(*options),
            SystemCommand::NextMatch { is_forward } => self.go_to_match(is_forward),
        }
        self.realign();
        self.ask();
    }

    /// Follows the offsets of the arrangement. Every answer has times, and so goes with the old
    /// ones.
    pub(in crate::state) fn realign(&mut self) {
        let (loaded, applied) = &mut self.loaded;
        let wanted = &self.tracks.arrangement().offsets;
        if applied != wanted {
            applied.clone_from(wanted);
            self.system = Arc::new(loaded.aligned_by_hand(wanted));
            self.caveats = self.system.caveats();
            self.selected.clear();
            self.recount();
            self.ask();
        }
    }

    /// The position among the links of the selected kernel's thread trace, or else of the only one.
    pub fn selected_link(&self) -> Option<usize> {
        let ids = self
            .details()
            .map(|details| [Some(details.event.id), details.twin.map(|twin| twin.id)]);
        let selected = self.links.iter().position(|link| {
            link.event.is_some() && ids.is_some_and(|ids| ids.contains(&link.event))
        });
        selected.or((self.links.len() == 1 && ids.is_none()).then_some(0))
    }

    fn set_options(&mut self, options: SystemOptions) {
        let before = std::mem::replace(&mut self.options, options);
        for (table, old) in self.options.tables.iter_mut().zip(&before.tables) {
            if (&table.filter, table.grouping, table.sort) != (&old.filter, old.grouping, old.sort)
            {
                table.top = 0.0;
            }
        }
        if (&before.tree_filter, &before.folded)
            != (&self.options.tree_filter, &self.options.folded)
        {
            self.tree = tree::tree_rows(self.on_timeline(), &self.options);
        }
    }
}
