//! The language of filters, and the engine of tables against a plain scan.

use std::collections::BTreeMap;

use wavelens::analysis::system::{
    Column, EventRow, Extract, Filter, Grouping, Matches, Query, Sort, Subject,
};
use wavelens::synth::system::irregular;
use wavelens::synth::system::training::{Item, Kind, Training};
use wavelens::trace::system::SystemTrace;
use wavelens::trace::{EventId, Progress, Span, Ticks, Time};

use crate::support::assert_contains;
use crate::support::database::ORIGIN;
use crate::support::fixture::Fixture;

fn count(
    system: &SystemTrace,
    subject: Subject,
    filter: &str,
    grouping: Option<Column>,
) -> Result<u64, String> {
    let query = Query {
        filter: Filter::parse(filter, subject)?,
        grouping: grouping.map(Grouping::By),
        ..Query::new(Extract::all(subject))
    };
    Ok(query.run(system, &Progress::default())?.count)
}

#[test]
fn filters_choose_the_rows_that_they_say() {
    let fixture = Fixture::new();
    let system = fixture.open_database(&fixture.rocpd(""));
    for (filter, expected) in [
        ("", 13),
        ("duration > 200us", 2),
        ("DURATION_NS >= 200000", 4),
        ("duration=0.2 ms", 2),
        ("duration < 2e4", 1),
        ("duration > 199999.5", 4),
        ("min_duration > 2000 AND max_duration <= 20us", 3),
        ("avg_duration = 30us or total_duration = 40us", 2),
        ("name like '%GEMM%'", 2),
        ("name like 'rel_'", 1),
        ("name like '%%<float>(float*)'", 2),
        ("name like 'gemm'", 0),
        ("name not like 'hip%'", 9),
        ("domain = KERNEL", 3),
        (
            "domain != 'hip' and not (domain = kernel or domain = \"marker\")",
            4,
        ),
        ("domain = hip or domain = kernel and duration > 150us", 5),
        ("name = 'it''s'", 0),
        ("track like '%queue 1'", 3),
        (&format!("start = {ORIGIN}"), 1),
        (&format!("start = {}", ORIGIN - 1), 0),
        (&format!("end > {}", ORIGIN + 999_999), 1),
    ] {
        assert_eq!(
            count(&system, Subject::Events, filter, None),
            Ok(expected),
            "{filter}"
        );
    }
    assert_eq!(
        count(
            &system,
            Subject::Samples,
            "value > 150.5 and unit = W",
            None
        ),
        Ok(2)
    );
}

#[test]
fn figures_choose_groups_and_other_columns_choose_their_rows() {
    let fixture = Fixture::new();
    let system = fixture.open_database(&fixture.rocpd(""));
    let groups = |filter| count(&system, Subject::Events, filter, Some(Column::Name));
    assert_eq!(groups("domain = kernel and min_duration > 150us"), Ok(0));
    assert_eq!(groups("domain = kernel and duration > 150us"), Ok(1));
    assert_eq!(groups("calls > 1 or name = relu"), Ok(2));
    assert_eq!(
        groups("calls > 1 or domain = hip"),
        Err("These groups have no column domain.".to_owned())
    );
}

#[test]
fn a_fault_in_a_filter_names_its_place() {
    for (filter, message) in [
        ("speed > 3", "no column speed. There are name, domain"),
        ("duration >", "Expected a number, at the end"),
        ("duration > 2 weeks", "Expected `and` or `or`, at `weeks`"),
        ("name like 'a", "never closed"),
        ("(calls = 1", "closing bracket"),
        ("duration like 5", "Expected =, !=, <"),
        ("duration > nan", "Expected a number"),
        (&"(".repeat(10_000), "nested too deeply"),
    ] {
        assert_contains(
            &Filter::parse(filter, Subject::Events).unwrap_err(),
            message,
        );
    }
}

