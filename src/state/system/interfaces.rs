//! A system trace as a [`Document`] and as a [`Timeline`].

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use super::OPERATORS;
use super::command::SystemCommand;
use super::document::{COMPARISON, PC_SAMPLES, SystemDocument};
use super::project_json::{self, Numbering};
use super::tracks::{Arrangement, PlacedTrack};
use crate::analysis::sql::SqlTables;
use crate::analysis::system::joins::longest_dispatches;
use crate::state::axis::Axis;
use crate::state::document::{Document, Link};
use crate::state::memo::Work;
use crate::state::panel::{AxisId, PanelId, RowsId, TimeView};
use crate::state::project_tracks::{NumberedTrack, ProjectTracks, SavedTracks};
use crate::state::purpose::{Purpose, Writer};
use crate::state::stack::Stack;
use crate::state::timeline::{DensitySubject, KeyedRow, RangeFilter};
use crate::state::timeline_command::TimelineCommand;
use crate::state::{KernelLinks, Scroll, Timeline};
use crate::table::Spot;
use crate::text::names::canonical;
use crate::trace::system::Domain;
use crate::trace::{Span, Time, TimedTrace, TrackId, Warning};

impl Document for SystemDocument {
    fn stack(&self) -> &Stack {
        &self.stack
    }

    fn stack_mut(&mut self) -> &mut Stack {
        &mut self.stack
    }

    fn go_to(&mut self, spot: Spot) {
        self.go_to_spot(spot);
    }

    /// Finding steps and operators takes about 0.3 s for a million events.
    fn has_quick_figures(&self) -> bool {
        self.system.event_count() <= 1 << 18
    }

    fn timeline(&self) -> Option<&dyn Timeline> {
        Some(self)
    }

    fn timeline_mut(&mut self) -> Option<&mut dyn Timeline> {
        Some(self)
    }

    fn project_tracks(&self) -> Option<&dyn ProjectTracks> {
        Some(self)
    }

    fn project_tracks_mut(&mut self) -> Option<&mut dyn ProjectTracks> {
        Some(self)
    }

    fn kernel_links(&self) -> Option<&dyn KernelLinks> {
        Some(self)
    }

    fn sql_tables(&self) -> Option<Arc<dyn SqlTables>> {
        Some(self.counted.clone())
    }

    fn opening_panel(&self) -> Option<PanelId> {
        if self.is_comparison() {
            Some(COMPARISON)
        } else if self.system.details.pc_samples > 0 {
            Some(PC_SAMPLES)
        } else {
            self.has_operators.then_some(OPERATORS)
        }
    }

    fn edition(&self) -> u64 {
        self.edition
    }

    fn counted_run(&self) -> Option<String> {
        (!self.choices.is_empty()).then(|| self.system.name_of_choice(self.choice))
    }

    fn warnings(&self) -> &[Warning] {
        self.system.trace.warnings()
    }

    fn left_out(&self) -> &[String] {
        &self.left_out
    }

    fn is_damaged(&self) -> bool {
        self.system.trace.is_damaged()
    }

    fn read_share(&self) -> Option<f64> {
        self.system.read_share
    }

    fn is_synthetic(&self) -> bool {
        self.system.details.header.synthetic
    }

    fn can_write(&self, purpose: Purpose) -> bool {
        matches!(
            purpose,
            Purpose::Selection | Purpose::Export(_) | Purpose::Report
        )
    }

    fn writer(&self, purpose: Purpose, title: &str) -> Result<Writer, &'static str> {
        match purpose {
            Purpose::Selection => self.selection_writer(),
            Purpose::Export(target) => Ok(self.export_writer(target)),
            _ => Ok(self.report_writer(title)),
        }
    }

    fn selection_ending(&self) -> &'static str {
        crate::write::system::trimmed_ending(&self.system)
    }

    fn link(&self, position: usize) -> Option<Link> {
        let link = self.links.get(position)?;
        Some(Link {
            path: link.path.clone(),
            origin: link.event.map(Spot::Event),
        })
    }

    fn next_work(&mut self) -> Option<Work> {
        self.works.pop()
    }

    fn prepare_kernel_links(&mut self) -> Option<Work> {
        let system = Arc::clone(&self.system);
        self.longest_dispatches.ask((), move |(), progress| {
            longest_dispatches(&system, progress)
        })
    }

    fn collect_answers(&mut self) {
        self.matches.collect();
        self.kernel_names.collect();
        self.longest_dispatches.collect();
    }
}

impl Timeline for SystemDocument {
    fn trace(&self) -> TimedTrace {
        TimedTrace::System(Arc::clone(&self.system))
    }

    fn axes(&self) -> &[Axis] {
        std::slice::from_ref(&self.axis)
    }

