//! The columns of the list of instructions, and their header.

use egui::{Align, Rangef, Rect, Sense, Ui, WidgetInfo};

use super::code_list::DIGIT_WIDTH;
use crate::draw::Theme;
use crate::state::thread::{Column, ListingOptions, ThreadCommand, ThreadDocument};
use crate::text::format;
use crate::ui::intents::Intents;
use crate::ui::style::{CAPTION, MEDIUM};
use crate::ui::widgets::text_in;
use crate::view::thread::ArrowGutter;

const GAP: f32 = 12.0;
const NARROWEST_TEXT: f32 = 170.0;
const USUAL_TEXT: f32 = 440.0;
const WIDEST_BAR: f32 = 140.0;
const SOURCE_WIDTH: f32 = 150.0;

pub struct Columns {
    pub spans: Vec<(Column, Rangef)>,
    /// Of the arrows of branches, and of waits.
    pub gutters: [Rangef; 2],
    is_sampled: bool,
}

struct Wording {
    title: &'static str,
    meaning: &'static str,
}

fn wording(column: Column, is_sampled: bool) -> Wording {
    let (title, meaning) = match column {
        Column::Latency if is_sampled => (
            "Samples",
            "How often a wave was found here: a share of the time, not of executions",
        ),
        Column::Stall if is_sampled => ("Stalled", "The samples in which it could not issue"),
        Column::Bar if is_sampled => (
            "Share",
            "Its samples against those of the most sampled line",
        ),
        Column::Line => ("Line", "The index of the line in the disassembly"),
        Column::Address => ("Address", "The code object, and the address in it"),
        Column::Text => (
            "Instruction",
            "Amber arrows lead from memory operations to their waits, and violet ones along branches",
        ),
        Column::Hits => ("Hits", "How often the line ran"),
        Column::Latency => ("Latency", "The cycles of its tokens, stall included"),
        Column::Stall => ("Stall", "The cycles before the pipe accepted it"),
        Column::Idle => ("Idle", "The cycles between the token before and this one"),
        Column::Charged => (
            "Waited for",
            "The stall of waits, charged to the last-issued operation that each retired. A wait that retired nothing keeps its own",
        ),
        Column::Hidden => (
            "Hidden",
            "The part of its idle, stall and issue during which the SIMD did other work",
        ),
        Column::Memory => (
            "Memory",
            "The mean cycles until the operation finished, from the counter of those in flight",
        ),
        Column::Live => (
            "Live",
            "The VGPRs and AGPRs that hold a value which is still needed, on entering the line",
        ),
        Column::Bar => ("Cost", "Issue, stall and idle against the costliest line"),
        Column::Source => ("Source", "The innermost source line"),
    };
    Wording { title, meaning }
}

