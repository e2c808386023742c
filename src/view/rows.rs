//! Drawing the rows of a timeline. They are worked out in parallel, and listed afterwards.

use std::cell::RefCell;
use std::ops::Range;

use rayon::iter::repeat_n;
use rayon::prelude::*;

use super::bars::Inks;
use super::columns::Columns;
use super::scale::Scale;
use super::scene::{RowBox, Scene};
use super::shade::{Palette, Shader};
use crate::draw::{Align, Cell, DrawList, Font, Rect, Strip};
use crate::trace::{Buckets, NodeId};

const CELLS_IN_A_JOB: usize = 1 << 16;

thread_local! {
    static SCRATCH: RefCell<(Buckets, Shader)> = RefCell::default();
}

/// A row's events, or its companion's: the unit of parallel work.
struct Band<'a> {
    row: &'a RowBox,
    companion: Option<NodeId>,
    rect: Rect,
    /// The first of its rows of cells: the front one, then the back one if it has two.
    first_cell_row: u32,
    cell_rows: u32,
}

struct BandContent {
    bars: DrawList,
    filled_columns: Range<usize>,
}

/// What all bands of a frame share.
struct Shared {
    /// For thin rows, then for detailed ones.
    columns: [Columns; 2],
    palette: Palette,
    companion_palette: Palette,
    mark_palette: Palette,
    /// For events, then for lanes of marks.
    inks: [Inks; 2],
}

fn bands_of(rows: &[RowBox]) -> Vec<Band<'_>> {
    let mut next_cell_row = 0;
    let mut bands = Vec::new();
    for row in rows {
        let own = (None, row.events, 1 + u32::from(row.is_detailed));
        for (companion, rect, cell_rows) in [own]
            .into_iter()
            .chain(row.companion.map(|(id, rect)| (Some(id), rect, 1)))
        {
            bands.push(Band {
                row,
                companion,
                rect,
                first_cell_row: next_cell_row,
                cell_rows,
            });
            next_cell_row += cell_rows;
        }
    }
    bands
}

impl Scene<'_> {
    /// The list for `area`.
    pub fn draw_rows(&self) -> DrawList {
        let scale = self.scale();
        let rows = self.row_boxes();
        let bands = bands_of(&rows);
        let cell_count = scale.columns()
            * bands
                .iter()
                .map(|band| band.cell_rows as usize)
                .sum::<usize>();
        let mut list = DrawList::default();
        list.cell_columns = scale.columns();
        let (shared, ()) = rayon::join(
            || self.shared(scale),
            || {
                list.cells
                    .par_extend(repeat_n(Cell::EMPTY, cell_count).with_min_len(CELLS_IN_A_JOB))
            },
        );

        let mut unclaimed = list.cells.as_mut_slice();
        let claim =
            |band: &Band<'_>| unclaimed.split_off_mut(..band.cell_rows as usize * scale.columns());
        let cells: Vec<&mut [Cell]> = bands.iter().filter_map(claim).collect();
        let work_out = |(band, cells)| {
            SCRATCH.with_borrow_mut(|scratch| self.work_out(band, &shared, cells, scratch))
        };
        let contents: Vec<BandContent> = bands
            .par_iter()
            .zip(cells)
            .with_max_len(1)
            .map(work_out)
            .collect();

        self.draw_grid(&scale, &mut list);
        list.quads
            .reserve(contents.iter().map(|it| it.bars.quads.len()).sum());
        for (band, content) in bands.iter().zip(contents) {
            list.strips.extend(band.strip(content.filled_columns));
            list.add_quads_and_labels(content.bars);
        }
        self.draw_gutter(&rows, &mut list);
        self.draw_selection(&rows, &scale, &mut list);
        self.draw_measured_band(&scale, &mut list);
        list
    }

    fn shared(&self, scale: Scale) -> Shared {
        Shared {
            columns: [scale.coarser(), scale].each_ref().map(Columns::new),
            palette: Palette::new(&self.look.classes, self.look.waiting_class, self.theme),
            companion_palette: Palette::new(&self.look.companion_classes, None, self.theme),
            mark_palette: Palette::new(&self.look.mark_classes, None, self.theme),
            inks: [&self.look.classes, &self.look.mark_classes]
                .map(|classes| Inks::new(classes, self.theme)),
        }
    }

    /// A blank row would say that nothing ran.
    fn draw_placeholder(
        &self,
        Band {
            row,
            companion,
            rect,
            ..
        }: &Band<'_>,
    ) -> DrawList {
        let mut list = DrawList::default();
        list.fill(*rect, self.theme.raised);
        if row.is_detailed && companion.is_none() {
            list.label(
                "Summarizing…",
                row.whole,
                Font::Caption,
                Align::Centre,
                self.theme.weak_text,
            );
        }
        list
    }

    fn work_out(
        &self,
        band: &Band<'_>,
        shared: &Shared,
        cells: &mut [Cell],
        (buckets, shader): &mut (Buckets, Shader),
    ) -> BandContent {
        if self.is_awaited(band.row) {
            return BandContent {
                bars: self.draw_placeholder(band),
                filled_columns: 0..0,
            };
        }
        let row = band.row;
        let node = self.trace.node(band.companion.unwrap_or(band.row.node));
        let ((bars, has_strip), palette) = match band.companion {
            Some(id) => {
                self.trace.summarize_again(
                    id,
                    row.scale.level(),
                    row.scale.span_of_columns() - node.offset,
                    buckets,
                );
                ((Vec::new(), true), &shared.companion_palette)
            }
            None if node.holds_marks => (self.split_row(row, buckets), &shared.mark_palette),
            None => (self.split_row(row, buckets), &shared.palette),
        };
        let columns = &shared.columns[usize::from(row.is_detailed)];
        let (front, back) = cells.split_at_mut(columns.count());
        let back = Some(back).filter(|back| !back.is_empty());
        let filled_columns = if has_strip && !buckets.is_blank() {
            let window = columns.over(buckets, node.offset);
            shader.add_up(node, buckets, &window, palette);
            if let Some(recolor) = &self.look.recolor {
                shader.recolor(buckets, &window, |name| recolor(row.node, name));
            }
            shader.shade(node, &window, palette, front, back)
        } else {
            0..0
        };
        let mut list = DrawList::default();
        self.draw_bars(
            row,
            &bars,
            &mut list,
            &shared.inks[usize::from(node.holds_marks)],
        );
        BandContent {
            bars: list,
            filled_columns,
        }
    }
}

impl Band<'_> {
    fn strip(&self, columns: Range<usize>) -> Option<Strip> {
        let rect = self.rect.with_x(
            self.rect.left + columns.start as f32,
            self.rect.left + columns.end as f32,
        );
        let front_row = self.first_cell_row;
        let back_row = self.first_cell_row + self.cell_rows - 1;
        (!rect.is_empty()).then_some(Strip {
            rect,
            first_column: columns.start as u32,
            front_row,
            back_row,
        })
    }
}