/// With the start and end of each event, and its name if it is a call.
fn training(fixture: &Fixture) -> (SystemTrace, Vec<(Span, &'static str)>) {
    let training = Training::new(40_000, 3);
    let mut events = Vec::new();
    for rank in 0..training.ranks {
        let add = |Item { span, kind, .. }| {
            match kind {
                Kind::Sample { .. } => {}
                Kind::Call { name, .. } => events.push((span, name)),
                _ => events.push((span, "")),
            }
            Ok::<(), ()>(())
        };
        training.run_rank(rank, add).unwrap();
    }
    (
        training
            .build(&fixture.cache(), &Progress::default())
            .unwrap(),
        events,
    )
}

#[test]
fn tables_agree_with_a_plain_scan() {
    let (system, events) = training(&Fixture::new());
    let whole = system.details.span;
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..20 {
        let mut edge = || {
            if round % 4 < 2 {
                events[rng.usize(..events.len())].0.end
            } else {
                Time(rng.i64(whole.start.0..whole.end.0))
            }
        };
        let extract = Extract {
            span: Span::between(edge(), edge()),
            is_contained: round % 2 == 0,
            ..Extract::all(Subject::Events)
        };
        let is_inside = |span: Span| {
            if extract.is_contained {
                extract.span.contains(span)
            } else {
                extract.span.overlaps(span)
            }
        };
        let inside = Vec::from_iter(events.iter().filter(|(span, _)| is_inside(*span)));
        let mut lengths = Vec::from_iter(inside.iter().map(|(span, _)| span.length().0));
        lengths.sort_by_key(|&length| -length);
        let sort = Some(Sort {
            column: Column::Amount,
            is_reversed: false,
        });
        let table = Query {
            sort,
            limit: 37,
            ..Query::new(extract.clone())
        }
        .run(&system, &Progress::default())
        .unwrap();
        assert_eq!(
            (
                table.count as usize,
                Vec::from_iter(table.rows.iter().map(|row| row.amount))
            ),
            (lengths.len(), lengths[..37.min(lengths.len())].into())
        );

        let mut by_name = BTreeMap::<&str, Vec<f64>>::new();
        inside
            .iter()
            .filter(|(_, name)| !name.is_empty())
            .for_each(|(span, name)| {
                by_name
                    .entry(name)
                    .or_default()
                    .push(span.length().as_f64())
            });
        let groups = Query {
            grouping: Some(Grouping::NameInDomain),
            ..Query::new(extract)
        }
        .run(&system, &Progress::default())
        .unwrap()
        .groups;
        for (name, lengths) in by_name {
            let group = groups
                .iter()
                .find(|group| system.name(group.first.name) == name)
                .unwrap();
            let total = lengths.iter().sum::<f64>();
            let squares: f64 = lengths
                .iter()
                .map(|length| (length - total / lengths.len() as f64).powi(2))
                .sum();
            assert_eq!(
                (group.count as usize, group.total as f64),
                (lengths.len(), total)
            );
            assert!(
                (group.deviation().unwrap()
                    - (squares / (lengths.len() as f64 - 1.0).max(1.0)).sqrt())
                .abs()
                    < 1e-3
            );
        }
    }
}

#[test]
fn groups_of_a_million_names_agree_with_their_rows() {
    let progress = &Progress::default();
    let store = irregular::write_store(1_100_000, &Fixture::new().cache(), progress).unwrap();
    let system = SystemTrace::open(&store).unwrap();
    let all = Query::new(Extract::all(Subject::Events));
    let mut expected = BTreeMap::<u32, (u64, i128)>::new();
    for row in all.clone().run(&system, progress).unwrap().rows {
        let (count, total) = expected.entry(row.name).or_default();
        *count += 1;
        *total += i128::from(row.amount);
    }
    assert_eq!(expected.len(), 1_000_000);
    let groups = Query {
        grouping: Some(Grouping::By(Column::Name)),
        ..all
    }
    .run(&system, progress)
    .unwrap()
    .groups;
    assert_eq!(groups.len(), expected.len());
    assert!(
        groups
            .iter()
            .all(|group| expected[&group.first.name] == (group.count, group.total))
    );
}

#[test]
fn a_search_steps_through_every_match_and_marks_each_at_any_zoom() {
    let (system, events) = training(&Fixture::new());
    let matches = Matches::find(&system, "SWIGLU_b", &Progress::default());
    assert_eq!(
        matches.count as usize,
        events
            .iter()
            .filter(|(_, name)| *name == "swiglu_backward")
            .count()
    );
    let key = |row: &EventRow| (row.start, row.id);
    let step = |from: (Time, EventId), is_forward| {
        matches
            .step(&system, from, is_forward)
            .map(|found| (found.span.start, found.id))
    };
    for (row, next) in matches
        .first
        .iter()
        .zip(matches.first.iter().cycle().skip(1))
    {
        assert_eq!(
            [step(key(row), true), step(key(next), false)],
            [Some(key(next)), Some(key(row))]
        );
    }
    let lane = system.locate(matches.first[0].id).unwrap().node;
    let own = Vec::from_iter(
        matches
            .first
            .iter()
            .filter_map(|row| system.locate(row.id))
            .filter(|it| it.node == lane)
            .map(|it| it.span),
    );
    for grain in [0, 1_000_000, 50_000_000].map(Ticks) {
        let mut marks = Vec::new();
        matches.for_each_in(&system, lane, Span::ALL, grain, |span| marks.push(span));
        assert!(
            own.iter()
                .all(|span| marks.iter().any(|mark| mark.contains(*span)))
        );
        assert!(
            marks
                .iter()
                .all(|mark| mark.length() <= grain || own.contains(mark))
        );
    }
}
