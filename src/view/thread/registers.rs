//! The curve of live registers over the lines of the ISA.

use std::ops::Range;

use super::colors::token_color;
use crate::analysis::thread::registers::RegisterUse;
use crate::draw::{Align, Color, DrawList, Font, Rect, Theme};
use crate::state::thread::ThreadDocument;
use crate::text::format::counted;
use crate::trace::thread::{Isa, TokenType};
use crate::view::time_area::{VALUE_GUTTER, whole_px};
use crate::view::value_axis::{ValueAxis, round_step};

/// In points.
const LEAST_LABEL_DISTANCE: f32 = 70.0;
const LEAST_LIMIT_DISTANCE: f32 = 13.0;
const SPILL_HEIGHT: f32 = 8.0;

pub fn register_legend(theme: &Theme) -> [(&'static str, Color); 4] {
    [
        (
            "VGPRs",
            token_color(theme, TokenType::Valu).over(theme.background, 0.7),
        ),
        (
            "AGPRs",
            token_color(theme, TokenType::Matrix).over(theme.background, 0.7),
        ),
        ("SGPRs", theme.strong_text),
        ("Spills", theme.error),
    ]
}

/// Only the functions that ran are drawn. A position is one in their rows.
pub struct RegisterScene<'a> {
    isa: &'a Isa,
    registers: &'a RegisterUse,
    main_loop: Option<&'a Range<usize>>,
    selected_row: Option<usize>,
    theme: &'a Theme,
    area: Rect,
    axis: ValueAxis,
    pixels_per_point: f32,
}

impl<'a> RegisterScene<'a> {
    pub fn of(
        document: &'a ThreadDocument,
        theme: &'a Theme,
        area: Rect,
        pixels_per_point: f32,
    ) -> Self {
        let px = |points| whole_px(points, pixels_per_point);
        let allocated = document.registers.allocated;
        let rect = Rect::new(
            area.left + px(VALUE_GUTTER),
            area.top + px(18.0),
            area.right - px(66.0),
            (area.bottom - px(24.0)).max(area.top + px(19.0)),
        );
        let most = allocated.vector().max(allocated.sgprs).max(1);
        Self {
            isa: &document.thread.details.isa,
            registers: &document.registers,
            main_loop: document
                .flow
                .main_loop
                .map(|index| &document.flow.loops.all[index].rows),
            selected_row: document.selected_row(),
            theme,
            area,
            axis: ValueAxis {
                rect,
                low: 0.0,
                high: 1.12 * f64::from(most),
                is_whole_numbers: true,
            },
            pixels_per_point,
        }
    }

    /// Of rows that share a pixel, the fullest.
    pub fn pick(&self, [x, y]: [f32; 2]) -> Option<usize> {
        self.axis
            .rect
            .contains([x, y])
            .then(|| self.fullest_at(x))?
    }

    pub fn draw(&self, hovered: Option<usize>) -> DrawList {
        let mut list = DrawList::default();
        let plot = self.axis.rect;
        if let Some(rows) = self.main_loop {
            let band = plot
                .with_x(self.x_of(rows.start), self.x_of(rows.end))
                .with_y(self.area.top, plot.bottom);
            list.fill_backdrop(band, self.theme.raised);
            let title = band
                .with_x(band.left + self.px(4.0), plot.right)
                .with_y(band.top, plot.top);
            list.label(
                "Main loop",
                title,
                Font::Caption,
                Align::Left,
                self.theme.weak_text,
            );
        }
        self.axis
            .draw(self.area.left, self.theme, self.pixels_per_point, &mut list);
        self.draw_curves(&mut list);
        self.draw_limits(&mut list);
        self.draw_line_numbers(&mut list);
        self.draw_peak(&mut list);
        for (row, color) in [
            (hovered, self.theme.weak_text),
            (self.selected_row, self.theme.highlight),
        ] {
            if let Some(x) = row
                .filter(|row| self.registers.rows.binary_search(row).is_ok())
                .map(|row| self.x_of(row))
            {
                list.fill(plot.with_x(x, x + self.px(1.0)), color);
            }
        }
        list
    }

    fn px(&self, points: f32) -> f32 {
        whole_px(points, self.pixels_per_point)
    }

    fn x_of(&self, row: usize) -> f32 {
        let rows = &self.registers.rows;
        let plot = self.axis.rect;
        (plot.left
            + plot.width() * rows.partition_point(|&other| other < row) as f32 / rows.len() as f32)
            .round()
    }

