//! Curves over time. Each pixel column shows the least and the greatest value in it.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::colors::hue_color;
use crate::analysis::curve::Spread;
use crate::analysis::thread::plot::{Band, Plot, Series};
use crate::analysis::thread::wave_states::WaveStates;
use crate::draw::{Align, Cell, Color, DrawList, Font, Rect, Strip};
use crate::text::format;
use crate::trace::{Span, Ticks, Trace};
use crate::view::curve_outline::outline;
use crate::view::scale::Scale;
use crate::view::time_area::TimeArea;
use crate::view::value_axis::ValueAxis;
use crate::view::value_range::ValueRange;

/// Above a band, for its title, and below it. In points.
const TITLE_HEIGHT: f32 = 22.0;
const FOOT_HEIGHT: f32 = 9.0;

/// More parts of one whole than this would hide each other, and get a lane each.
const MOST_OVERLAID_SHARES: usize = 6;
const MIN_NAMED_LANE: f32 = 9.5;

const COLUMNS_IN_A_JOB: usize = 512;

pub struct PlotScene<'a> {
    pub time_area: TimeArea<'a>,
    pub trace: &'a Trace,
    pub plot: &'a Plot,
    /// The names of the curves that are left out.
    pub hidden: &'a BTreeSet<String>,
    pub values: ValueRange,
    /// What the wave views show, unless they are on this same axis.
    pub highlighted: Option<Span>,
}

struct BandBox<'a> {
    index: usize,
    band: &'a Band,
    series: Vec<&'a Series>,
    axis: ValueAxis,
}

fn has_lanes(band: &Band, shown: &[&Series]) -> bool {
    band.has_shares && shown.len() > MOST_OVERLAID_SHARES
}

impl BandBox<'_> {
    /// The axis of one of its curves.
    fn axis_of(&self, nth: usize) -> ValueAxis {
        let rect = self.axis.rect;
        let count = self.series.len() as f32;
        let edge = |nth: usize| (rect.top + rect.height() * nth as f32 / count).round();
        let lane = rect.with_y(edge(nth) + 2.0, edge(nth + 1).max(edge(nth) + 3.0));
        ValueAxis {
            rect: if has_lanes(self.band, &self.series) {
                lane
            } else {
                rect
            },
            ..self.axis
        }
    }
}

/// The values in one pixel column, or in the buckets that it touches.
pub struct Readout<'a> {
    pub span: Span,
    pub values: Vec<Reading<'a>>,
}

pub struct Reading<'a> {
    pub series: &'a Series,
    pub spread: Spread,
    /// Of the sum of its band, in the middle of the column.
    pub share: Option<f32>,
}

