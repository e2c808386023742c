//! The faults that thread traces of any format can have.

use crate::trace::Problem;

pub const UNREADABLE_FILE: Problem = Problem {
    kind: "unreadable_file",
    effect: "Files could not be read, or only in part",
    remedy: "Copy or record the trace again.",
};

pub const PACKET_LOSS: Problem = Problem {
    kind: "packet_loss",
    effect: "The GPU lost trace packets, so some tokens and waves are missing",
    remedy: "Trace fewer engines, SIMDs or counters.",
};
