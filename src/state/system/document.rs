//! One open system trace, and the commands that change it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::command::{SystemCommand, SystemOptions};
use super::kept_study::KeptStudy;
use super::tracks::{Arrangement, TrackList, TrackStyle};
use super::tree::{self, TreeRow};
use crate::analysis::system::breakdown::Scope;
use crate::analysis::system::joins::{Passes, ThreadLink, thread_links};
use crate::analysis::system::{EventDetails, Extract, Matches, Subject};
use crate::state::axis::Axis;
use crate::state::memo::{Memo, Work};
use crate::state::panel::PanelId;
use crate::state::stack::Stack;
use crate::state::timeline::RangeFilter;
use crate::state::{Derived, Request};
use crate::text::{distinct, names};
use crate::trace::cache::Cache;
use crate::trace::profile::Profile;
use crate::trace::system::{BranchId, Domain, RunChoice, SystemTrace, TrackKind};
use crate::trace::{AnyTrace, BuildError, EventId, Progress, Span, Ticks, TrackId};

pub const COMPARISON: PanelId = PanelId("comparison");
pub const OPERATORS: PanelId = PanelId("operators");
pub const PC_SAMPLES: PanelId = PanelId("samples");

/// A larger group of counters starts folded.
const MOST_UNFOLDED_COUNTERS: usize = 6;

pub struct SystemDocument {
    pub system: Arc<SystemTrace>,
    loaded: Arc<SystemTrace>,
    /// The offsets by which `system` differs from `loaded`.
    applied_offsets: BTreeMap<BranchId, Ticks>,
    /// Counts the changes of `counted`.
    pub(super) edition: u64,
    /// The part of `system` that the tabs add up, which is that of `choice`.
    pub counted: Arc<SystemTrace>,
    pub choice: RunChoice,
    /// Of PyTorch or JAX, and with GPU work.
    pub has_operators: bool,
    pub has_dispatch_counters: bool,
    /// Empty where the trace is one run.
    pub choices: Vec<RunChoice>,
    pub caveats: Vec<String>,
    pub links: Vec<ThreadLink>,
    pub(super) passes: OnceLock<Passes>,
    pub(super) left_out: Vec<String>,
    pub stack: Stack,
    pub axis: Axis,
    pub tracks: TrackList,
    pub tree: Vec<TreeRow>,
    pub selected_tracks: BTreeSet<TrackId>,
    /// In the order in which they were selected.
    pub selected: Vec<EventDetails>,
    pub range: RangeFilter,
    pub options: SystemOptions,
    /// Of `counted`.
    pub study: Arc<KeptStudy>,
    pub(super) matches: Memo<String, Matches>,
    /// The short names of the kernels that their own names do not tell apart.
    pub(super) kernel_names: Memo<(), FxHashMap<u32, String>>,
    /// By the canonical name of each kernel, once another kind of document is open.
    pub(super) longest_dispatches: Memo<(), FxHashMap<String, EventId>>,
    /// By name, once it has been shown.
    spellings: Vec<OnceLock<Box<Spelling>>>,
    /// By track.
    track_labels: Vec<String>,
    /// Asked for, and not started yet.
    pub(in crate::state) works: Vec<Work>,
}

#[derive(Clone)]
struct Spelling {
    demangled: String,
    short: String,
}

/// Counters would otherwise push the processes out of the tree's first screen.
fn folded_at_first(system: &SystemTrace) -> BTreeSet<(BranchId, &'static str)> {
    let mut counters = vec![0; system.details.branches.len()];
    let mut has_events = vec![false; counters.len()];
    for (_, track) in system.tracks() {
        if track.kind().is_counter() {
            counters[track.branch.0] += 1;
        } else {
            has_events[track.branch.0] = true;
        }
    }
    let mut folded = BTreeSet::new();
    for (branch, count) in counters.into_iter().enumerate() {
        if count > MOST_UNFOLDED_COUNTERS {
            folded.insert((BranchId(branch), "Counters"));
        }
        if count > 0 && !has_events[branch] {
            folded.insert((BranchId(branch), ""));
        }
    }
    folded
}

impl SystemDocument {
    pub fn new(system: Arc<SystemTrace>) -> Self {
        let options = SystemOptions {
            folded: folded_at_first(&system),
            ..SystemOptions::default()
        };
        let left_out = system.details.header.left_out.iter();
        let labels = Vec::from_iter(
            system
                .details
                .tracks
                .iter()
                .map(|track| track.label.as_str()),
        );
        let has_dispatch_counters = system
            .tracks()
            .any(|(_, track)| track.kind() == TrackKind::DispatchCounter);
        let mut document = Self {
            axis: Axis::new(system.details.extent, system.details.bulk),
            tracks: TrackList::default(),
            tree: tree::tree_rows(&system, &options),
            selected_tracks: BTreeSet::new(),
            selected: Vec::new(),
            range: RangeFilter::None,
            options,
            study: Arc::default(),
            matches: Memo::default(),
            kernel_names: Memo::default(),
            longest_dispatches: Memo::default(),
            track_labels: distinct::labels(&labels, 0),
            spellings: vec![OnceLock::new(); system.name_count()],
            works: Vec::new(),
            loaded: Arc::clone(&system),
            applied_offsets: BTreeMap::new(),
            edition: 0,
            counted: Arc::clone(&system),
            choice: RunChoice::All,
            has_operators: system.has_kernels() && system.has_operators(),
            has_dispatch_counters,
            choices: system.run_choices(),
            caveats: system.caveats(),
            links: thread_links(&system),
            passes: OnceLock::new(),
            left_out: left_out
                .map(|file| format!("{} {}.", file.path, file.reason))
                .collect(),
            stack: Stack::default(),
            system,
        };
        document.tracks.rearrange(&document.system, |all| {
            *all = Arrangement::first(&document.system)
        });
        document.choose(document.first_choice());
        let system = Arc::clone(&document.system);
        let work = document
            .kernel_names
            .ask((), move |(), _| alike_kernel_names(&system));
        document.works.extend(work);
        document
    }

