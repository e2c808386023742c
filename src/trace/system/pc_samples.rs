//! PC samples: where a wave was at an instant, and why it stood there.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::{DetailTableWriter, Field, SystemBuilder, SystemTrace};
use crate::trace::table::TableReader;

/// In the order of the bits of [`PcSample::pipes_issuing`].
pub const PIPES: [&str; 10] = [
    "valu",
    "matrix",
    "lds",
    "lds_direct",
    "scalar",
    "vmem_tex",
    "flat",
    "exp",
    "misc",
    "brmsg",
];

/// An instruction of one kernel. Without an address, equal texts from one source line are one site.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    /// A name, if the dispatch was traced.
    pub kernel: Option<u32>,
    /// Empty if the address could not be decoded.
    pub instruction: String,
    pub comment: String,
    /// The code object, and the offset in it.
    pub address: Option<(u64, u64)>,
}

/// Numbers from `dispatch` on are [`stored`](super::stored), and `kind` and `reason` are texts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct PcSample {
    /// As recorded.
    pub time: i64,
    pub track: i64,
    pub site: i64,
    /// The bits of the mask, which mean something only where `wave_size` is known.
    pub exec_mask: i64,
    pub dispatch: i64,
    pub correlation: i64,
    pub wave_size: i64,
    pub issued: i64,
    pub kind: i64,
    pub reason: i64,
    pub waves_on_cu: i64,
    pub workgroup: [i64; 3],
    pub wave_in_workgroup: i64,
    /// Die, engine, array, compute unit, SIMD and slot.
    pub place: [i64; 6],
    /// Workgroup slot, pipe, queue, micro engine and address space.
    pub queue: [i64; 5],
    pub pipes_issuing: i64,
    pub pipes_refusing: i64,
    pub dual_issue: i64,
    /// A text of any further fields.
    pub rest: i64,
}

impl SystemBuilder {
    pub fn pc_sample_detail_table(&self) -> DetailTableWriter<'_> {
        let numbers = |names: &'static [&str]| names.iter().map(|&name| Field::Number(name.into()));
        let mut fields = vec![Field::Hidden, Field::Hidden, Field::Site, Field::Mask];
        fields.extend(numbers(&[
            "Dispatch id",
            "Correlation id",
            "Wave size",
            "Issued",
        ]));
        fields.extend([
            Field::Text("Type".into()),
            Field::Text("Stall reason".into()),
            Field::Number("Waves on the CU".into()),
        ]);
        fields.extend(
            [
                "Workgroup x",
                "Workgroup y",
                "Workgroup z",
                "Wave in the workgroup",
            ]
            .map(|name| Field::Number(name.into())),
        );
        fields.extend(numbers(&[
            "Die",
            "Engine",
            "Array",
            "Compute unit",
            "SIMD",
            "Slot",
        ]));
        fields.extend(numbers(&[
            "Workgroup slot",
            "Pipe",
            "Hardware queue",
            "Micro engine",
            "Address space",
        ]));
        fields.extend([
            Field::Pipes("Pipes that issued".into()),
            Field::Pipes("Pipes that refused".into()),
        ]);
        fields.extend([
            Field::Number("Dual issue".into()),
            Field::Object("Memory counters".into()),
        ]);
        self.detail_table("PC sample", fields)
    }
}

impl SystemTrace {
    /// Empty if the trace has no such site.
    pub fn site_of(&self, sample: &PcSample) -> Site {
        let site = self.details.sites.get(sample.site as usize);
        site.cloned().unwrap_or_default()
    }

    /// In the order of their files.
    pub fn pc_samples(&self) -> impl Iterator<Item = PcSample> {
        let detail_tables = self
            .details
            .detail_tables
            .iter()
            .filter(|detail_table| detail_table.fields.get(2) == Some(&Field::Site));
        let all = detail_tables.flat_map(|detail_table| {
            let mut reader = TableReader::new(&self.trace.store, detail_table.table);
            (0..detail_table.table.rows()).map(move |row| {
                let mut sample = PcSample::default();
                let cells: &mut [i64] = bytemuck::cast_slice_mut(std::slice::from_mut(&mut sample));
                cells
                    .iter_mut()
                    .enumerate()
                    .for_each(|(column, cell)| *cell = reader.get(row, column));
                sample
            })
        });
        let tracks = &self.details.tracks;
        all.filter(|sample| {
            tracks
                .get(sample.track as usize)
                .is_some_and(|track| self.counts(track.place.source))
        })
    }
}
