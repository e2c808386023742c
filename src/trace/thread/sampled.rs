//! A trace that is only a disassembly with counts of PC samples.

use std::io;

use super::{ClockPairs, Header, Isa, Origin, ThreadBuilder, ThreadTrace};
use crate::trace::cache::Cache;
use crate::trace::{BuildError, Progress, Warnings};

impl ThreadTrace {
    pub fn of_sampled_code(
        isa: Isa,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Self, BuildError> {
        let builder = ThreadBuilder::new(cache.scratch_file()?, isa, progress)?;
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
