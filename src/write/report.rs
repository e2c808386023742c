//! The report as one web page, without scripts and without anything to fetch.

use std::io::{self, Write};

use html_escape::encode_safe;

use super::file_kind::FileKind;
use super::output::Output;
use super::table::printable;
use crate::analysis::report::{GpuTime, Report};
use crate::table::{Table, Unit};
use crate::text::format::{capitalized, grouped, nanoseconds};
use crate::text::names::clipped;
use crate::trace::AnyTrace;

const LINES_SHOWN: usize = 25;
const HEAD: &str = r#"<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"#;

/// Safe between tags and in a quoted attribute.
fn text(text: &str) -> String {
    encode_safe(&printable(text)).into_owned()
}

fn bar(share: f64) -> String {
    format!(
        r#"<div class="bar"><span style="width:{:.1}%"></span></div>"#,
        100.0 * share
    )
}

pub fn report_page(title: &str, trace: &AnyTrace, report: &Report) -> io::Result<Vec<u8>> {
    if trace.is_damaged() {
        return Err(io::Error::other("the trace's store was damaged"));
    }
    let mut page = Vec::from(HEAD);
    let title = text(title);
    writeln!(
        page,
        "<title>{title} · wavelens</title>\n<style>\n{}</style>\n<h1>{title}</h1>",
        include_str!("../../assets/report.css")
    )?;
    let synthetic = trace
        .is_synthetic()
        .then_some("wavelens made this trace up. No GPU ran it.");
    let warnings = trace
        .warnings()
        .iter()
        .map(|warning| warning.message.as_str());
    for note in synthetic
        .into_iter()
        .chain(warnings)
        .chain(report.notes.iter().map(String::as_str))
    {
        writeln!(page, r#"<p class="warning">{}</p>"#, text(note))?;
    }
    if let Some(verdict) = &report.limiter {
        writeln!(
            page,
            r#"<h2>{}</h2><p>{}. {}</p><p class="weak">{}</p>"#,
            text(&verdict.title),
            text(&capitalized(&verdict.proof)),
            text(&verdict.room),
            text(&verdict.details)
        )?;
    }
    writeln!(
        page,
        r#"<h2>Findings</h2><p class="weak">{}</p>"#,
        report.closing()
    )?;
    for finding in &report.findings {
        let [title, evidence, advice] =
            [&finding.title, &finding.evidence, &finding.advice].map(|part| text(part));
        writeln!(
            page,
            r#"<div class="finding"><div class="share">{:.0}%{}</div>"#,
            100.0 * finding.share,
            bar(finding.share)
        )?;
        writeln!(
            page,
            r#"<div><h3>{title}</h3><p>{evidence}</p><p class="advice">{advice}</p></div></div>"#
        )?;
    }
    write_gpus(&mut page, &report.gpus)?;
    report
        .all_tables()
        .filter(|table| !table.rows.is_empty())
        .try_for_each(|table| write_table(&mut page, table))?;
    Ok(page)
}

fn write_gpus(page: &mut Vec<u8>, gpus: &[GpuTime]) -> io::Result<()> {
    if !gpus.is_empty() {
        let legend = GpuTime::PARTS.iter().zip(0..).map(|(name, part)| {
            format!(r#"<span class="legend"><span class="part part{part}"></span>{name}</span>"#)
        });
        writeln!(
            page,
            r#"<h2>Where the time went</h2><p class="weak">{}</p>"#,
            String::from_iter(legend)
        )?;
    }
    for gpu in gpus {
        write!(
            page,
            r#"<p>{} <span class="weak">{}</span></p><div class="bar gpu">"#,
            text(&gpu.agent),
            nanoseconds(gpu.length())
        )?;
        for ((name, ticks), part) in GpuTime::PARTS.iter().zip(gpu.parts).zip(0..) {
            let percent = 100.0 * ticks as f64 / gpu.length().max(1) as f64;
            write!(
                page,
                r#"<span class="part part{part}" style="width:{percent:.2}%" title="{name} {percent:.1}%"></span>"#
            )?;
        }
        writeln!(page, "</div>")?;
    }
    Ok(())
}

fn write_table(page: &mut Vec<u8>, table: &Table) -> io::Result<()> {
    let class = |unit: Unit| {
        if unit.is_text() {
            r#" class="text""#
        } else {
            ""
        }
    };
    write!(
        page,
        r#"<h2>{}</h2><p class="weak">{}</p><div class="table"><table><tr>"#,
        table.title,
        text(table.note)
    )?;
    table.shown().try_for_each(|(_, heading)| {
        write!(
            page,
            "<th{}>{}</th>",
            class(heading.unit),
            text(&heading.title)
        )
    })?;
    for line in table.rows.iter().take(LINES_SHOWN) {
        write!(page, "</tr>\n<tr>")?;
        for (unit, cell) in table
            .shown()
            .map(|(column, heading)| (heading.unit, &line.cells[column]))
        {
            let whole = cell
                .as_str()
                .map(|whole| format!(r#" title="{}""#, text(&clipped(whole, 2000))))
                .unwrap_or_default();
            let chart = cell
                .as_f64()
                .filter(|_| unit == Unit::Share)
                .map(bar)
                .unwrap_or_default();
            write!(
                page,
                "<td{}{whole}>{}{chart}</td>",
                class(unit),
                text(&clipped(&unit.readable(cell), 300))
            )?;
        }
    }
    writeln!(page, "</tr></table></div>")?;
    if table.rows.len() > LINES_SHOWN {
        writeln!(
            page,
            r#"<p class="weak">These are the first {LINES_SHOWN} of {}.</p>"#,
            grouped(table.rows.len() as u64)
        )?;
    }
    Ok(())
}

/// Writes the page of [`report_page`] to a file.
pub fn write_report(
    title: &str,
    trace: &AnyTrace,
    report: &Report,
    output: &Output,
) -> io::Result<()> {
    output.write_bytes(FileKind::Page, &report_page(title, trace, report)?)
}
