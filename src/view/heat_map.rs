//! A grid of values as colours. Where cells would be too small to see, neighbours share one, which
//! shows the greatest of them.

use super::time_area::whole_px;
use crate::draw::{Align, DrawList, Font, Rect, Theme};

/// In points.
const SMALLEST_CELL: f32 = 3.0;
const TALLEST_CELL: f32 = 28.0;
const LEFT_MARGIN: f32 = 62.0;
const TOP_MARGIN: f32 = 18.0;

#[derive(Clone, Debug, Default)]
pub struct HeatMap {
    pub column_names: Vec<String>,
    pub row_names: Vec<String>,
    /// Each with its column and its row. A place without one stays empty.
    pub values: Vec<([usize; 2], f64)>,
}

pub struct HeatMapScene<'a> {
    map: &'a HeatMap,
    theme: &'a Theme,
    area: Rect,
    grid: Rect,
    pixels_per_point: f32,
    /// How many columns and how many rows share a cell.
    sharing: [usize; 2],
    /// Of cells, across and down.
    counts: [usize; 2],
    /// Row by row: the position of the greatest value in each cell.
    cells: Vec<Option<usize>>,
}

impl<'a> HeatMapScene<'a> {
    pub fn new(map: &'a HeatMap, theme: &'a Theme, area: Rect, pixels_per_point: f32) -> Self {
        let px = |points| whole_px(points, pixels_per_point);
        let sizes = [map.column_names.len(), map.row_names.len()];
        let top = area.top + px(TOP_MARGIN);
        let grid = Rect::new(
            area.left + px(LEFT_MARGIN),
            top,
            area.right,
            area.bottom.min(top + px(TALLEST_CELL) * sizes[1] as f32),
        );
        let room = [grid.width(), grid.height()]
            .map(|length| ((length / px(SMALLEST_CELL)) as usize).max(1));
        let sharing = [0, 1].map(|axis| sizes[axis].div_ceil(room[axis]).max(1));
        let counts = [0, 1].map(|axis| sizes[axis].div_ceil(sharing[axis]).max(1));
        let mut cells = vec![None::<usize>; counts[0] * counts[1]];
        for (position, &([column, row], value)) in map.values.iter().enumerate() {
            let cell = &mut cells[row / sharing[1] * counts[0] + column / sharing[0]];
            if cell.is_none_or(|other| value > map.values[other].1) {
                *cell = Some(position);
            }
        }
        Self {
            map,
            theme,
            area,
            grid,
            pixels_per_point,
            sharing,
            counts,
            cells,
        }
    }

    /// The position among the values of the one that is shown there.
    pub fn pick(&self, at: [f32; 2]) -> Option<usize> {
        let cell = (0..self.cells.len()).find(|&cell| self.rect_of(cell).contains(at))?;
        self.cells[cell]
    }

    pub fn rect_of(&self, cell: usize) -> Rect {
        let x = |column: usize| {
            (self.grid.left + self.grid.width() * column as f32 / self.counts[0] as f32).round()
        };
        let y = |row: usize| {
            (self.grid.top + self.grid.height() * row as f32 / self.counts[1] as f32).round()
        };
        let column = cell % self.counts[0];
        let row = cell / self.counts[0];
        Rect::new(x(column), y(row), x(column + 1), y(row + 1))
    }

    /// Colours run from 0 to the greatest value. `in_words` labels a cell that has room.
    pub fn draw(&self, hovered: Option<usize>, in_words: impl Fn(f64) -> String) -> DrawList {
        let mut list = DrawList::default();
        let px = |points| whole_px(points, self.pixels_per_point);
        let greatest = self
            .map
            .values
            .iter()
            .map(|&(_, value)| value)
            .fold(f64::MIN_POSITIVE, f64::max);
        for (cell, position) in self
            .cells
            .iter()
            .enumerate()
            .filter_map(|(cell, position)| Some((cell, (*position)?)))
        {
            let value = self.map.values[position].1;
            let mut rect = self.rect_of(cell);
            rect.right -= f32::from(u8::from(rect.width() > px(8.0)));
            rect.bottom -= f32::from(u8::from(rect.height() > px(8.0)));
            let color = self
                .theme
                .warning
                .over(self.theme.raised, (value / greatest) as f32);
            list.fill(rect, color);
            if hovered == Some(position) {
                list.outline(rect, px(1.0), self.theme.strong_text, rect);
            }
            if rect.width() >= px(44.0) && rect.height() >= px(14.0) {
                list.label(
                    in_words(value),
                    rect,
                    Font::Caption,
                    Align::Centre,
                    color.legible_text(),
                );
            }
        }
        self.draw_names(&mut list);
        list
    }

    /// As many as have room.
    fn draw_names(&self, list: &mut DrawList) {
        let px = |points| whole_px(points, self.pixels_per_point);
        let color = self.theme.weak_text;
        let mut free_from = self.grid.left;
        for (column, name) in self
            .map
            .column_names
            .iter()
            .step_by(self.sharing[0])
            .enumerate()
        {
            let cell = self.rect_of(column);
            let width = px(name.chars().count() as f32 * Font::ADVANCE);
            let left = cell.left + ((cell.width() - width) / 2.0).max(0.0);
            if left >= free_from && left + width <= self.area.right {
                list.label(
                    name,
                    Rect::new(left, self.area.top, left + width, self.grid.top),
                    Font::Caption,
                    Align::Centre,
                    color,
                );
                free_from = left + width + px(8.0);
            }
        }
        let mut free_from = self.area.top;
        for (row, name) in self
            .map
            .row_names
            .iter()
            .step_by(self.sharing[1])
            .enumerate()
        {
            let middle = self.rect_of(row * self.counts[0]).middle_y();
            let room = Rect::new(
                self.area.left,
                middle - px(7.0),
                self.grid.left - px(6.0),
                middle + px(7.0),
            );
            if room.top >= free_from {
                list.label(name, room, Font::Caption, Align::Right, color);
                free_from = room.bottom;
            }
        }
    }
}
