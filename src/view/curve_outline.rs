//! The line along a curve, as quads.

use super::value_axis::ValueAxis;
use crate::analysis::curve::Spread;
use crate::draw::{Color, Quad, Rect};

/// A line along the greatest values, and with `shows_spread` a veil from it down to the least.
pub(super) fn outline(
    spreads: &[Spread],
    axis: &ValueAxis,
    color: Color,
    width: f32,
    shows_spread: bool,
) -> Vec<Quad> {
    let clip = axis
        .rect
        .with_y(axis.rect.top - width, axis.rect.bottom + width);
    let mut veil = Vec::<Quad>::new();
    let mut line = Vec::<Quad>::new();
    let add = |quads: &mut Vec<Quad>, rect: Rect, color| match (
        quads.last_mut(),
        rect.intersection(clip),
    ) {
        (_, rect) if rect.is_empty() => {}
        (Some(last), rect) if last.rect.with_x(last.rect.right, rect.right) == rect => {
            last.rect.right = rect.right
        }
        (_, rect) => quads.push(Quad { rect, color }),
    };
    let mut before = None;
    for (column, spread) in spreads.iter().enumerate() {
        let y = (!spread.is_none()).then(|| axis.y_of(spread.max.into()));
        if let Some(y) = y {
            let x = axis.rect.left + column as f32;
            let before = before.unwrap_or(y);
            let bottom = axis.y_of(spread.min.into());
            add(
                &mut line,
                Rect::new(x, y.min(before) - width, x + 1.0, y.max(before) + 1.0),
                color,
            );
            if shows_spread && bottom > y.max(before) {
                add(
                    &mut veil,
                    Rect::new(x, y + 1.0, x + 1.0, bottom + 1.0),
                    color.with_alpha(0.2),
                );
            }
        }
        before = y;
    }
    veil.extend(line);
    veil
}
