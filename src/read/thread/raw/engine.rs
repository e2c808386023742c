//! Reading the stream of one shader engine into the store.

use std::collections::BTreeMap;

use super::code::Listing;
use super::draft::{Launch, TracedSlots};
use super::engine_records::{EngineRecords, UNKNOWN_KERNEL};
use super::load_map::{CodeAddress, LoadMap};
use super::record::{Launcher, Record, Visitor};
use super::registers::{Message, Registers};
use super::stitch::Stitcher;
use super::stream::{Stop, Stream};
use super::wave_store::WaveStore;
use super::{gfx9, rdna};
use crate::read::thread::events::EventType;
use crate::read::thread::problems::PACKET_LOSS;
use crate::trace::thread::{Mark, MarkKind, ShaderRecord, ThreadBuilder};
use crate::trace::{BuildError, Progress, Time, Warnings};

/// Decoding a byte takes about so many times as long as surveying it.
pub const DECODING_WEIGHT: u64 = 8;

pub struct KnownKernel {
    pub id: u32,
    pub name: String,
}

/// What the engines of a dispatch share.
pub struct Import<'a> {
    pub builder: &'a ThreadBuilder<'a>,
    pub listing: &'a Listing,
    /// By their entry.
    pub kernels: &'a BTreeMap<CodeAddress, KnownKernel>,
    pub warnings: &'a Warnings,
    pub progress: &'a Progress,
}

pub struct DecodedEngine {
    pub records: EngineRecords,
    pub traced_waves: usize,
    pub reference_hz: Option<f64>,
    /// Why the stream was read only in part.
    pub fault: Option<Stop>,
}

/// `map` is what the survey of the stream found.
pub fn decode(
    import: &Import<'_>,
    engine: u32,
    stream: Stream,
    map: LoadMap,
) -> Result<DecodedEngine, BuildError> {
    let header = stream.header;
    let store = WaveStore::new(
        engine,
        import.builder,
        Stitcher::new(import.listing, header),
    );
    if header.generation == 9 {
        let mut decoder = Decoder::new(import, engine, gfx9::Slots::new(header.cu), store, map);
        let mut reader = gfx9::packets::Reader::new(header.cu, &mut decoder);
        let read = stream.read(&mut reader, import.progress, DECODING_WEIGHT);
        decoder.finish(read)
    } else {
        let mut decoder = Decoder::new(import, engine, rdna::Slots::new(header), store, map);
        let mut reader = rdna::packets::Reader::new(header, &mut decoder);
        let read = stream.read(&mut reader, import.progress, DECODING_WEIGHT);
        import
            .builder
            .add_other_simd(engine, &mut decoder.slots.other_simd)?;
        decoder.finish(read)
    }
}

struct Decoder<'a, S> {
    import: &'a Import<'a>,
    engine: u32,
    slots: S,
    store: WaveStore<'a>,
    registers: Registers,
    records: EngineRecords,
}

impl<'a, S: TracedSlots> Decoder<'a, S> {
    fn new(
        import: &'a Import<'a>,
        engine: u32,
        slots: S,
        store: WaveStore<'a>,
        map: LoadMap,
    ) -> Self {
        Self {
            import,
            engine,
            slots,
            store,
            registers: Registers::with_map(map),
            records: EngineRecords::default(),
        }
    }

    fn finish(mut self, read: Result<(), Stop>) -> Result<DecodedEngine, BuildError> {
        if let Err(Stop::Build(error)) = read {
            return Err(error);
        }
        self.slots.finish(&mut self.store)?;
        Ok(DecodedEngine {
            records: self.records,
            traced_waves: self.store.finish(self.import.warnings)?,
            reference_hz: self.registers.reference_hz,
            fault: read.err(),
        })
    }

    fn take_event(&mut self, time: Time, event: EventType) {
        if event == EventType::CONTEXT_SAVE {
            self.slots.save_context();
        } else if event == EventType::PACKET_LOSS {
            self.slots.note_loss();
            self.import
                .warnings
                .add(PACKET_LOSS, 1, format_args!("SE {}", self.engine));
        }
        self.import
            .builder
            .add_event(self.engine, time, event.mark());
    }

    fn take_message(&mut self, time: Time, message: Message) {
        let (event, object) = match message {
            Message::Clock(reference) => return self.records.add_clock_pair(time, reference),
            Message::Loaded(object) => (EventType::CODE_OBJECT_LOAD, object),
            Message::Unloaded(object) => (EventType::CODE_OBJECT_UNLOAD, object),
        };
        let facts = vec![("Code object".to_owned(), object.to_string())];
        self.import.builder.add_event(
            self.engine,
            time,
            Mark {
                facts,
                ..event.mark()
            },
        );
    }

    fn dispatch_mark(&self, launcher: Launcher) -> Mark {
        let kernel = self.import.kernels.get(&self.registers.entry(launcher));
        let shape = self.registers.shape;
        let [x, y, z] = shape.workgroup;
        let mut facts = vec![
            ("Workgroup".to_owned(), format!("{x} × {y} × {z}")),
            ("Micro engine".to_owned(), launcher.micro_engine.to_string()),
            ("Pipe".to_owned(), launcher.pipe.to_string()),
        ];
        let lds_bytes = shape.lds_bytes(&self.import.builder.isa().target);
        facts.extend((lds_bytes > 0).then(|| ("LDS bytes".to_owned(), lds_bytes.to_string())));
        Mark {
            kind: MarkKind::Dispatch,
            name: kernel.map_or("dispatch", |kernel| &kernel.name).to_owned(),
            facts,
        }
    }
}

impl<S: TracedSlots> Visitor<S::Packet> for Decoder<'_, S> {
    #[inline(always)]
    fn instruction(&mut self, time: Time, packet: S::Packet) {
        self.slots.instruction(time, packet);
    }

    fn record(&mut self, time: Time, record: Record) -> Result<(), BuildError> {
        let builder = self.import.builder;
        match record {
            Record::WaveStart(start) => {
                let entry = self.registers.entry(start.launcher);
                let kernel = self
                    .import
                    .kernels
                    .get(&entry)
                    .map_or(UNKNOWN_KERNEL, |kernel| kernel.id);
                self.records.start_wave(time, start, kernel);
                if start.is_traced {
                    self.slots
                        .start(time, Launch { start, entry }, &mut self.store)?;
                }
            }
            Record::WaveEnd { place, is_traced } => {
                self.records.end_wave(time, place);
                if is_traced {
                    self.slots.end(time, place, &mut self.store)?;
                }
            }
            Record::Address { place, address } => {
                self.slots
                    .go_to(time, place, self.registers.map.resolve(address))
            }
            Record::Register(write) => {
                if let Some(message) = self.registers.write(write) {
                    self.take_message(time, message);
                }
            }
            Record::Dispatch(launcher) => {
                builder.add_event(self.engine, time, self.dispatch_mark(launcher))
            }
            Record::Event(event) => self.take_event(time, event),
            Record::Clock(reference) => self.records.add_clock_pair(time, reference),
            Record::Counters { cu, bank, values } => {
                self.records.add_counters(time, cu, bank, values)
            }
            Record::ShaderData { place, value, kind } => {
                let slot = [
                    self.engine,
                    place.cu.into(),
                    place.simd.into(),
                    place.slot.into(),
                ];
                builder.add_shader_record(slot, ShaderRecord { time, value, kind });
            }
        }
        Ok(())
    }
}