impl<'a> PlotScene<'a> {
    fn bands(&self) -> Vec<BandBox<'a>> {
        let shown = |band: &'a Band| {
            Vec::from_iter(
                band.series
                    .iter()
                    .filter(|it| !self.hidden.contains(&it.name)),
            )
        };
        let bands = self
            .plot
            .bands
            .iter()
            .map(|band| (band, shown(band)))
            .enumerate();
        let bands: Vec<_> = bands
            .filter(|(_, (_, series))| !series.is_empty())
            .collect();
        // A band of lanes gets twice the height.
        let weights = bands
            .iter()
            .map(|(_, (band, series))| 1.0 + f32::from(u8::from(has_lanes(band, series))));
        let canvas = self.time_area.canvas();
        let weights = Vec::from_iter(weights);
        let edge = |nth: usize| {
            (canvas.top
                + canvas.height() * weights[..nth].iter().sum::<f32>()
                    / weights.iter().sum::<f32>())
            .round()
        };
        let band_box =
            |(nth, (index, (band, series))): (usize, (usize, (&'a Band, Vec<&'a Series>)))| {
                let room = canvas.with_y(edge(nth), edge(nth + 1));
                let margin = |points| self.time_area.px(points).min((room.height() / 4.0).round());
                let all = series
                    .iter()
                    .map(|it| it.curve.overall())
                    .fold(Spread::of(0.0), Spread::join);
                let low = f64::from(all.min);
                let high = if all.max > all.min {
                    all.max.into()
                } else {
                    1.0
                };
                let axis = ValueAxis {
                    rect: room.with_y(
                        room.top + margin(TITLE_HEIGHT),
                        room.bottom - margin(FOOT_HEIGHT),
                    ),
                    low: low + (high - low) * self.values.low,
                    high: low + (high - low) * self.values.high,
                    is_whole_numbers: all.min.fract() == 0.0
                        && all.max.fract() == 0.0
                        && all.max > 1.0,
                };
                BandBox {
                    index,
                    band,
                    series,
                    axis,
                }
            };
        bands.into_iter().enumerate().map(band_box).collect()
    }

    /// The band that lies nearest to a height.
    pub fn band_near(&self, y: f32) -> Option<Rect> {
        let distance = |rect: &Rect| (rect.top - y).max(y - rect.bottom);
        self.bands()
            .iter()
            .map(|band| band.axis.rect)
            .min_by(|left, right| distance(left).total_cmp(&distance(right)))
    }

    fn column_span(&self, scale: &Scale, x: f32) -> Span {
        let start = scale.time_from_px(x);
        Span::new(start, scale.time_from_px(x + 1.0).max(start + Ticks(1)))
    }

    /// What gives exact curves, where the plot's own have buckets of over two pixels.
    fn finer(&self) -> Option<&'a WaveStates> {
        let coarsest = (2.0 * self.time_area.scale().ticks_per_px()).max(1.0);
        self.plot
            .states
            .as_ref()
            .filter(|it| it.resolution.as_f64() > coarsest)
    }

    pub fn read_out(&self, x: f32) -> Readout<'a> {
        let column = self.column_span(&self.time_area.scale(), x.floor());
        let finer = self.finer().map(|it| {
            it.kept(column)
                .unwrap_or_else(|| it.exact(self.trace, column).into())
        });
        // Curves that are kept by buckets are exact over whole ones.
        let in_buckets = self.plot.states.as_ref().filter(|_| finer.is_none());
        let span = in_buckets.map_or(column, |states| column.widened(states.resolution.0.ilog2()));
        let middle = Span::instant(span.start + Ticks(span.length().0 / 2));
        let mut values = Vec::new();
        for BandBox {
            index,
            band,
            series,
            ..
        } in self.bands()
        {
            let total: f32 = band
                .series
                .iter()
                .map(|it| it.curve.over(middle).max.max(0.0))
                .sum();
            values.extend(series.into_iter().map(|series| {
                Reading {
                    series,
                    spread: finer
                        .as_ref()
                        .map_or(&series.curve, |finer| &finer[index])
                        .over(span),
                    share: (band.has_shares && band.series.len() > 1 && total > 0.0)
                        .then(|| series.curve.over(middle).max / total),
                }
            }));
        }
        Readout { span, values }
    }

    pub fn draw(&self) -> DrawList {
        let time_area = &self.time_area;
        let scale = self.time_area.scale();
        let canvas = self.time_area.canvas();
        let theme = time_area.theme;
        let mut list = DrawList::default();
        let columns: Vec<_> = (0..scale.columns())
            .map(|it| self.column_span(&scale, canvas.left + it as f32))
            .collect();
        let finer = self
            .finer()
            .map(|it| it.exact_around(self.trace, scale.span_of_columns()));
        let highlighted = self.highlighted.map(|span| {
            let [left, right] = [span.start, span.end].map(|time| scale.px_from_time(time));
            canvas.with_x(left, right.max(left + time_area.px(2.0)))
        });
        time_area.draw_grid(&scale, &mut list);
        list.cell_columns = columns.len();
        let bands = self.bands();
        for band in bands.iter() {
            self.draw_axis(band, &mut list);
        }
        let trace_curve = |&(band, nth): &(&BandBox<'_>, usize)| {
            let is_filled = (band.series.len() == 1 || has_lanes(band.band, &band.series))
                && band.axis.low >= 0.0;
            let series = band.series[nth];
            let axis = band.axis_of(nth);
            let color = hue_color(theme, series.hue);
            let curve = finer
                .as_ref()
                .map_or(&series.curve, |finer| &finer[band.index]);
            let parts = columns.par_chunks(COLUMNS_IN_A_JOB);
            let spreads: Vec<Spread> = parts
                .flat_map_iter(|part| curve.over_columns(part))
                .collect();
            let cells = if is_filled {
                self.fill_below(&spreads, &axis, color)
            } else {
                Vec::new()
            };
            (
                outline(&spreads, &axis, color, time_area.px(1.0), !is_filled),
                cells,
                axis.rect,
            )
        };
        let curves = Vec::from_iter(
            bands
                .iter()
                .flat_map(|band| (0..band.series.len()).map(move |nth| (band, nth))),
        );
        for (quads, cells, rect) in curves.par_iter().map(trace_curve).collect::<Vec<_>>() {
            let front_row = (list.cells.len() / columns.len()) as u32;
            list.strips.extend((!cells.is_empty()).then_some(Strip {
                rect,
                first_column: 0,
                front_row,
                back_row: front_row + 1,
            }));
            list.quads.extend(quads);
            list.cells.extend(cells);
        }
        if let Some(rect) = highlighted {
            list.fill(
                rect.intersection(canvas),
                theme.strong_text.with_alpha(0.05),
            );
            list.fill(
                rect.with_y(canvas.top, canvas.top + time_area.px(3.0))
                    .intersection(canvas),
                theme.weak_text,
            );
        }
        if let Some(span) = time_area.selected {
            let [left, right] = [span.start, span.end].map(|time| scale.px_from_time(time));
            list.fill(
                canvas.with_x(left, right).intersection(canvas),
                theme.accent.with_alpha(0.25),
            );
            list.fill(
                canvas
                    .with_x(left, left + time_area.px(2.0))
                    .intersection(canvas),
                theme.accent,
            );
        }
        time_area.draw_measured_band(&scale, &mut list);
        list
    }

    fn draw_axis(&self, band: &BandBox<'_>, list: &mut DrawList) {
        let time_area = &self.time_area;
        let rect = band.axis.rect;
        let mut title = band.band.title.to_owned();
        if has_lanes(band.band, &band.series) {
            title += &format!(
                ", each from {} to {}",
                format::decimal(band.axis.low),
                format::decimal(band.axis.high)
            );
            let named = (time_area.px(MIN_NAMED_LANE) * band.series.len() as f32
                / rect.height().max(1.0))
            .ceil() as usize;
            for (nth, series) in band.series.iter().enumerate().step_by(named.max(1)) {
                let y = band.axis_of(nth).rect.middle_y();
                let name = Rect::new(
                    time_area.area.left + time_area.px(8.0),
                    y - time_area.px(8.0),
                    rect.left - time_area.px(4.0),
                    y + time_area.px(8.0),
                );
                list.label(
                    &series.name,
                    name,
                    Font::Caption,
                    Align::Left,
                    time_area.theme.weak_text,
                );
            }
        } else {
            band.axis.draw(
                time_area.area.left,
                time_area.theme,
                time_area.pixels_per_point,
                list,
            );
        }
        let room = Rect::new(
            rect.left + time_area.px(6.0),
            rect.top - time_area.px(18.0),
            rect.right,
            rect.top - 2.0,
        );
        if room.top >= time_area.area.top - time_area.px(2.0) {
            list.label(
                title,
                room,
                Font::Caption,
                Align::Left,
                time_area.theme.weak_text,
            );
        }
    }

    /// The two rows of a strip: a strong one up to each column's least value, and a faint one up to
    /// its greatest.
    fn fill_below(&self, spreads: &[Spread], axis: &ValueAxis, color: Color) -> Vec<Cell> {
        let [strong, faint] =
            [0.42, 0.22].map(|share| color.over(self.time_area.theme.background, share));
        let cell = |value: f32, color| match axis.height_of(value.into()) {
            height @ 0.0.. => Cell::new(color, height.min(1.0)),
            _ => Cell::EMPTY,
        };
        spreads
            .iter()
            .map(|it| cell(it.min, strong))
            .chain(spreads.iter().map(|it| cell(it.max, faint)))
            .collect()
    }
}
