//! The axes and rows of a thread trace, and the panels that its commands open by themselves.

use crate::state::panel::{AxisId, PanelId, RowsId};

/// Bounded by the clock range.
pub const WAVE_AXIS: AxisId = AxisId(0);
pub const GLOBAL_AXIS: AxisId = AxisId(1);
pub const PLOT_AXIS: AxisId = AxisId(2);

/// The wave slots of the traced CUs.
pub const TOKEN_ROWS: RowsId = RowsId(0);
pub const PIPE_ROWS: RowsId = RowsId(1);
/// The wave slots of all CUs.
pub const WAVE_ROWS: RowsId = RowsId(2);

pub const COMPUTE_UNIT: PanelId = PanelId("compute-unit");
pub const UTILIZATION: PanelId = PanelId("utilization");
pub const GLOBAL: PanelId = PanelId("global");
pub const COMPARISON: PanelId = PanelId("comparison");

pub const FINDINGS: PanelId = PanelId("findings");
