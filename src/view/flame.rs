//! The flame graph, with its root on top.

use super::time_area::whole_px;
use crate::analysis::flame::Flame;
use crate::draw::{Align, Color, DrawList, Font, Rect, Theme};

const ROW_HEIGHT: f32 = 22.0;
const MIN_LABEL_HEIGHT: f32 = 11.0;
const MIN_LABEL_WIDTH: f32 = 28.0;

pub struct FrameStyle {
    pub color: Color,
    pub is_selected: bool,
    /// Whether all of its weight lies in its children.
    pub is_covered: bool,
}

pub struct FlameScene<'a, Kind> {
    pub flame: &'a Flame<Kind>,
    theme: &'a Theme,
    pixels_per_point: f32,
    /// The frames that are at least a pixel wide.
    pub boxes: Vec<(usize, Rect)>,
}

impl<'a, Kind> FlameScene<'a, Kind> {
    /// The frame `root` fills the width. `None` if nothing has any cost.
    pub fn of(
        flame: &'a Flame<Kind>,
        root: usize,
        theme: &'a Theme,
        area: Rect,
        pixels_per_point: f32,
    ) -> Option<Self> {
        if flame.0[0].weight == 0 {
            return None;
        }
        let frames = &flame.0;
        let root = root.min(flame.0.len() - 1);
        let mut above: Vec<usize> =
            std::iter::successors(Some(root), |&it| (it > 0).then(|| frames[it].parent)).collect();
        above.reverse();
        // Each with its depth and its edges.
        let left = f64::from(area.left);
        let right = f64::from(area.right);
        let mut placed: Vec<_> = above
            .iter()
            .enumerate()
            .map(|(depth, &frame)| (frame, depth, left, right))
            .collect();
        let px_per_weight = (right - left) / frames[root].weight.max(1) as f64;
        let mut next = placed.len() - 1;
        while let Some(&(frame, depth, mut left, _)) = placed.get(next) {
            let widths = frames[frame]
                .children
                .iter()
                .map(|&child| (child, frames[child].weight as f64 * px_per_weight));
            for (child, width) in widths.take_while(|&(_, width)| width >= 1.0) {
                placed.push((child, depth + 1, left, left + width));
                left += width;
            }
            next += 1;
        }
        let rows = placed.last().map_or(1, |&(_, depth, ..)| depth + 1) as f32;
        let height = (area.height() / rows)
            .min(whole_px(ROW_HEIGHT, pixels_per_point))
            .floor()
            .max(1.0);
        let rect = |(frame, depth, left, right): (usize, usize, f64, f64)| {
            let top = area.top + depth as f32 * height;
            (
                frame,
                Rect::new(left.round() as f32, top, right.round() as f32, top + height),
            )
        };
        Some(Self {
            flame,
            theme,
            pixels_per_point,
            boxes: placed.into_iter().map(rect).collect(),
        })
    }

    pub fn pick(&self, point: [f32; 2]) -> Option<usize> {
        self.boxes
            .iter()
            .find(|(_, rect)| rect.contains(point))
            .map(|&(frame, _)| frame)
    }

    pub fn draw(&self, hovered: Option<usize>, style_of: impl Fn(&Kind) -> FrameStyle) -> DrawList {
        let px = |points| whole_px(points, self.pixels_per_point);
        let mut list = DrawList::default();
        for &(index, rect) in &self.boxes {
            let frame = &self.flame.0[index];
            let gap = f32::from(u8::from(rect.width() > 2.0));
            let rect = Rect::new(rect.left, rect.top, rect.right - gap, rect.bottom - 1.0);
            let FrameStyle {
                color,
                is_selected,
                is_covered,
            } = style_of(&frame.kind);
            list.fill(rect, color);
            if !frame.children.is_empty() && is_covered {
                // Stands for the children that are too narrow to draw.
                list.fill_backdrop(
                    rect.with_y(rect.bottom + 1.0, rect.bottom + 1.0 + rect.height()),
                    self.theme.raised,
                );
            }
            if is_selected || hovered == Some(index) {
                list.outline(
                    rect,
                    px(1.0),
                    if is_selected {
                        self.theme.highlight
                    } else {
                        self.theme.strong_text
                    },
                    rect,
                );
            }
            if rect.height() >= px(MIN_LABEL_HEIGHT) && rect.width() >= px(MIN_LABEL_WIDTH) {
                let room = rect.with_x(rect.left + px(4.0), rect.right - px(2.0));
                let characters = (room.width() / (Font::ADVANCE * self.pixels_per_point)) as usize;
                let is_cut = frame.name.chars().nth(characters).is_some();
                let (kept, ellipsis) = if is_cut {
                    (characters - 1, "…")
                } else {
                    (characters, "")
                };
                list.label(
                    format_args!("{:.kept$}{ellipsis}", frame.name),
                    room,
                    Font::Code,
                    Align::Left,
                    color.legible_text(),
                );
            }
        }
        list
    }
}