    fn fullest_at(&self, x: f32) -> Option<usize> {
        let rows = &self.registers.rows;
        let plot = self.axis.rect;
        let position_of = |x: f32| ((x - plot.left) / plot.width() * rows.len() as f32) as usize;
        let first = position_of(x);
        let end = position_of(x + 1.0).max(first + 1).min(rows.len());
        rows.get(first..end)?
            .iter()
            .copied()
            .max_by_key(|&row| self.registers.live[row].vector())
    }

    fn draw_curves(&self, list: &mut DrawList) {
        let [vgprs, agprs, sgprs, spills] = register_legend(self.theme).map(|(_, color)| color);
        let plot = self.axis.rect;
        for x in (plot.left as i32..plot.right as i32).map(|x| x as f32) {
            let Some(live) = self.fullest_at(x).map(|row| self.registers.live[row]) else {
                continue;
            };
            let column = plot.with_x(x, x + 1.0);
            let y_of = |count: u32| self.axis.y_of(count.into());
            list.fill(column.with_y(y_of(live.vgprs), plot.bottom), vgprs);
            list.fill(column.with_y(y_of(live.vector()), y_of(live.vgprs)), agprs);
            list.fill(
                column.with_y(y_of(live.sgprs) - self.px(1.0), y_of(live.sgprs)),
                sgprs,
            );
        }
        let mut columns =
            Vec::from_iter(self.registers.spill_rows.iter().map(|&row| self.x_of(row)));
        columns.dedup();
        for x in columns {
            list.fill(
                Rect::new(
                    x,
                    plot.bottom - self.px(SPILL_HEIGHT),
                    x + self.px(1.0),
                    plot.bottom,
                ),
                spills,
            );
        }
    }

    /// The most registers with which each number of waves fits a SIMD.
    fn draw_limits(&self, list: &mut DrawList) {
        let target = &self.isa.target;
        let Some(architecture) = target
            .architecture()
            .filter(|own| own.has_unified_agprs || self.registers.allocated.agprs == 0)
        else {
            return;
        };
        let wave_size = self.registers.wave_size;
        let plot = self.axis.rect;
        let mut free_from = plot.top;
        for waves in 1..=architecture.wave_slots {
            let y = self
                .axis
                .y_of(architecture.registers_for(waves, wave_size).into());
            if y >= free_from {
                free_from = y + self.px(LEAST_LIMIT_DISTANCE);
                list.fill(plot.with_y(y, y + 1.0), self.theme.warning.with_alpha(0.5));
                let room = Rect::new(
                    plot.right + self.px(6.0),
                    y - self.px(8.0),
                    self.area.right,
                    y + self.px(8.0),
                );
                list.label(
                    counted(waves, "wave"),
                    room,
                    Font::Caption,
                    Align::Left,
                    self.theme.warning,
                );
            }
        }
    }

    fn draw_line_numbers(&self, list: &mut DrawList) {
        let plot = self.axis.rect;
        let rows = &self.registers.rows;
        let least_step = rows.len() as f32 * self.px(LEAST_LABEL_DISTANCE) / plot.width().max(1.0);
        let step = round_step(least_step.into());
        for &row in rows.iter().step_by(step) {
            let x = self.x_of(row);
            list.fill(
                Rect::new(x, plot.bottom, x + 1.0, plot.bottom + self.px(12.0)),
                self.theme.line,
            );
            let room = Rect::new(
                x + self.px(4.0),
                plot.bottom + self.px(2.0),
                self.area.right,
                self.area.bottom - self.px(4.0),
            );
            list.label(
                self.isa.rows()[row].line,
                room,
                Font::Caption,
                Align::Left,
                self.theme.weak_text,
            );
        }
    }

    fn draw_peak(&self, list: &mut DrawList) {
        let Some(row) = self.registers.peak_row else {
            return;
        };
        let count = self.registers.live[row].vector();
        let x = self.x_of(row);
        let y = self.axis.y_of(count.into());
        list.fill(
            Rect::new(x, y, x + 1.0, y + 1.0).grown(self.px(2.0)),
            self.theme.strong_text,
        );
        let room = Rect::new(
            x + self.px(6.0),
            y - self.px(18.0),
            self.area.right,
            y - self.px(3.0),
        );
        list.label(
            format_args!("Peak, {count}"),
            room,
            Font::Caption,
            Align::Left,
            self.theme.strong_text,
        );
    }
}
