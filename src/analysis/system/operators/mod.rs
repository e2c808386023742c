//! From GPU work to the operators, shapes, modules and lines of Python that launched it.

pub mod charts;
mod context;
mod cost;
mod family;
mod forward;
mod inputs;
mod key_text;
mod shapes;
mod tables;
mod usage;

pub use context::{Contexts, MODULE_SEPARATOR, Pass, is_frame_of_program};
pub use family::Family;
pub use inputs::{Element, Inputs, Signature, operator_name};
pub use shapes::{Shape, ShapeRow, shape_rows};
pub use tables::{Grouping, group_table, shape_table};
pub use usage::{Label, Labeller, Owner, Sum, Usage, peaks_of};
