//! Asking for the tables and figures that are on screen.

use std::sync::Arc;

use super::answers::Ranking;
use super::command::SystemTab;
use super::document::SystemDocument;
use crate::analysis::system::samples::{SampleQuery, dispatch_of};
use crate::analysis::system::{
    Extract, Filter, Group, Grouping, Histogram, Matches, Query, Subject,
};
use crate::read;
use crate::state::inquiry::Topic;
use crate::state::memo::Memo;
use crate::trace::AnyTrace;
use crate::trace::system::Domain;
use crate::trace::thread::Subset;

/// How many rows of a table are fetched, as it is scrolled ever further.
pub const ROW_LIMITS: [usize; 3] = [1 << 13, 1 << 17, 1 << 21];

const ROWS_AHEAD: f64 = 1000.0;

impl SystemDocument {
    fn extract(&self, subject: Subject) -> Extract {
        let all = Extract::all(subject);
        Extract {
            span: self.range.span().unwrap_or(all.span),
            is_contained: !self.options.includes_overlap,
            ..all
        }
    }

    /// Fails if the filter cannot be read.
    pub fn query(&self, subject: Subject) -> Result<Query, String> {
        let table = &self.options.tables[subject as usize];
        let limit = ROW_LIMITS
            .into_iter()
            .find(|&limit| limit as f64 > table.top + ROWS_AHEAD);
        Ok(Query {
            extract: Extract {
                tracks: self.selected_tracks.clone(),
                ..self.extract(subject)
            },
            filter: Filter::parse(&table.filter, subject)?,
            grouping: table.grouping.map(Grouping::By),
            sort: table.sort,
            limit: limit.unwrap_or(ROW_LIMITS[2]),
            origin: Some(self.system.details.span.start),
        })
    }

    /// Of the selected dispatches in the range.
    pub fn sample_query(&self) -> SampleQuery {
        let dispatches = self
            .selected
            .iter()
            .filter_map(|details| dispatch_of(&self.system, &details.event))
            .collect();
        SampleQuery {
            span: self.extract(Subject::Events).span,
            dispatches,
            by: self.options.samples_by,
            focus: self.options.sample_focus.clone(),
        }
    }

    /// `None` without a search.
    pub fn matches(&self) -> Option<&Matches> {
        self.answers
            .matches
            .latest()
            .filter(|_| !self.options.search.trim().is_empty())
    }

    /// The chosen name of the Summary, or else its first.
    pub fn ranked_group(&self) -> Option<&Group> {
        let mut groups = self
            .answers
            .ranking
            .latest()?
            .as_ref()
            .ok()?
            .0
            .iter()
            .flatten();
        let named = |key| {
            groups
                .clone()
                .find(|group| (group.first.name, group.first.class) == key)
        };
        self.options.ranked.and_then(named).or(groups.next())
    }

    pub(in crate::state) fn collect_answers(&mut self) {
        let answers = &mut self.answers;
        answers.tables.iter_mut().for_each(Memo::collect);
        answers.ranking.collect();
        answers.histogram.collect();
        answers.matches.collect();
        answers.samples.collect();
        answers.environment.collect();
        self.inquiry.collect();
        self.ask();
    }

    pub(in crate::state) fn ask(&mut self) {
        let system = Arc::clone(self.on_timeline());
        let search = self.options.search.trim();
        if search.is_empty() {
            self.answers.matches = Memo::default();
        } else {
            self.works.extend(
                self.answers
                    .matches
                    .ask(search.to_owned(), move |text, progress| {
                        Matches::find(&system, text, progress)
                    }),
            );
        }
        let is_comparison = self.options.tab == SystemTab::Inquiry(Topic::Comparison);
        let system = Arc::clone(if is_comparison {
            &self.system
        } else {
            &self.counted
        });
        let work = match self.options.tab {
            SystemTab::Table(subject) => self.query(subject).ok().and_then(|query| {
                self.answers.tables[subject as usize].ask(query, move |query, progress| {
                    query.clone().run(&system, progress)
                })
            }),
            SystemTab::PcSamples => {
                let query = self.sample_query();
                self.answers
                    .samples
                    .ask(query, move |query, progress| query.run(&system, progress))
            }
            SystemTab::Inquiry(topic) => {
                let subset = Subset {
                    span: self.extract(Subject::Events).span,
                    ..Subset::ALL
                };
                self.inquiry.ask(topic, AnyTrace::System(system), subset)
            }
            SystemTab::Summary => return self.ask_for_summary(),
            SystemTab::TrackDetails => self.options.environment.and_then(|branch| {
                self.answers.environment.ask(
                    system.branch(branch).environment?,
                    move |&(source, process), _| {
                        let (file, suffix) = &system.details.header.sources[source];
                        read::system::environment(file, suffix, process)
                            .map_err(|error| error.to_string())
                    },
                )
            }),
            SystemTab::Annotations => None,
        };
        self.works.extend(work);
    }

    fn ask_for_summary(&mut self) {
        let system = Arc::clone(&self.counted);
        let extract = self.extract(Subject::Events);
        self.works.extend(
            self.answers
                .ranking
                .ask(extract.clone(), move |extract, progress| {
                    let table = Query {
                        grouping: Some(Grouping::NameInDomain),
                        ..Query::new(extract.clone())
                    }
                    .run(&system, progress)?;
                    let (work, calls) = table
                        .groups
                        .into_iter()
                        .partition(|group| Domain::from_class(group.first.class).is_device_work());
                    Ok(Ranking([work, calls]))
                }),
        );
        if let Some(&group) = self
            .ranked_group()
            .filter(|_| !self.answers.ranking.is_running())
        {
            let system = Arc::clone(&self.counted);
            self.works.extend(
                self.answers
                    .histogram
                    .ask((extract, group), move |(extract, group), progress| {
                        Histogram::of(&system, extract, *group, progress)
                    }),
            );
        }
    }
}
