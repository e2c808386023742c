//! How long the tables, the search and hiding a track of a system trace take, from the command until
//! the answer is in.

use std::time::Instant;

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::Spread;
use crate::analysis::system::{Column, Sort};
use crate::app::Headless;
use crate::app::session::Session;
use crate::panels::system::event_table::EventTablePanel;
use crate::panels::system::query_view::Choices;
use crate::state::StackCommand;
use crate::state::system::{SystemCommand, SystemDocument, SystemOptions};
use crate::trace::TrackId;
use crate::ui::Panel;

const MOST_HIDDEN_TRACKS: usize = 9;
/// Each also names a search.
const WORDS: [&str; 5] = ["a", "e", "i", "n", "hip"];

/// Medians, over all events.
#[derive(Debug, Serialize)]
pub struct QueryTimes {
    pub filter: f64,
    pub sort: f64,
    pub group: f64,
    pub search: f64,
}

pub fn query_times(window: &mut Headless) -> QueryTimes {
    let session = &mut window.session;
    let by_amount = Sort {
        column: Column::Amount,
        is_reversed: false,
    };
    let filter = median_ms(session, |session, word| query(session, word, None, None));
    let sort = median_ms(session, |session, word| {
        query(session, word, Some(by_amount), None)
    });
    let group = median_ms(session, |session, word| {
        query(session, word, None, Some(Column::Name))
    });
    QueryTimes {
        filter,
        sort,
        group,
        search: median_ms(session, search),
    }
}

fn median_ms(session: &mut Session, change: impl Fn(&mut Session, &str)) -> f64 {
    let times = WORDS.map(|word| {
        let start = Instant::now();
        change(session, word);
        session.finish_jobs();
        start.elapsed().as_secs_f64() * 1e3
    });
    Spread::of(times.into()).p50
}

fn query(session: &mut Session, word: &str, sort: Option<Sort>, grouping: Option<Column>) {
    session.apply(StackCommand::Show(EventTablePanel::INFO.id));
    if let Some(panel) = session.shell.panel_mut::<EventTablePanel>(&session.state) {
        let filter = format!("duration > 200 and name like '%{word}%'");
        panel.view.choices = Choices {
            filter,
            grouping,
            sort,
        };
    }
}

fn search(session: &mut Session, word: &str) {
    let options = SystemOptions {
        search: word.to_owned(),
        ..SystemOptions::default()
    };
    session.apply(SystemCommand::SetOptions(Box::new(options)));
}

/// The milliseconds until the density strip is right again, after hiding and showing each of the
/// largest tracks.
pub fn hide_track_ms(window: &mut Headless) -> Vec<f64> {
    let Some(document) = window.session.state.document_as::<SystemDocument>() else {
        return Vec::new();
    };
    let system = &document.system;
    let counted = FxHashSet::from_iter(document.tracks.density_roots());
    let is_counted = |&id: &TrackId| {
        system
            .track(id)
            .node
            .is_some_and(|node| counted.contains(&node))
    };
    let mut tracks = Vec::from_iter(document.tracks.shown().filter(is_counted));
    tracks.sort_by_key(|&id| {
        std::cmp::Reverse(
            system
                .track(id)
                .node
                .map(|node| system.trace.node(node).events),
        )
    });
    let mut times = Vec::new();
    for (track, is_shown) in tracks
        .into_iter()
        .take(MOST_HIDDEN_TRACKS)
        .flat_map(|it| [(it, false), (it, true)])
    {
        let start = Instant::now();
        window
            .session
            .apply(SystemCommand::ShowTracks(vec![track], is_shown));
        window.session.finish_density();
        times.push(start.elapsed().as_secs_f64() * 1e3);
        window.session.finish_jobs();
    }
    times
}
