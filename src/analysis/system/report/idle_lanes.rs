//! The finding that PC samples of vector instructions have few active lanes.

use crate::analysis::report::{Finding, percent, ratio};
use crate::analysis::system::samples::SampleReport;
use crate::analysis::thread::report::LEAST_SAMPLES;
use crate::table::Spot;
use crate::text::format::grouped;

const LOW_LANE_USE: f64 = 0.7;

pub fn idle_lanes(samples: &SampleReport) -> Option<Finding> {
    let (count, active, Some(all)) = samples.lanes else {
        return None;
    };
    (count >= LEAST_SAMPLES && ratio(active, all) < LOW_LANE_USE).then(|| Finding {
        id: "idle_lanes",
        title: "Vector instructions leave lanes idle".to_owned(),
        share: ratio(count, samples.total) * (1.0 - ratio(active, all)),
        evidence: format!(
            "In {} samples of vector instructions, {:.1} of {:.0} lanes were active ({}).",
            grouped(count), ratio(active, count), ratio(all, count), percent(active, all)
        ),
        advice: "Make the workgroup a multiple of the wave size, and arrange the data so that a wave's lanes take one branch.".to_owned(),
        spot: Some(Spot::PcSamples),
    })
}
