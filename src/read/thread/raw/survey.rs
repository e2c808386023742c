//! A first reading of a stream, which finds the code that ran. Only that is then listed, out of the
//! million instructions that a process may have loaded.

use std::collections::{BTreeMap, BTreeSet};

use super::load_map::{CodeAddress, LoadMap};
use super::record::{Record, StartCause, Visitor};
use super::registers::{DispatchShape, Registers};
use super::stream::{Stop, Stream};
use super::{gfx9, rdna};
use crate::trace::{BuildError, Progress, Time};

#[derive(Default)]
pub struct Survey {
    pub map: LoadMap,
    /// Where waves began, on any CU.
    pub kernels: BTreeMap<CodeAddress, DispatchShape>,
    /// Where traced waves began or jumped to.
    pub entries: BTreeSet<CodeAddress>,
}

impl Survey {
    /// It may stop early once `is_enough`. A damaged stream is surveyed as far as it is sound.
    pub fn of(
        stream: Stream,
        is_enough: fn(&Self) -> bool,
        progress: &Progress,
    ) -> Result<Self, BuildError> {
        let header = stream.header;
        let mut surveyor = Surveyor {
            survey: Self::default(),
            registers: Registers::default(),
            is_enough,
        };
        let read = match header.generation {
            9 => stream.read(
                &mut gfx9::packets::Reader::new(header.cu, &mut surveyor),
                progress,
                1,
            ),
            _ => stream.read(
                &mut rdna::packets::Reader::new(header, &mut surveyor),
                progress,
                1,
            ),
        };
        if let Err(Stop::Build(error)) = read {
            return Err(error);
        }
        let Self {
            kernels, entries, ..
        } = surveyor.survey;
        let map = surveyor.registers.map.rewound();
        Ok(Self {
            kernels: kernels
                .into_iter()
                .map(|(entry, shape)| (map.resolve_again(entry), shape))
                .collect(),
            entries: entries
                .into_iter()
                .map(|entry| map.resolve_again(entry))
                .collect(),
            map,
        })
    }
}

struct Surveyor {
    survey: Survey,
    registers: Registers,
    is_enough: fn(&Survey) -> bool,
}

impl<I> Visitor<I> for Surveyor {
    #[inline(always)]
    fn instruction(&mut self, _: Time, _: I) {}

    fn record(&mut self, _: Time, record: Record) -> Result<(), BuildError> {
        match record {
            Record::Register(write) => {
                self.registers.write(write);
            }
            Record::WaveStart(start) if start.cause == StartCause::Launch => {
                let entry = self.registers.entry(start.launcher);
                self.survey
                    .kernels
                    .entry(entry)
                    .or_insert(self.registers.shape);
                self.survey.entries.extend(start.is_traced.then_some(entry));
            }
            Record::Address { address, .. } => {
                self.survey
                    .entries
                    .insert(self.registers.map.resolve(address));
            }
            _ => {}
        }
        Ok(())
    }

    fn has_seen_enough(&self) -> bool {
        (self.is_enough)(&self.survey)
    }
}
