//! Which rows of each table a trimmed database keeps.
//!
//! A rule is a table's stem and a condition on its row `t`. The input is the schema `whole`, and a
//! rule may ask what earlier ones put into `main`.

use crate::read::system::sqlite::{TableSet, quoted};
use crate::trace::Span;

type Rules<'a> = Vec<(&'a str, String)>;

const RPD_POINTERS: [(&str, &str); 6] = [
    ("api_id", "api"),
    ("api_ptr_id", "api"),
    ("op_id", "op"),
    ("op_ptr_id", "op"),
    ("from_op_id", "op"),
    ("to_op_id", "op"),
];

fn stems<'a>(set: TableSet<'a>) -> impl Iterator<Item = &'a str> {
    set.database
        .tables
        .keys()
        .filter_map(move |table| table.strip_prefix("rocpd_")?.strip_suffix(set.suffix))
}

fn has(set: TableSet<'_>, stem: &str, column: &str) -> bool {
    set.database.has_column(&set.table(stem), column)
}

fn time(set: TableSet<'_>, stem: &str, column: &str) -> Option<String> {
    let own = has(set, stem, column).then(|| format!("t.{}", quoted(column)));
    own.or_else(|| {
        set.moved(stem, column)
            .map(|query| query.replacen("FROM ", "FROM whole.", 1))
    })
}

/// Like a query of the store, it finds a row of no length at its start.
fn overlap(set: TableSet<'_>, stem: &str, span: Span) -> Option<String> {
    let start = time(set, stem, "start")?;
    let end = time(set, stem, "end")?;
    (!stem.starts_with("info_")).then(|| {
        format!(
            "{start} < {} AND max({end}, {start} + 1) > {}",
            span.end.0, span.start.0
        )
    })
}

/// Whether `own` is among the values that some columns of some tables have in a schema.
fn is_among(
    set: TableSet<'_>,
    own: &str,
    schema: &str,
    stems: &[&str],
    columns: &[&str],
) -> String {
    let pairs = stems.iter().flat_map(|stem| {
        columns
            .iter()
            .filter(|column| has(set, stem, column))
            .map(move |column| (stem, column))
    });
    let selects = pairs.map(|(stem, column)| {
        format!("SELECT {column} FROM {schema}.{}", quoted(&set.table(stem)))
    });
    format!(
        "(t.{own} IN ({})) IS TRUE",
        Vec::from_iter(selects).join(" UNION ALL ")
    )
}

fn timed<'a>(set: TableSet<'a>, span: Span) -> Rules<'a> {
    stems(set)
        .filter_map(|stem| Some((stem, overlap(set, stem, span)?)))
        .collect()
}

fn add_the_rest<'a>(set: TableSet<'a>, rules: &mut Rules<'a>, condition: impl Fn(&str) -> String) {
    let rest: Vec<&str> = stems(set)
        .filter(|stem| rules.iter().all(|(done, _)| done != stem))
        .collect();
    rules.extend(rest.into_iter().map(|stem| (stem, condition(stem))));
}

pub fn of_rpd(set: TableSet<'_>, span: Span) -> Rules<'_> {
    let mut rules = timed(set, span);
    add_the_rest(set, &mut rules, |stem| {
        let pointers = RPD_POINTERS
            .iter()
            .filter(|(column, _)| has(set, stem, column));
        let kept =
            pointers.map(|(column, target)| is_among(set, column, "main", &[target], &["id"]));
        Vec::from_iter(kept.chain(["TRUE".to_owned()])).join(" AND ")
    });
    rules
}

pub fn of_rocpd(set: TableSet<'_>, span: Span) -> Rules<'_> {
    let mut rules = timed(set, span);
    let mut owners: Vec<&str> = rules.iter().map(|(stem, _)| *stem).collect();
    let of_event =
        |schema, owners: &[&str]| is_among(set, "event_id", schema, owners, &["event_id"]);
    if let Some(time) = time(set, "sample", "timestamp") {
        let within = format!("{time} >= {} AND {time} < {}", span.start.0, span.end.0);
        // The sample of a region goes with it: without the region it would be read as an instant.
        let of_regions = || {
            format!(
                "{} OR ({within} AND NOT {})",
                of_event("main", &owners),
                of_event("whole", &["region"])
            )
        };
        rules.push((
            "sample",
            if has(set, "sample", "event_id") {
                of_regions()
            } else {
                within.clone()
            },
        ));
        owners.push("sample");
    }
    if has(set, "pmc_event", "sample_id") {
        let of_sample = is_among(set, "sample_id", "main", &["sample"], &["id"]);
        rules.push((
            "pmc_event",
            format!(
                "{of_sample} OR (t.sample_id IS NULL AND {})",
                of_event("main", &owners)
            ),
        ));
        owners.push("pmc_event");
    }
    add_the_rest(set, &mut rules, |stem| match stem {
        "event" => is_among(set, "id", "main", &owners, &["event_id"]),
        "timestamp" => is_among(
            set,
            "id",
            "main",
            &owners,
            &["start_id", "end_id", "timestamp_id"],
        ),
        _ if has(set, stem, "event_id") && !stem.starts_with("info_") => of_event("main", &owners),
        _ => "TRUE".to_owned(),
    });
    rules
}
