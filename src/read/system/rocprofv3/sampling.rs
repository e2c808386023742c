//! PC samples, which take their kernel and their agent from their dispatch.

use std::io;

use super::run::Run;
use super::tree::UNKNOWN;
use crate::trace::Time;
use crate::trace::system::{Feed, PcSample, Site, TrackKind, stored, unstored};

pub const TYPE_PREFIX: &str = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_TYPE_";
pub const REASON_PREFIX: &str = "ROCPROFILER_PC_SAMPLING_INSTRUCTION_NOT_ISSUED_REASON_";

impl Run<'_> {
    /// `sample` has its time, its dispatch and its numbers, and `site` all but its kernel.
    pub fn sample(
        &mut self,
        feed: &mut Feed,
        mut sample: PcSample,
        site: Site,
        [kind, reason]: [&str; 2],
        has_mask: bool,
    ) -> io::Result<()> {
        let dispatch = unstored(sample.dispatch).and_then(|id| self.known(id));
        let ids = dispatch.map_or([UNKNOWN; 2], |dispatch| [dispatch.agent, dispatch.queue]);
        let gpu = self
            .tree
            .agents
            .get(&ids[0])
            .or_else(|| self.tree.agents.values().find(|agent| agent.is_gpu));
        let name = feed.name(if site.instruction.is_empty() {
            "(not decoded)"
        } else {
            &site.instruction
        });
        let track = self.tree.track(feed, TrackKind::PcSamples, ids, "");
        sample.track = track.0 as i64;
        sample.site = feed.site(Site {
            kernel: dispatch.map(|dispatch| dispatch.name),
            ..site
        }) as i64;
        // A Radeon says 32, and can still run a kernel built for 64.
        let wave_size = if sample.exec_mask >> 32 != 0 {
            Some(64)
        } else {
            gpu.and_then(|gpu| gpu.wave_size)
        };
        sample.wave_size = stored(has_mask.then(|| wave_size.unwrap_or(0)));
        sample.kind = self
            .texts
            .add(kind.trim_start_matches(TYPE_PREFIX).as_bytes())?;
        // The reason of an issued sample is filler.
        sample.reason = self.texts.add(
            if unstored(sample.issued) == Some(0) {
                reason.trim_start_matches(REASON_PREFIX)
            } else {
                ""
            }
            .as_bytes(),
        )?;
        let record = self.samples.push(bytemuck::cast_slice(&[sample]))?;
        feed.pc_sample(track, Time(sample.time), name, record)
    }
}
