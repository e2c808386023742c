//! Stitching finished waves, and packing them into the store.

use std::collections::BTreeMap;

use super::code::Listing;
use super::draft::{Draft, WaveSink};
use super::record::WavePlace;
use super::stitch::{Irregularities, Stitcher};
use crate::trace::thread::{SlotPlace, ThreadBuilder, WaveWriter};
use crate::trace::{BuildError, Problem, Warnings};

const CODE_MISMATCH: Problem = Problem {
    kind: "code_mismatch",
    effect: "Waves stop fitting their code, and have no instructions from there to their next recorded address",
    remedy: "Packets may have been lost, or the code objects are of another build.",
};

const PASSED_OVER: Problem = Problem {
    kind: "instruction_without_token",
    effect: "Instructions left no token where the code has them, and were passed over",
    remedy: "They may have had no active lane. If the counts look wrong, check that the code objects are of this run.",
};
const MISSING_CODE_OBJECT: Problem = Problem {
    kind: "missing_code_object",
    effect: "Tokens ran in code objects that are missing, and have a type but no instruction",
    remedy: "Copy the run's *_code_object_id_*.out files into the folder of its .att files.",
};
const UNMAPPED_CODE: Problem = Problem {
    kind: "unmapped_code",
    effect: "Tokens ran at addresses that the stream puts in no code object, and have no instruction",
    remedy: "Its first packets may be lost, or the profiler is older than rocprofv3.",
};

struct SlotWriter<'a> {
    writer: WaveWriter<'a>,
    waves: u32,
}

/// Of one engine.
pub struct WaveStore<'a> {
    engine: u32,
    builder: &'a ThreadBuilder<'a>,
    stitcher: Stitcher<'a>,
    slots: BTreeMap<SlotPlace, SlotWriter<'a>>,
}

impl<'a> WaveStore<'a> {
    pub fn new(engine: u32, builder: &'a ThreadBuilder<'a>, stitcher: Stitcher<'a>) -> Self {
        Self {
            engine,
            builder,
            stitcher,
            slots: BTreeMap::new(),
        }
    }

    /// Returns how many waves it took.
    pub fn finish(self, warnings: &Warnings) -> Result<usize, BuildError> {
        warn_of(
            &self.stitcher.irregularities,
            self.stitcher.listing,
            warnings,
        );
        let mut waves = 0;
        for (place, slot) in self.slots {
            waves += slot.waves as usize;
            self.builder.add_slot(place, vec![slot.writer.finish()?])?;
        }
        Ok(waves)
    }
}

impl WaveSink for WaveStore<'_> {
    fn take(&mut self, place: WavePlace, draft: &mut Draft) -> Result<(), BuildError> {
        let key = SlotPlace {
            engine: self.engine,
            simd: place.simd.into(),
            slot: place.slot.into(),
        };
        let slot = self.slots.entry(key).or_insert_with(|| SlotWriter {
            writer: self.builder.wave_writer(),
            waves: 0,
        });
        draft.end_if_cut_off();
        self.stitcher.stitch(draft);
        draft.wave.cu = Some(place.cu.into());
        draft.wave.wid = slot.waves;
        slot.waves += 1;
        Ok(slot.writer.push(&draft.wave)?)
    }
}

fn warn_of(irregularities: &Irregularities, listing: &Listing, warnings: &Warnings) {
    for (line, &count) in &irregularities.mismatches {
        warnings.add(CODE_MISMATCH, count, format_args!("line {line}"));
    }
    for (line, &count) in &irregularities.passed_over {
        warnings.add(PASSED_OVER, count, format_args!("line {line}"));
    }
    for (place, &tokens) in &irregularities.unlisted {
        let address = place.address;
        match place.object {
            None => warnings.add(UNMAPPED_CODE, tokens, format_args!("{address:#x}")),
            Some(id) if !listing.has_object(id) => {
                warnings.add(MISSING_CODE_OBJECT, tokens, format_args!("id {id}"))
            }
            Some(id) => warnings.add(
                CODE_MISMATCH,
                tokens.min(1),
                format_args!("code object {id} has no instruction at {address:#x}"),
            ),
        }
    }
}
