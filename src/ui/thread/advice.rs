//! How to record what a thread trace lacks.

pub const NO_WORK_ON_TARGET_CU: &str = "No instructions were traced: the target CU got no work. Record again with \
    --att-target-cu set to a CU that Global View shows as busy, or with a larger grid.";

pub const NO_DEBUG_INFORMATION: &str = "The kernel was built without debug information. Compile it with -g or \
    -gline-tables-only (Triton adds it unless TRITON_DISABLE_LINE_INFO is set), and record again.";
