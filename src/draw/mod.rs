//! What to draw, as plain data.

mod color;
pub mod fonts;
mod list;
mod rect;
mod theme;

pub use color::Color;
pub use fonts::Font;
pub use list::{Align, Cell, DrawList, Label, Quad, Strip, Stroke};
pub use rect::Rect;
pub use theme::{Theme, ThemeName};
