//! What a trace holds.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::trace::Warning;
use crate::trace::thread::{ThreadTrace, TokenType};

#[derive(Debug, Serialize)]
pub struct Info {
    pub kind: &'static str,
    pub synthetic: bool,
    pub gfxip: u32,
    /// Such as `gfx942`, where the capture tells.
    pub gpu: Option<String>,
    pub product: Option<String>,
    /// Those with traced waves.
    pub shader_engines: usize,
    /// Whether times can be compared across engines.
    pub aligned: bool,
    pub waves: u32,
    pub tokens: u64,
    pub tokens_by_type: BTreeMap<String, u64>,
    pub occupancy_waves: u64,
    /// Rows of the disassembly, labels included.
    pub instructions: usize,
    /// Of those, the ones of no family that gfx9 to gfx12 have.
    pub unknown_instructions: usize,
    pub counter_samples: u64,
    pub source_files: usize,
    /// The waves whose file lists their waits, and those of them whose list differs from the
    /// rebuilt one.
    pub wait_lists: u64,
    pub wait_lists_not_reproduced: u64,
    /// From the first event to the last, on the axis that ranges count along.
    pub cycles: i64,
    pub shader_hz: Option<u64>,
    pub kernels: Vec<String>,
    pub store_bytes: u64,
    pub warnings: Vec<Warning>,
}

pub fn info(thread: &ThreadTrace) -> Info {
    let details = &thread.details;
    let named = TokenType::ALL
        .iter()
        .map(|kind| kind.name().to_owned())
        .zip(details.tokens_by_class);
    let unnamed = details
        .tokens_of_unknown_type
        .iter()
        .map(|(kind, &count)| (format!("TYPE_{kind}"), count));
    Info {
        kind: "thread-trace",
        synthetic: details.synthetic,
        gfxip: details.gfxip,
        gpu: details.isa.target.name.clone(),
        product: details.isa.target.product.clone(),
        shader_engines: details.token_roots.len(),
        aligned: details.alignment.caveat().is_none(),
        waves: thread.wave_count(),
        tokens: thread.token_count(),
        tokens_by_type: named
            .chain(unnamed)
            .filter(|(_, count)| *count > 0)
            .collect(),
        occupancy_waves: thread.occupancy_wave_count(),
        instructions: details
            .isa
            .rows()
            .iter()
            .filter(|row| row.text.is_some())
            .count(),
        unknown_instructions: details.isa.unknown_count(),
        counter_samples: details.counter_records,
        source_files: details
            .sources
            .iter()
            .filter(|source| source.is_present())
            .count(),
        wait_lists: details.wait_lists,
        wait_lists_not_reproduced: details.wait_lists_not_reproduced,
        cycles: details.span.length().0,
        shader_hz: details.shader_hz.map(|hz| hz.round() as u64),
        kernels: details
            .kernels
            .values()
            .map(|kernel| kernel.name.clone())
            .collect(),
        store_bytes: thread.trace.store_bytes(),
        warnings: thread.trace.warnings().to_vec(),
    }
}