impl Columns {
    /// Figures get the width that they need; text gives way.
    pub fn new(span: Rangef, document: &ThreadDocument) -> Self {
        let listing = &document.listing;
        let details = &document.thread.details;
        let options = listing.options;
        let most = listing.most;
        let is_sampled = details.pc_sampling;
        let width = |column, characters: usize| {
            (
                column,
                (characters as f32 * DIGIT_WIDTH)
                    .max(wording(column, is_sampled).title.len() as f32 * 6.0 + 10.0)
                    .ceil(),
            )
        };
        let figure = |column, most: u64| width(column, format::grouped(most).len());
        let line = width(
            Column::Line,
            details
                .isa
                .rows()
                .last()
                .map_or(0, |row| row.line)
                .to_string()
                .len(),
        );
        let before = [
            Some(line),
            options.shows_addresses.then(|| width(Column::Address, 12)),
        ];
        let figures = [
            (!is_sampled).then(|| figure(Column::Hits, most.cost.hits)),
            Some(figure(Column::Latency, most.cost.latency)),
            (if is_sampled {
                most.cost.stall > 0
            } else {
                details.records_stall
            })
            .then(|| figure(Column::Stall, most.cost.stall)),
            (!is_sampled).then(|| figure(Column::Idle, most.cost.idle)),
            (!is_sampled).then(|| figure(Column::Charged, most.charged)),
            (!listing.hidden.is_empty()).then(|| figure(Column::Hidden, listing.longest_bar)),
            document.has_memory_levels.then(|| width(Column::Memory, 6)),
            (!listing.live.is_empty()).then(|| width(Column::Live, 4)),
        ];
        let gutters = document.arrows.tracks.map(|tracks| {
            if options.is_in_program_order() {
                ArrowGutter::width_for(tracks)
            } else {
                0.0
            }
        });
        let fixed: f32 = before
            .iter()
            .chain(&figures)
            .flatten()
            .map(|(_, width)| width + GAP)
            .sum();
        let spare = span.span() - fixed - gutters[0] - gutters[1] - GAP - 2.0 * MEDIUM;
        let bar = ((spare - NARROWEST_TEXT) * 0.3).clamp(24.0, WIDEST_BAR);
        let has_source = !document.sources.is_empty() && spare - bar >= USUAL_TEXT + SOURCE_WIDTH;
        let source = has_source.then_some((Column::Source, SOURCE_WIDTH - GAP));
        let text = (spare - bar - if has_source { SOURCE_WIDTH } else { 0.0 }).max(60.0);

        let mut left = span.min + MEDIUM;
        let mut take = |width: f32, gap: f32| {
            left += width + gap;
            Rangef::new(left - gap - width, left - gap)
        };
        let mut spans: Vec<_> = before
            .into_iter()
            .flatten()
            .map(|(column, width)| (column, take(width, GAP - 4.0)))
            .collect();
        let gutters = gutters.map(|width| take(width, 2.0));
        let after = [Some((Column::Text, text))]
            .into_iter()
            .chain(figures)
            .chain([Some((Column::Bar, bar)), source]);
        spans.extend(
            after
                .flatten()
                .map(|(column, width)| (column, take(width, GAP))),
        );
        Self {
            spans,
            gutters,
            is_sampled,
        }
    }

    pub fn text(&self) -> Rangef {
        let text = self
            .spans
            .iter()
            .find(|(column, _)| *column == Column::Text);
        text.map_or(Rangef::NOTHING, |&(_, span)| span)
    }

    pub fn show_header(
        &self,
        ui: &Ui,
        theme: &Theme,
        rect: Rect,
        options: ListingOptions,
        intents: &mut Intents,
    ) {
        for &(column, span) in &self.spans {
            let Wording { title, meaning } = wording(column, self.is_sampled);
            let cell = Rect::from_x_y_ranges(span, rect.y_range());
            let response = ui.interact(cell, ui.scope_id().with(column), Sense::click());
            response.widget_info(|| {
                WidgetInfo::labeled(egui::Role::ColumnHeader, true, format!("Sort by {title}"))
            });
            let is_sorted = options.sorted_by == column && !options.is_in_program_order();
            let is_text = matches!(
                column,
                Column::Line | Column::Address | Column::Text | Column::Source
            );
            let arrow = if !is_sorted {
                ""
            } else if is_text == options.is_reversed {
                "↓"
            } else {
                "↑"
            };
            let color = if is_sorted || response.hovered() {
                theme.strong_text
            } else {
                theme.weak_text
            };
            text_in(
                ui,
                cell,
                align_of(column),
                format!("{arrow}{title}"),
                CAPTION,
                color,
            );
            if response
                .on_hover_text(format!("{meaning}. Click to sort."))
                .clicked()
            {
                let is_reversed = options.sorted_by == column && !options.is_reversed;
                intents.send(ThreadCommand::SetListing(ListingOptions {
                    sorted_by: column,
                    is_reversed,
                    ..options
                }));
            }
        }
        ui.painter()
            .hline(rect.x_range(), rect.bottom() - 0.5, (1.0, theme.grid));
    }
}

pub fn align_of(column: Column) -> Align {
    if matches!(column, Column::Text | Column::Bar | Column::Source) {
        Align::Min
    } else {
        Align::Max
    }
}
