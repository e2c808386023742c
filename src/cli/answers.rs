//! The commands that answer a question about any trace: `report`, `diff` and `sql`.

use std::io::Write;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Failure;
use super::args::{Diff, Input, Reporting};
use super::input::{Opened, request_of};
use super::output::Format;
use super::remarks::say;
use super::system::resolve;
use crate::analysis::diff::Comparison;
use crate::analysis::report::Report;
use crate::analysis::system::diff::{Side, compare_systems};
use crate::analysis::thread::diff::compare_threads;
use crate::analysis::{self, RangeSpec};
use crate::read::Preference;
use crate::state::Request;
use crate::table::TableSource;
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::thread::Subset;
use crate::trace::{AnyTrace, Progress, Span, Ticks};
use crate::write::table::printable;
use crate::write::{FileKind, Output, report_page};

const LINES_PRINTED: usize = 8;
const TEXT_WIDTH: usize = 110;

fn subset_of(range: Option<RangeSpec>, trace: &AnyTrace) -> Result<Subset, String> {
    if range.is_some() && matches!(trace, AnyTrace::Thread(thread) if thread.details.pc_sampling) {
        return Err(super::system::SAMPLES_WITHOUT_TIMES.to_owned());
    }
    Ok(Subset {
        span: range.map_or(Ok(Span::ALL), |range| resolve(range, trace))?,
        ..Subset::ALL
    })
}

fn aligned(system: &SystemTrace, offsets: &[(String, Ticks)]) -> Result<AnyTrace, String> {
    let hosts = || {
        system
            .details
            .clocks
            .keys()
            .map(|&host| (host, system.branch(host).name.as_str()))
    };
    let find = |(name, offset): &(String, Ticks)| {
        let unknown = || {
            format!(
                "The trace has no host {name}. It has {}.",
                Vec::from_iter(hosts().map(|it| it.1)).join(", ")
            )
        };
        hosts()
            .find(|(_, own)| own == name)
            .map(|(host, _)| (host, *offset))
            .ok_or_else(unknown)
    };
    Ok(AnyTrace::System(Arc::new(system.aligned_by_hand(
        &offsets.iter().map(find).collect::<Result<_, _>>()?,
    ))))
}

pub fn report(
    Reporting {
        input,
        range,
        offset,
        output,
        force,
    }: &Reporting,
    format: Format,
    cache: &Cache,
) -> Result<Vec<u8>, Failure> {
    let output = output.clone().map(|path| Output {
        path,
        force: *force,
    });
    let (text, page) = input.ask_for_sum(input.either(), cache, |opened| {
        let trace = match &opened.trace {
            other if offset.is_empty() => other.clone(),
            AnyTrace::System(system) => aligned(system, offset)?,
            AnyTrace::Thread(_) => {
                return Err("--offset is for the hosts of a system trace."
                    .to_owned()
                    .into());
            }
        };
        output
            .iter()
            .try_for_each(|out| input.spare(opened.loaded.source.as_ref(), out))?;
        let report = Report::of(&trace, subset_of(*range, &trace)?, &Progress::default());
        report.notes.iter().for_each(|note| say("note", note));
        let page = output
            .is_some()
            .then(|| report_page(&opened.request.title(), &trace, &report))
            .transpose()?;
        let text = match format {
            Format::Table => for_people(&report)?,
            Format::Csv => format.records(&report.findings)?,
            Format::Json => {
                let own = [
                    ("findings", json!(report.findings)),
                    ("notes", json!(report.notes)),
                ];
                format.object(&Value::from_iter(
                    own.into_iter()
                        .chain(report.all_tables().map(|it| (it.key, it.to_json()))),
                ))?
            }
        };
        Ok((text, page))
    })?;
    // Only now is it known that the page is not from a damaged store.
    if let Some((output, page)) = output.as_ref().zip(page) {
        output
            .write_bytes(FileKind::Page, &page)
            .map_err(|cause| Failure::of_output(output, cause))?;
    }
    Ok(
        if output.is_some_and(|output| output.is_standard_output()) {
            Vec::new()
        } else {
            text
        },
    )
}

