//! The commands that answer a question about any trace: `report`, `diff` and `sql`.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::Failure;
use super::args::{CounterChoice, Diff, Input, Reporting};
use super::kinds::{commands_for, span_or_all};
use super::output::Format;
use super::remarks::say;
use crate::analysis;
use crate::analysis::report::{Report, Verdict};
use crate::table::TableSource;
use crate::trace::cache::Cache;
use crate::write::table::printable;
use crate::write::{FileKind, Output, report_page};

const LINES_PRINTED: usize = 8;
const TEXT_WIDTH: usize = 110;

pub fn report(
    Reporting {
        input,
        naming,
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
        naming.check_kind(&opened.trace)?;
        let trace = if offset.is_empty() {
            opened.trace.clone()
        } else {
            opened.commands().with_offsets(offset)?
        };
        output
            .iter()
            .try_for_each(|out| input.refuse_to_overwrite(opened.loaded.source.as_ref(), out))?;
        let report = commands_for(&trace).report(span_or_all(&trace, *range)?, naming.name());
        for note in &report.notes {
            say("note", note);
        }
        let page = output
            .is_some()
            .then(|| report_page(&opened.request.title(), &trace, &report))
            .transpose()?;
        let text = match format {
            Format::Table => for_people(&report)?,
            Format::Csv | Format::Parquet => format.records(&report.findings)?,
            Format::Json => {
                let own = [
                    (
                        "limiter",
                        json!(report.limiter.as_ref().map(Verdict::to_json)),
                    ),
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
    if let Some(verdict) = &report.limiter {
        for text in [&verdict.headline(), &verdict.details] {
            writeln!(out, "{}\n", textwrap::fill(text, TEXT_WIDTH))?;
        }
    }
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
    let input = |path: &Path, workload: Option<&String>| Input {
        path: path.to_owned(),
        dispatch: options.dispatch.clone(),
        run: options.run,
        counters: CounterChoice {
            workload: workload.cloned(),
            kernel: options.kernel.clone(),
        },
        needs_files: false,
    };
    let preference = options.preference();
    let path_of_b = options
        .b
        .as_ref()
        .or((options.workload.len() > 1).then_some(&options.a));
    let comparison =
        input(&options.a, options.workload.first()).ask_any(preference, cache, |a| {
            options.naming.check_kind(&a.trace)?;
            match path_of_b {
                Some(b) => input(b, options.workload.last()).ask_any(preference, cache, |b| {
                    options.compare([&a.trace, &b.trace], 0)
                }),
                None => options.compare_sides(a),
            }
        })?;
    let table = match &options.by {
        Some(key) => comparison
            .tables
            .iter()
            .find(|table| table.key == key)
            .ok_or_else(|| {
                if options.is_by_operator() {
                    format!("--by {key} is for two system traces with operators or ranges.")
                } else {
                    format!("--by {key} is for PC samples.")
                }
            })?,
        // The keys of JSON and CSV do not depend on what the traces hold.
        None if format == Format::Table
            && (options.pair.is_empty() || comparison.tables[0].key != "names") =>
        {
            comparison.leading_table()
        }
        None => &comparison.tables[0],
    };
    say("note", &comparison.headline);
    for sentence in &comparison.explanation {
        say("note", sentence);
    }
    let doubt = comparison.doubt_in_words();
    if let Some(doubt) = doubt.as_ref().filter(|_| options.fail_above.is_none()) {
        say("note", doubt);
    }
    // Kernels need no pairing where they are compared by their operators.
    let shows_kernels = std::ptr::eq(table, &comparison.tables[0]);
    for [went, came] in comparison.suggested.iter().filter(|_| shows_kernels) {
        let quoted = format!("{went}={came}").replace('\'', r"'\''");
        say(
            "note",
            format!("A kernel went, and a like one came. To join them, add --pair '{quoted}'"),
        );
    }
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

pub fn sql(input: &Input, query: &str, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    input.ask_for_sum(input.either(), cache, |opened| {
        let tables = opened.commands().sql_tables();
        let table = analysis::sql::query(&tables, query, None, &Arc::default())?;
        Ok(format.readable_table(&table, usize::MAX)?)
    })
}
