//! The tracks of counters. Each pixel column shows the least and the greatest value in it.

use rayon::prelude::*;

use super::SystemScene;
use crate::analysis::curve::Spread;
use crate::draw::{Align, Cell, DrawList, Font, Quad, Rect, Strip};
use crate::state::system::PlacedTrack;
use crate::text::format::measured;
use crate::trace::system::CounterTrack;
use crate::trace::{Counter, Extremes, Span, Ticks, Time};
use crate::view::Scale;
use crate::view::curve_outline::outline;
use crate::view::thread::kernel_color;
use crate::view::value_axis::ValueAxis;

const MARK_NAMES: [&str; 3] = ["min", "max", "mean"];

impl SystemScene<'_> {
    pub(super) fn draw_counters(&self, scale: &Scale, list: &mut DrawList) {
        let system = &self.document.system;
        let of_track = |placed: PlacedTrack| {
            let track = system.track(placed.id);
            Some((placed, track.counter.as_ref()?, system.counter_of(track)?))
        };
        let tracks: Vec<_> = self
            .document
            .tracks
            .in_view()
            .filter_map(of_track)
            .collect();
        let drawn: Vec<_> = tracks
            .par_iter()
            .map(|&(placed, figures, counter)| self.work_out(placed, figures, counter, scale))
            .collect();
        for ((placed, figures, _), (axis, quads, cells)) in tracks.into_iter().zip(drawn) {
            let front_row = (list.cells.len() / scale.columns()) as u32;
            list.strips.push(Strip {
                rect: axis.rect,
                first_column: 0,
                front_row,
                back_row: front_row + 1,
            });
            list.cells.extend(cells);
            list.quads.extend(quads);
            self.draw_marks(
                self.document.tracks.style(placed.id).marks,
                figures,
                &axis,
                list,
            );
        }
    }

    /// The axis, the line along the top, and two rows of cells: up to the least value, and up to
    /// the greatest.
    fn work_out(
        &self,
        placed: PlacedTrack,
        figures: &CounterTrack,
        counter: &Counter,
        scale: &Scale,
    ) -> (ValueAxis, Vec<Quad>, Vec<Cell>) {
        let time_area = &self.scene.time_area;
        let style = self.document.tracks.style(placed.id);
        let low = if style.is_line && figures.min < figures.max {
            figures.min
        } else {
            figures.min.min(0.0)
        };
        let rect = time_area
            .canvas()
            .with_y(self.y_of(placed.top + 6.0), self.y_of(placed.bottom - 4.0));
        let axis = ValueAxis {
            rect,
            low,
            high: if figures.max > low {
                figures.max
            } else {
                low + 1.0
            },
            is_whole_numbers: false,
        };
        let theme = time_area.theme;
        let spreads = self.spreads(counter, scale, style.is_line);
        let color = kernel_color(theme, if figures.unit == "B" { 1 } else { 2 });
        let [from, to] = style.highlighted.map(|bound| bound as f32);
        let cell = |spread: &Spread, value: f32, share: f32| match style.highlights
            && spread.max >= from
            && spread.min <= to
        {
            _ if spread.is_none() => Cell::EMPTY,
            true => Cell::new(
                theme.error.over(theme.background, 1.7 * share),
                axis.height_of(value.into()).clamp(0.04, 1.0),
            ),
            false if style.is_line => Cell::EMPTY,
            false => Cell::new(
                color.over(theme.background, share),
                axis.height_of(value.into()).clamp(0.0, 1.0),
            ),
        };
        let cells = spreads
            .iter()
            .map(|it| cell(it, it.min, 0.38))
            .chain(spreads.iter().map(|it| cell(it, it.max, 0.22)));
        (
            axis,
            outline(
                &spreads,
                &axis,
                color,
                time_area.px(1.0) - 1.0,
                style.is_line,
            ),
            cells.collect(),
        )
    }

    /// Between two samples a line runs straight, and a bar holds its value.
    fn spreads(&self, counter: &Counter, scale: &Scale, is_line: bool) -> Vec<Spread> {
        let trace = self.scene.trace;
        let span = scale.span_of_columns() - counter.offset;
        let left = self.scene.canvas().left;
        let mut spreads = vec![Spread::NONE; scale.columns()];
        let column_of = |time: Time| (scale.px_from_time(time + counter.offset) - left) as i64;
        let mut before: Option<(Time, f64)> = None;
        let mut add = |time: Time, Extremes { min, max }: Extremes| {
            let column = column_of(time);
            if let Some((since, held)) = before.replace((time, max)) {
                let slope = if is_line {
                    (max - held) / (time - since).as_f64().max(1.0)
                } else {
                    0.0
                };
                for between in (column_of(since) + 1).max(0)..column.min(spreads.len() as i64) {
                    let elapsed = (scale.time_from_px(left + between as f32) - counter.offset)
                        .clamp(since, time)
                        - since;
                    spreads[between as usize] =
                        Spread::of((held + slope * elapsed.as_f64()) as f32);
                }
            }
            if let Some(spread) = usize::try_from(column)
                .ok()
                .and_then(|column| spreads.get_mut(column))
            {
                *spread = spread.join(Spread {
                    min: min as f32,
                    max: max as f32,
                });
            }
        };
        let mut latest = Span::ALL.start;
        trace.for_each_extremes(
            counter,
            span,
            Ticks(scale.ticks_per_px() as i64),
            |time, extremes| {
                latest = time;
                add(time, extremes);
            },
        );
        let passed = trace.samples_before(counter, span.end);
        let next = trace
            .samples_at(counter, passed..passed + 1)
            .next()
            .map(|sample| (sample.time, sample.value));
        let last = || {
            trace
                .samples_at(counter, passed.saturating_sub(1)..passed)
                .next()
                .filter(|_| !is_line)
                .map(|it| (span.end, it.value))
        };
        if let Some((time, value)) = next.or_else(last).filter(|&(time, _)| time > latest) {
            add(
                time,
                Extremes {
                    min: value,
                    max: value,
                },
            );
        }
        spreads
    }

    fn draw_marks(
        &self,
        marks: [bool; 3],
        figures: &CounterTrack,
        axis: &ValueAxis,
        list: &mut DrawList,
    ) {
        let time_area = &self.scene.time_area;
        let rect = axis.rect;
        let mut left = axis.rect.left;
        let named = MARK_NAMES
            .into_iter()
            .zip([figures.min, figures.max, figures.mean])
            .zip(marks);
        for ((name, value), _) in named.filter(|&(_, is_shown)| is_shown) {
            let y = axis.y_of(value);
            let text = format!("{name} {}", measured(value, &figures.unit));
            list.fill(
                rect.with_y(y, y + 1.0),
                time_area.theme.text.with_alpha(0.5),
            );
            let top = (y - time_area.px(7.0))
                .min(rect.bottom - time_area.px(12.0))
                .max(rect.top - time_area.px(4.0));
            let plate = Rect::new(
                left + time_area.px(8.0),
                top,
                left + time_area.px(12.0) + time_area.text_width(&text),
                top + time_area.px(14.0),
            );
            list.fill(plate, time_area.theme.raised);
            list.label(
                text,
                plate,
                Font::Caption,
                Align::Centre,
                time_area.theme.text,
            );
            left = plate.right;
        }
    }
}
