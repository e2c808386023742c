//! The names of the rows: a column for each depth, in which a group spans its rows.

use super::scene::{RowBox, Scene, gutter_columns};
use crate::draw::{Align, DrawList, Font, Rect};
use crate::trace::NodeId;

const MIN_NAMED_HEIGHT: f32 = 9.5;
const NAME_HEIGHT: f32 = 19.0;

#[derive(Clone, Copy, Debug)]
pub struct NameBox {
    pub node: NodeId,
    pub depth: usize,
    pub rect: Rect,
    /// That of its first row in view, with which its name lines up.
    pub row_height: f32,
    /// Whether its children have rows.
    pub is_open: bool,
}

impl Scene<'_> {
    pub(super) fn name_boxes(&self, rows: &[RowBox]) -> Vec<NameBox> {
        let mut edges = vec![self.area.left];
        let mut points = 0.0;
        for width in gutter_columns(self.label_lengths) {
            points += width;
            edges.push(self.area.left + self.px(points));
        }
        let mut boxes: Vec<NameBox> = Vec::new();
        let mut latest_at_depth = vec![usize::MAX; edges.len()];
        for row in rows.iter().filter(|_| !self.label_lengths.is_empty()) {
            let row_depth = self.trace.ancestry(row.node).count() - 1;
            for (node, depth) in self.trace.ancestry(row.node).zip((0..=row_depth).rev()) {
                match boxes
                    .get_mut(latest_at_depth[depth])
                    .filter(|latest| latest.node == node)
                {
                    Some(latest) => latest.rect.bottom = row.whole.bottom,
                    None => {
                        let is_open = node != row.node;
                        let right = if is_open {
                            edges[depth + 1]
                        } else {
                            self.canvas().left
                        };
                        latest_at_depth[depth] = boxes.len();
                        boxes.push(NameBox {
                            node,
                            depth,
                            rect: row.whole.with_x(edges[depth], right),
                            row_height: row.whole.height(),
                            is_open,
                        });
                    }
                }
            }
        }
        boxes
    }

    pub(super) fn draw_gutter(&self, rows: &[RowBox], list: &mut DrawList) {
        let theme = self.theme;
        let min_height = self.pixels_per_point * MIN_NAMED_HEIGHT;
        for name in self.name_boxes(rows) {
            let node = self.trace.node(name.node);
            let rect = name.rect;
            let is_group = !node.children.is_empty();
            if rect.height() < min_height {
                continue;
            }
            if is_group {
                let right = if name.depth == 0 {
                    self.area.right
                } else {
                    self.canvas().left
                };
                let color = if name.depth == 0 {
                    theme.line
                } else {
                    theme.grid
                };
                let line = Rect::new(rect.left, rect.bottom - 1.0, right, rect.bottom);
                // Rows too thin for a gap would otherwise run from one engine into the next.
                list.fill(line, color);
            }
            // A group's name stays in view while any of its rows is.
            let height = if name.row_height >= min_height {
                name.row_height
            } else {
                self.px(NAME_HEIGHT).min(rect.height())
            };
            let top = rect.top.max(self.area.top).min(rect.bottom - height);
            let line = rect.with_y(top, top + height - 1.0);
            let color = if name.depth == 0 {
                theme.text
            } else {
                theme.weak_text
            };
            let indent = self.px(if is_group { 20.0 } else { 6.0 });
            list.label(
                &node.label,
                line.with_x(line.left + indent, line.right),
                Font::Caption,
                Align::Left,
                color,
            );
            if is_group {
                self.draw_chevron(
                    [line.left + self.px(11.0), line.middle_y()],
                    name.is_open,
                    list,
                );
            }
        }
    }

    fn draw_chevron(&self, [x, y]: [f32; 2], points_down: bool, list: &mut DrawList) {
        let corners = [[-3.0, -1.5], [0.0, 1.5], [3.0, -1.5]].map(|[across, along]: [f32; 2]| {
            let [right, down] = if points_down {
                [across, along]
            } else {
                [along, across]
            };
            [
                x + right * self.pixels_per_point,
                y + down * self.pixels_per_point,
            ]
        });
        list.stroke(corners, 1.2 * self.pixels_per_point, self.theme.weak_text);
    }
}