    fn axes_mut(&mut self) -> &mut [Axis] {
        std::slice::from_mut(&mut self.axis)
    }

    fn navigate(&mut self, _: TimeView, command: TimelineCommand) {
        match command {
            TimelineCommand::Scroll(points) => self.tracks.scroll_by(points),
            TimelineCommand::Resize { height } => self.tracks.resize(height),
            TimelineCommand::SetRange(span) => self.apply(SystemCommand::SetRange(Some(span))),
            TimelineCommand::ZoomTo(span) | TimelineCommand::JumpTo(span) => {
                self.choose_run_at(span)
            }
            TimelineCommand::CentreOn(time) => self.choose_run_at(Span::instant(time)),
            _ => {}
        }
        self.axis.apply(command);
    }

    fn density_subject(&self, _: AxisId) -> DensitySubject<'_> {
        DensitySubject {
            roots: self.tracks.density_roots(),
            caption: "Events of the shown tracks",
        }
    }

    fn scroll_of_rows(&self, _: RowsId) -> Scroll {
        Scroll {
            top: self.tracks.scroll(),
            in_view: self.tracks.view_height(),
            total: self.tracks.total_height(),
        }
    }

    fn rows_in_view(&self, _: RowsId) -> Vec<KeyedRow> {
        let keyed = |track: PlacedTrack| KeyedRow {
            key: self.system.track(track.id).key.clone(),
            top: track.top,
            bottom: track.bottom,
        };
        self.tracks.in_view().map(keyed).collect()
    }

    fn reveal_row(&mut self, _: RowsId, key: &str) {
        let found = self.system.tracks().find(|(_, track)| track.key == key);
        if let Some((id, _)) = found {
            self.reveal_track(id);
        }
    }

    /// Going to a time of another run shows that run.
    fn reach(&self, _: &Axis) -> Span {
        self.system.details.extent
    }

    fn selected_span(&self) -> Option<Span> {
        self.details().map(|details| details.event.span)
    }

    fn marked_range(&self) -> RangeFilter {
        self.range
    }

    /// The first event or sample, as in Optiq.
    fn project_origin(&self) -> Time {
        self.system.details.extent.start
    }
}

impl ProjectTracks for SystemDocument {
    fn arrangement(&self) -> SavedTracks {
        self.tracks.arrangement().clone()
    }

    fn is_arranged_as(&self, saved: &SavedTracks) -> bool {
        let own = &**self.tracks.arrangement();
        saved
            .downcast_ref::<Arrangement>()
            .is_some_and(|saved| std::ptr::eq(saved, own) || saved == own)
    }

    fn arrange(&mut self, saved: &SavedTracks) {
        if let Some(saved) = saved.downcast_ref::<Arrangement>()
            && saved.order.len() == self.system.details.tracks.len()
        {
            self.tracks
                .rearrange(&self.system, |own| own.clone_from(saved));
            self.realign();
        }
    }

    fn read_project(&mut self, json: &Value) -> usize {
        let arrangement: SavedTracks = Arc::new(project_json::read(json, &self.system));
        self.arrange(&arrangement);
        project_json::count_texts(json)
    }

    fn write_project(&self, read: &Value) -> Value {
        project_json::write(read, &self.system, self.tracks.arrangement())
    }

    /// Optiq starts the times of each file at 0.
    fn numbered(&self, json: &Value) -> Vec<Option<NumberedTrack>> {
        let mut starts = BTreeMap::new();
        for (_, track) in self.system.tracks() {
            if let Some(extent) = track.extent {
                let start = extent.start + track.offset;
                let earliest = starts.entry(track.place.source).or_insert(start);
                *earliest = start.min(*earliest);
            }
        }
        let numbered = |id: TrackId| {
            let track = self.system.track(id);
            let origin = starts.get(&track.place.source).copied();
            NumberedTrack {
                key: track.key.clone(),
                origin: origin.unwrap_or(self.project_origin()),
            }
        };
        let Numbering(ids) = Numbering::of_file(json, &self.system);
        ids.into_iter().map(|id| id.map(numbered)).collect()
    }
}

impl KernelLinks for SystemDocument {
    fn destination(&self) -> &'static str {
        "timeline"
    }

    fn kernel_in_focus(&self) -> Option<String> {
        let event = self.details()?.event.event;
        (Domain::from_class(event.class) <= Domain::Collective)
            .then(|| canonical(self.system.name(event.name)))
    }

    fn has_kernel(&self, name: &str) -> bool {
        self.spot_of_kernel(name).is_some()
    }

    fn spot_of_kernel(&self, name: &str) -> Option<Spot> {
        self.longest_dispatches
            .latest()?
            .get(name)
            .copied()
            .map(Spot::Event)
    }
}
