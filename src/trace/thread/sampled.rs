//! A trace that is only a disassembly with counts of PC samples.

use std::io;

use super::{ClockPairs, Header, Instruction, Isa, Origin, ThreadBuilder, ThreadTrace};
use crate::trace::cache::Cache;
use crate::trace::{BuildError, Progress, Warnings};

/// It decides nothing where there are no waves.
const ANY_GFXIP: u32 = 9;

impl ThreadTrace {
    pub fn of_sampled_code(
        rows: &[Instruction],
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Self, BuildError> {
        let builder = ThreadBuilder::new(
            cache.scratch_file()?,
            Isa::new(rows.to_vec()),
            ANY_GFXIP,
            progress,
        )?;
        let header = Header {
            origin: Origin::Samples,
            synthetic: false,
            records_stall: true,
            pc_sampling: true,
            listed_waves: 0,
            clocks: ClockPairs::default(),
        };
        Ok(
            Self::open(&builder.finish(header, cache, Warnings::default())?)
                .map_err(io::Error::other)?,
        )
    }
}
