//! Events that are wide enough to be drawn one by one.

use super::scene::{RowBox, Scene};
use crate::draw::{Align, Color, DrawList, Font, Rect, Theme};
use crate::trace::{Buckets, CLASSES, Event, LaneReader, Ticks};

/// Overlapping events share their row's height, up to this many.
const MAX_STACK: usize = 4;

/// A bar covers at least this many square points, which bounds the bars of a frame by its area.
const MIN_AREA: f32 = 48.0;
const MIN_WIDTH_PX: f32 = 3.0;

const MOST_EXACT_MARKS: u64 = 256;

const TINT: f32 = 0.8;

const MIN_LABEL_HEIGHT: f32 = 10.0;
const MIN_LABEL_CHARACTERS: usize = 5;
const LABEL_PADDING: f32 = 3.0;

#[derive(Clone, Copy, Debug)]
pub struct Bar {
    pub ordinal: u64,
    pub event: Event,
    pub rect: Rect,
    /// Where the stalled part ends.
    pub stall_right: f32,
    /// Where a later bar begins to cover this one, if too many overlap.
    covered_from: f32,
}

impl Scene<'_> {
    /// Whether a row is all bars, and reads no summaries.
    pub(super) fn draws_each_event(&self, row: &RowBox) -> bool {
        let node = self.trace.node(row.node);
        // Most marks have no length, and as shades of a strip they would be hard to see.
        let is_sparse = |lane: LaneReader<'_>| {
            lane.estimate(row.scale.span_of_columns() - node.offset) < MOST_EXACT_MARKS
        };
        self.draws_every_event
            || (node.holds_marks && self.trace.lane(row.node).is_some_and(is_sparse))
            || (node.is_lane() && row.scale.ticks_per_px() < 1.0)
    }

    /// Splits a row into bars and the rest, which goes to `buckets`. Says whether there can be a
    /// rest.
    pub(super) fn split_row(&self, row: &RowBox, buckets: &mut Buckets) -> (Vec<Bar>, bool) {
        let node = self.trace.node(row.node);
        let scale = row.scale;
        let span = scale.span_of_columns() - node.offset;
        let mut events = Vec::new();
        let is_lane = node.is_lane();
        let is_exact = self.draws_each_event(row);
        if is_exact {
            self.trace
                .for_each_event(row.node, span, &mut |ordinal, event| {
                    events.push((ordinal, event))
                });
        } else if is_lane {
            let min_width = (MIN_AREA * self.pixels_per_point.powi(2)
                / row.events.height().max(1.0))
            .max(MIN_WIDTH_PX);
            let min_length = Ticks((f64::from(min_width) * scale.ticks_per_px()).ceil() as i64);
            self.trace.summarize_narrow(
                row.node,
                scale.level(),
                span,
                min_length,
                buckets,
                &mut events,
            );
        } else {
            self.trace
                .summarize_again(row.node, scale.level(), span, buckets);
        }
        let narrowest = if node.holds_marks { self.px(2.0) } else { 1.0 };
        let bar = |(ordinal, event): (u64, Event)| {
            let px = |time| scale.px_from_time(time + node.offset);
            let left = px(event.start);
            let right = px(event.end());
            // A gap keeps equal neighbours apart.
            let right = if right - left >= MIN_WIDTH_PX {
                right - 1.0
            } else {
                right.max(left + narrowest)
            };
            Bar {
                ordinal,
                event,
                rect: row.events.with_x(left, right),
                stall_right: px(event.start + event.stall).min(right),
                covered_from: f32::MAX,
            }
        };
        let mut bars: Vec<Bar> = events.into_iter().map(bar).collect();
        if is_lane && row.is_detailed {
            stack(&mut bars);
        }
        (bars, !is_exact)
    }

    pub(super) fn draw_bars(&self, row: &RowBox, bars: &[Bar], list: &mut DrawList, inks: &Inks) {
        let canvas = self.canvas();
        let min_label_height = self.px(MIN_LABEL_HEIGHT);
        let padding = self.px(LABEL_PADDING);
        let advance = Font::ADVANCE * self.pixels_per_point;
        let holds_marks = self.trace.node(row.node).holds_marks;
        for bar in bars {
            let class = self
                .look
                .recolor
                .as_ref()
                .and_then(|recolor| recolor(row.node, bar.event.name));
            let [stalled_ink, working_ink] =
                inks.0[class.unwrap_or(bar.event.class) as usize % CLASSES];
            let stalled = bar.rect.with_x(
                bar.rect.left.max(canvas.left),
                bar.stall_right.min(canvas.right),
            );
            let working = bar.rect.with_x(
                bar.stall_right.max(canvas.left),
                bar.rect.right.min(canvas.right),
            );
            list.fill(stalled, stalled_ink.fill);
            // Rows too thin for a gap would merge into one slab.
            let is_tinted =
                row.is_flush && self.look.tints_neighbours && (bar.ordinal + row.index) % 2 == 1;
            list.fill(
                working,
                if is_tinted {
                    working_ink.fill.over(self.theme.background, TINT)
                } else {
                    working_ink.fill
                },
            );
            if !holds_marks && Some(bar.event.name) == self.look.highlighted_name {
                list.outline(bar.rect, self.px(1.0), self.theme.highlight, canvas);
            }
            // Text across both parts could not contrast with both.
            let [stalled, working] = [stalled, working]
                .map(|part| part.with_x(part.left, part.right.min(bar.covered_from)));
            let (part, ink) = if stalled.width() > working.width() {
                (stalled, stalled_ink)
            } else {
                (working, working_ink)
            };
            let room = part.with_x(part.left + padding, part.right - 1.0);
            let characters = (room.width() / advance) as usize;
            if room.height() >= min_label_height && characters >= MIN_LABEL_CHARACTERS {
                let name = if holds_marks {
                    (self.look.mark_label)(bar.event.name, bar.event.class)
                } else {
                    (self.look.label)(bar.event.name, bar.event.class)
                };
                let (text, ellipsis) = abridge(name, characters);
                list.label(
                    format_args!("{text}{ellipsis}"),
                    room,
                    Font::Code,
                    Align::Left,
                    ink.text,
                );
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Ink {
    fill: Color,
    text: Color,
}

/// For each class, the ink of its stalled and of its working part.
pub struct Inks([[Ink; 2]; CLASSES]);

impl Inks {
    pub fn new(classes: &[Color; CLASSES], theme: &Theme) -> Self {
        let ink = |fill: Color| Ink {
            fill,
            text: fill.legible_text(),
        };
        Self(classes.map(|color| [ink(theme.stalled(color)), ink(color)]))
    }
}

/// The whole text, else its first word, else as much of that as fits. Few forms keep the cache of
/// shaped labels warm during a zoom.
fn abridge(text: &str, characters: usize) -> (&str, &str) {
    let fits = |text: &str| text.len() <= characters || text.chars().count() <= characters;
    let first_word = text.split(' ').next().unwrap_or_default();
    match [text, first_word].into_iter().find(|text| fits(text)) {
        Some(text) => (text, ""),
        None => (
            &first_word[..first_word
                .char_indices()
                .nth(characters - 1)
                .map_or(0, |(at, _)| at)],
            "…",
        ),
    }
}

/// Gives each run of overlapping bars as many storeys as it needs.
fn stack(bars: &mut [Bar]) {
    bars.sort_by_key(|bar| bar.event.start);
    let mut storeys = Vec::new();
    let mut first = 0;
    while first < bars.len() {
        let start = bars[first].event.start;
        let mut ends = [start; MAX_STACK];
        let mut reach = start;
        storeys.clear();
        let mut latest = [None::<usize>; MAX_STACK];
        for index in first..bars.len() {
            let bar = bars[index];
            if !storeys.is_empty() && bar.event.start >= reach {
                break;
            }
            let soonest_free = || {
                (0..MAX_STACK)
                    .min_by_key(|&storey| ends[storey])
                    .unwrap_or(0)
            };
            let storey = ends
                .iter()
                .position(|&end| end <= bar.event.start)
                .unwrap_or_else(soonest_free);
            if let Some(before) = latest[storey].replace(index) {
                bars[before].covered_from = bar.rect.left;
            }
            ends[storey] = ends[storey].max(bar.event.footprint().end);
            reach = reach.max(ends[storey]);
            storeys.push(storey);
        }
        if let Some(&highest @ 1..) = storeys.iter().max() {
            for (bar, &storey) in bars[first..].iter_mut().zip(&storeys) {
                let y = |storey: usize| {
                    (bar.rect.top + bar.rect.height() * storey as f32 / (highest + 1) as f32)
                        .round()
                };
                bar.rect = bar.rect.with_y(y(storey), y(storey + 1));
            }
        }
        first += storeys.len();
    }
}