    /// A kernel by as little of its name as tells it from the others, and anything else as it is.
    pub fn short_name(&self, name: u32, class: u32) -> &str {
        if Domain::from_class(class) > Domain::Collective {
            return self.system.name(name);
        }
        match self
            .kernel_names
            .latest()
            .and_then(|names| names.get(&name))
        {
            Some(distinct) => distinct,
            None => self.spelling(name).map_or("", |spelling| &spelling.short),
        }
    }

    pub fn full_name(&self, name: u32) -> &str {
        self.spelling(name)
            .map_or("", |spelling| &spelling.demangled)
    }

    fn spelling(&self, name: u32) -> Option<&Spelling> {
        let spell = || {
            let recorded = self.system.name(name);
            Box::new(Spelling {
                demangled: names::demangled(recorded),
                short: names::short(recorded),
            })
        };
        Some(self.spellings.get(name as usize)?.get_or_init(spell))
    }

    /// Without the words that it has in common with others, for where room is short.
    pub fn short_label(&self, id: TrackId) -> &str {
        &self.track_labels[id.0]
    }

    /// Its counters as a profile, over all passes.
    pub fn request_for_metrics(&self) -> Request {
        let system = Arc::clone(&self.system);
        let build = move |_: &Cache, _: &Progress| {
            let profile = Profile::of_system(&system, "counters").ok_or(BuildError::NoCounters)?;
            Ok(AnyTrace::Profile(Arc::new(profile)))
        };
        Request::Derived(Derived {
            title: "Metrics",
            build: Arc::new(build),
        })
    }

    pub fn is_comparison(&self) -> bool {
        !self.system.details.header.sides.is_empty()
    }

    /// The range, or else all of time.
    pub fn counted_span(&self) -> Span {
        self.range.span().unwrap_or(Span::ALL)
    }

    /// What steps, operators and findings are about.
    pub fn scope(&self) -> Scope {
        Scope {
            range: self.counted_span(),
            step_name: self.options.step_name.clone(),
        }
    }

    /// What the range lets into a table, from all tracks.
    pub fn extract(&self, subject: Subject) -> Extract {
        Extract {
            span: self.counted_span(),
            is_contained: !self.options.includes_overlap,
            ..Extract::all(subject)
        }
    }

    /// `None` without a search.
    pub fn matches(&self) -> Option<&Matches> {
        self.matches.latest()
    }

    pub fn is_searching(&self) -> bool {
        self.matches.is_running()
    }

    pub(super) fn search(&mut self) {
        let text = self.options.search.trim();
        if text.is_empty() {
            return self.matches.forget();
        }
        let system = Arc::clone(self.on_timeline());
        let work = self.matches.ask(text.to_owned(), move |text, progress| {
            Matches::find(&system, text, progress)
        });
        self.works.extend(work);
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
                    for id in ids.iter() {
                        all.styles[id.0].is_hidden = !shows;
                    }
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
                for id in &ids {
                    self.selected_tracks.remove(id);
                }
            }
            SystemCommand::ToggleTracks(ids) => self.selected_tracks.extend(ids),
            SystemCommand::ToggleEvent {
                event,
                keeps_others,
            } => self.toggle_event(event, keeps_others),
            SystemCommand::DeselectEvents => self.selected.clear(),
            SystemCommand::GoToEvent(id) => self.go_to_event(self.system.locate(id)),
            SystemCommand::FollowFlow { is_forward } => self.follow_flow(is_forward),
            SystemCommand::ZoomToSelection => self.zoom_to_selection(),
            SystemCommand::Clear if self.selected.is_empty() && self.axis.measure.is_none() => {
                self.selected_tracks.clear();
                self.range = RangeFilter::None;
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
    }

    /// Moves the clocks to the offsets of the arrangement, if those have changed.
    pub(super) fn realign(&mut self) {
        let wanted = &self.tracks.arrangement().offsets;
        if self.applied_offsets != *wanted {
            self.applied_offsets.clone_from(wanted);
            self.system = Arc::new(self.loaded.aligned_by_hand(wanted));
            self.caveats = self.system.caveats();
            self.selected.clear();
            self.recount();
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
        let changes_tree = options.tree_filter != self.options.tree_filter
            || options.folded != self.options.folded;
        self.options = options;
        if changes_tree {
            self.tree = tree::tree_rows(self.on_timeline(), &self.options);
        }
        self.search();
    }
}

fn alike_kernel_names(system: &SystemTrace) -> FxHashMap<u32, String> {
    let ids =
        (0..system.name_count() as u32).filter(|&id| distinct::may_be_shortened(system.name(id)));
    let ids = Vec::from_iter(ids);
    let names = Vec::from_iter(ids.iter().map(|&id| system.name(id)));
    ids.into_iter()
        .zip(distinct::kernel_names(&names))
        .collect()
}
