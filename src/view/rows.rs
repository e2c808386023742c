//! Drawing the rows of a timeline. They are worked out in parallel, and listed afterwards.

use std::cell::RefCell;
use std::ops::Range;

use rayon::prelude::*;

use super::bars::{Bar, Inks};
use super::scale::Scale;
use super::scene::{RowBox, Scene};
use super::shade::{Palette, Shader};
use crate::draw::{Cell, DrawList, Rect, Strip};
use crate::trace::{Buckets, Span};

thread_local! {
    static SCRATCH: RefCell<(Buckets, Shader)> = RefCell::default();
}

struct RowContent {
    bars: Vec<Bar>,
    /// The columns that the row's strip and its companion's fill.
    filled: [Range<usize>; 2],
}

impl RowBox {
    /// The front cells, then the back cells of a detailed row, then those of its companion.
    fn cell_rows(&self) -> usize {
        1 + usize::from(self.is_detailed) + usize::from(self.companion.is_some())
    }
}

impl Scene<'_> {
    /// The list for `area`.
    pub fn draw_rows(&self) -> DrawList {
        let (scale, rows) = (self.scale(), self.row_boxes());
        let columns: Vec<Span> = (0..scale.columns()).map(|column| scale.span_of_column(column)).collect();
        let mut list = DrawList::default();
        list.cell_columns = columns.len();
        list.cells = bytemuck::zeroed_vec(columns.len() * rows.iter().map(RowBox::cell_rows).sum::<usize>());

        let mut unclaimed = list.cells.as_mut_slice();
        let claim = |row: &RowBox| unclaimed.split_off_mut(..row.cell_rows() * columns.len());
        let cells: Vec<&mut [Cell]> = rows.iter().filter_map(claim).collect();
        let palettes = [
            Palette::new(&self.look.classes, self.look.waiting_class, self.theme),
            Palette::new(&self.look.companion_classes, None, self.theme),
        ];
        let work_out = |(row, cells)| {
            SCRATCH.with_borrow_mut(|scratch| self.work_out(row, &scale, &columns, &palettes, cells, scratch))
        };
        let contents: Vec<RowContent> = rows.par_iter().zip(cells).map(work_out).collect();

        self.draw_grid(&scale, &mut list);
        let inks = Inks::of(self);
        let mut front_row = 0;
        for (row, RowContent { bars, filled: [own, companion] }) in rows.iter().zip(contents) {
            let back_row = front_row + u32::from(row.is_detailed);
            add_strip(&mut list, row.events, own, [front_row, back_row]);
            if let Some((_, rect)) = row.companion {
                add_strip(&mut list, rect, companion, [back_row + 1; 2]);
            }
            self.draw_bars(&bars, &mut list, &inks);
            front_row += row.cell_rows() as u32;
        }
        self.draw_gutter(&rows, &mut list);
        self.draw_selection(&rows, &scale, &mut list);
        self.draw_measured_band(&scale, &mut list);
        list
    }

    fn work_out(
        &self,
        row: &RowBox,
        scale: &Scale,
        columns: &[Span],
        [palette, companion_palette]: &[Palette; 2],
        cells: &mut [Cell],
        (buckets, shader): &mut (Buckets, Shader),
    ) -> RowContent {
        let (front, rest) = cells.split_at_mut(columns.len());
        let (back, below) = rest.split_at_mut(rest.len().min(columns.len()));
        let mut filled = [0..0, 0..0];
        let (bars, has_rest) = self.split_row(row, scale, buckets);
        if has_rest {
            let back = row.is_detailed.then_some(back);
            filled[0] = shader.shade(self.trace.node(row.node), buckets, columns, palette, front, back);
        }
        if let Some((id, _)) = row.companion {
            let node = self.trace.node(id);
            let span = columns[0].hull(columns[columns.len() - 1]) - node.offset;
            self.trace.summarize(id, scale.level(), span, buckets);

            filled[1] = shader.shade(node, buckets, columns, companion_palette, below, None);
        }
        RowContent { bars, filled }
    }

    /// A line through all rows at the selection's start, and a frame around it in the row that holds it.
    fn draw_selection(&self, rows: &[RowBox], scale: &Scale, list: &mut DrawList) {
        let Some((lane, span)) = self.look.selection else { return };
        let canvas = self.canvas();
        let left = scale.px_from_time(span.start);
        list.fill(
            canvas.with_x(left, left + 1.0).intersection(canvas),
            self.theme.highlight.with_alpha(0.55),
        );
        if let Some(row) = rows.iter().find(|row| self.trace.ancestry(lane).any(|node| node == row.node)) {
            let rect = row.events.with_x(left, (scale.px_from_time(span.end) - 1.0).max(left + 1.0));
            list.outline(rect.grown(self.px(2.0)), self.px(2.0), self.theme.strong_text, canvas);
        }
    }
}

fn add_strip(list: &mut DrawList, band: Rect, columns: Range<usize>, [front_row, back_row]: [u32; 2]) {
    let rect = band.with_x(band.left + columns.start as f32, band.left + columns.end as f32);
    list.strips.extend((!rect.is_empty()).then_some(Strip {
        rect,
        first_column: columns.start as u32,
        front_row,
        back_row,
    }));
}