fn for_people(report: &Report) -> std::io::Result<Vec<u8>> {
    let mut out = Vec::new();
    let indent = "      ";
    for finding in &report.findings {
        writeln!(
            out,
            "{:3.0}%  {}",
            100.0 * finding.share,
            printable(&finding.title)
        )?;
        for text in [
            printable(&finding.evidence),
            format!("→ {}", finding.advice),
        ] {
            writeln!(
                out,
                "{}",
                textwrap::fill(
                    &text,
                    textwrap::Options::new(TEXT_WIDTH)
                        .initial_indent(indent)
                        .subsequent_indent(indent)
                )
            )?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", report.closing())?;
    for table in report.all_tables().filter(|table| !table.rows.is_empty()) {
        let more = (table.rows.len() > LINES_PRINTED)
            .then(|| format!(", the first {LINES_PRINTED} of {}", table.rows.len()));
        writeln!(out, "\n{}{}", table.title, more.unwrap_or_default())?;
        out.extend(Format::Table.readable_table(table, LINES_PRINTED)?);
    }
    Ok(out)
}

/// Returns what to print, and whether the limit holds.
pub fn diff(
    options: &Diff,
    format: Format,
    cache: &Cache,
) -> Result<(Vec<u8>, Result<(), Failure>), Failure> {
    let input = |path: &std::path::Path| Input {
        path: path.to_owned(),
        dispatch: options.dispatch.clone(),
        run: options.run,
    };
    let preference = if options.by.is_some() || request_of(&options.a) == Request::Demo {
        Preference::Threads
    } else {
        Preference::System
    };
    let comparison = input(&options.a).ask_any(preference, cache, |a| match &options.b {
        Some(b) => input(b).ask_any(preference, cache, |b| {
            compare(options, [&a.trace, &b.trace], 0)
        }),
        None => compare_project(options, a),
    })?;
    say("note", &comparison.headline);
    let doubt = comparison.doubt_in_words();
    if let Some(doubt) = doubt.as_ref().filter(|_| options.fail_above.is_none()) {
        say("note", doubt);
    }
    for [went, came] in &comparison.suggested {
        let quoted = format!("{went}={came}").replace('\'', r"'\''");
        say(
            "note",
            format!("A kernel went, and a like one came. To join them, add --pair '{quoted}'"),
        );
    }
    let table = comparison
        .tables
        .iter()
        .find(|table| Some(table.key) == options.by.as_deref())
        .unwrap_or(&comparison.tables[0]);
    let worst = comparison
        .gauges
        .iter()
        .max_by(|left, right| left.1.total_cmp(&right.1));
    let verdict = match (options.fail_above, worst) {
        (Some(_), _) if let Some(doubt) = doubt => {
            Err(format!("{doubt} So --fail-above gives no verdict.").into())
        }
        (Some(_), None) => Err(
            "A run takes no time here, so --fail-above has nothing to compare."
                .to_owned()
                .into(),
        ),
        (Some(limit), Some((what, change))) if *change > limit => Err(Failure::OverLimit(format!(
            "{what} grew by {change:.1}%, which is above {limit}%."
        ))),
        _ => Ok(()),
    };
    Ok((format.readable_table(table, usize::MAX)?, verdict))
}

fn compare_project(options: &Diff, opened: &Opened) -> Result<Comparison, Failure> {
    match (&opened.trace, opened.loaded.baseline.clone()) {
        (latest, Some(baseline)) => compare(options, [&AnyTrace::Thread(baseline), latest], 0),
        (both @ AnyTrace::System(system), _) if !system.details.header.sides.is_empty() => {
            compare(options, [both; 2], 1)
        }
        _ => Err(format!(
            "{} is one run. Name a second, as in `wavelens diff A B`.",
            options.a.display()
        )
        .into()),
    }
}

/// `side_of_b` is 1 where both are one trace.
fn compare(
    options: &Diff,
    traces: [&AnyTrace; 2],
    side_of_b: usize,
) -> Result<Comparison, Failure> {
    let [of_a, of_b] = [
        subset_of(options.range, traces[0])?,
        subset_of(options.range, traces[1])?,
    ];
    let progress = &Progress::default();
    let has_samples = |trace: &&AnyTrace| match trace {
        AnyTrace::System(system) => system.details.pc_samples > 0,
        AnyTrace::Thread(thread) => thread.details.pc_sampling,
    };
    if traces.iter().any(has_samples) {
        say(
            "note",
            "PC samples are not compared. `wavelens samples` ranks those of each run.",
        );
    }
    Ok(match traces {
        [AnyTrace::System(a), AnyTrace::System(b)] if options.by.is_none() => {
            let sides = [
                Side {
                    system: a,
                    side: 0,
                    span: of_a.span,
                },
                Side {
                    system: b,
                    side: side_of_b,
                    span: of_b.span,
                },
            ];
            compare_systems(sides, &options.pair, progress)?
        }
        [AnyTrace::Thread(a), AnyTrace::Thread(b)] if options.pair.is_empty() => {
            compare_threads([(a, of_a), (b, of_b)], progress)
        }
        [AnyTrace::System(_), AnyTrace::System(_)] => Err("--by is for thread traces.".to_owned())?,
        [AnyTrace::Thread(_), AnyTrace::Thread(_)] => {
            Err("--pair is for system traces.".to_owned())?
        }
        _ => Err(
            "One is a system trace and the other a thread trace, which cannot be compared."
                .to_owned(),
        )?,
    })
}

pub fn sql(input: &Input, query: &str, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    input.ask_for_sum(input.either(), cache, |opened| {
        Ok(format.readable_table(
            &analysis::sql::query(&opened.trace, query, None, &Arc::default())?,
            usize::MAX,
        )?)
    })
}
