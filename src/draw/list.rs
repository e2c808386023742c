//! The list of one canvas. Its layers are drawn in the order of its fields.

use std::fmt::{Display, Write};
use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::color::Color;
use super::fonts::Font;
use super::rect::Rect;

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Quad {
    pub rect: Rect,
    pub color: Color,
}

/// One pixel column of a strip: a colour, and how far up from the bottom it reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Cell(Color);

impl Cell {
    pub const EMPTY: Self = Self(Color([0; 4]));

    /// `color` is opaque.
    #[inline]
    pub fn full(color: Color) -> Self {
        Self(color)
    }

    #[inline]
    pub fn new(color: Color, fill: f32) -> Self {
        Self(color.with_alpha(fill))
    }

    /// 255 reaches the top.
    #[inline]
    pub fn filled_to(self, fill: u8) -> Self {
        let Self(Color([red, green, blue, _])) = self;
        Self(Color([red, green, blue, fill]))
    }
}

/// One quad that shows a row of cells, a pixel each.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Strip {
    pub rect: Rect,
    /// The column of the cell at `rect.left`.
    pub first_column: u32,
    pub front_row: u32,
    /// Shows above the front row's fill. It may be the same row.
    pub back_row: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stroke {
    /// In [`DrawList::points`].
    pub points: Range<usize>,
    pub width: f32,
    pub color: Color,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// One line of text, centred vertically in `rect` and cut at its sides.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    text: Range<usize>,
    pub rect: Rect,
    pub font: Font,
    pub align: Align,
    pub color: Color,
}

/// Coordinates are physical pixels of the whole target.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawList {
    pub backdrop: Vec<Quad>,
    pub strips: Vec<Strip>,
    pub quads: Vec<Quad>,
    pub strokes: Vec<Stroke>,
    pub labels: Vec<Label>,
    /// Rows of `cell_columns` cells.
    pub cells: Vec<Cell>,
    pub cell_columns: usize,
    pub points: Vec<[f32; 2]>,
    text: String,
}

impl DrawList {
    pub fn fill_backdrop(&mut self, rect: Rect, color: Color) {
        self.backdrop
            .extend((!rect.is_empty()).then_some(Quad { rect, color }));
    }

    pub fn fill(&mut self, rect: Rect, color: Color) {
        self.quads
            .extend((!rect.is_empty()).then_some(Quad { rect, color }));
    }

    /// A frame just inside `rect`, cut to `clip`.
    pub fn outline(&mut self, rect: Rect, width: f32, color: Color, clip: Rect) {
        let Rect {
            left,
            top,
            right,
            bottom,
        } = rect;
        let across = [
            rect.with_y(top, top + width),
            rect.with_y(bottom - width, bottom),
        ];
        for side in across.into_iter().chain([
            rect.with_x(left, left + width),
            rect.with_x(right - width, right),
        ]) {
            self.fill(side.intersection(clip), color);
        }
    }

    pub fn stroke(&mut self, points: impl IntoIterator<Item = [f32; 2]>, width: f32, color: Color) {
        let first = self.points.len();
        self.points.extend(points);
        self.strokes.push(Stroke {
            points: first..self.points.len(),
            width,
            color,
        });
    }

    pub fn label(
        &mut self,
        text: impl Display,
        rect: Rect,
        font: Font,
        align: Align,
        color: Color,
    ) {
        let first = self.text.len();
        // Writing to a `String` cannot fail.
        let _ = write!(self.text, "{text}");
        self.labels.push(Label {
            text: first..self.text.len(),
            rect,
            font,
            align,
            color,
        });
    }

    pub fn add_quads_and_labels(&mut self, other: Self) {
        let shift = self.text.len();
        let shifted = |label: Label| Label {
            text: label.text.start + shift..label.text.end + shift,
            ..label
        };
        self.quads.extend(other.quads);
        self.labels.extend(other.labels.into_iter().map(shifted));
        self.text += &other.text;
    }

    pub fn text_of(&self, label: &Label) -> &str {
        &self.text[label.text.clone()]
    }

    pub fn quad_count(&self) -> usize {
        self.backdrop.len() + self.strips.len() + self.quads.len()
    }
}
