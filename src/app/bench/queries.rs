//! How long the tables and the search of a system trace take, from the command until the answer is
//! in.

use std::time::Instant;

use serde::Serialize;

use super::Spread;
use crate::analysis::system::{Column, Sort, Subject};
use crate::app::Headless;
use crate::state::system::{SystemCommand, SystemOptions, SystemTab};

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

pub fn time(window: &mut Headless) -> QueryTimes {
    let first = window
        .session
        .state
        .system()
        .map(|document| document.options.clone())
        .unwrap_or_default();
    let mut median = |change: &dyn Fn(&mut SystemOptions, &str)| {
        let times = WORDS.map(|word| {
            let mut options = first.clone();
            change(&mut options, word);
            let start = Instant::now();
            window
                .session
                .apply(SystemCommand::SetOptions(Box::new(options)));
            window.session.finish_jobs();
            start.elapsed().as_secs_f64() * 1e3
        });
        Spread::of(times.into()).p50
    };
    let table = |sort, grouping| {
        move |options: &mut SystemOptions, word: &str| {
            options.tab = SystemTab::Table(Subject::Events);
            options.tables[0].filter = format!("duration > 200 and name like '%{word}%'");
            (options.tables[0].sort, options.tables[0].grouping) = (sort, grouping);
        }
    };
    QueryTimes {
        filter: median(&table(None, None)),
        sort: median(&table(
            Some(Sort {
                column: Column::Amount,
                is_reversed: false,
            }),
            None,
        )),
        group: median(&table(None, Some(Column::Name))),
        search: median(&|options, word| word.clone_into(&mut options.search)),
    }
}
