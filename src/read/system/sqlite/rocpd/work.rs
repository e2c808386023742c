//! What GPUs did: dispatches, copies and allocations.

use rustc_hash::FxHashMap;

use super::set_reader::SetReader;
use crate::read::error::ReadError;
use crate::read::system::agents::{Allocation, Ledger, SCRATCH_POOL};
use crate::read::system::sqlite::rows::SqliteRow;
use crate::trace::system::{DetailTableId, Domain, Field, Role, Slice, TrackKind, stored};
use crate::trace::{Index, IndexWriter, TrackId};

/// Event, start and agent.
pub type DispatchRow = [i64; 3];

/// The name and domain of each kernel.
type Symbols = FxHashMap<i64, (u32, Domain)>;

impl SetReader<'_> {
    fn read_symbols(&mut self) -> Result<(Symbols, DetailTableId), ReadError> {
        let counts =
            ["VGPRs", "Accumulation VGPRs", "SGPRs"].map(|name| Field::Number(name.into()));
        let fields = [Field::Key].into_iter().chain(counts).chain([
            Field::Bytes("Arguments".into()),
            Field::Text("Symbol".into()),
        ]);
        let mut detail_table = self.builder.detail_table("Kernel", fields.collect());
        let mut symbols = Symbols::default();
        let columns = "id arch_vgpr_count? accum_vgpr_count? sgpr_count? kernarg_segment_size? kernel_name? display_name?";
        self.set
            .scan("info_kernel_symbol", columns, "ORDER BY 1", |row| {
                let name = Some(row.text(6))
                    .filter(|name| !name.is_empty())
                    .unwrap_or_else(|| row.text(5));
                symbols.insert(row.id(0), (self.feed.name(&name), Domain::of_kernel(&name)));
                let number = |column| stored(row.int(column));
                detail_table.push(&[
                    row.id(0),
                    number(1),
                    number(2),
                    number(3),
                    number(4),
                    self.texts.add(&row.bytes(5))?,
                ])?;
                Ok(())
            })?;
        let id = detail_table.id();
        self.builder.finish_detail_table(detail_table)?;
        Ok((symbols, id))
    }

    /// Columns 4 to 7 are a row's process, stream, agent and queue.
    fn tracks_of(
        &mut self,
        row: SqliteRow<'_>,
        kind: TrackKind,
        agent: i64,
    ) -> (TrackId, Option<TrackId>) {
        let track = self.topology.track(self.feed, kind, [agent, row.id(7)]);
        (
            track,
            row.int(5).map(|stream| {
                self.topology
                    .track(self.feed, TrackKind::Stream, [row.id(4), stream])
            }),
        )
    }

    /// Lists the dispatches by event if `are_counted`.
    pub(super) fn read_dispatches(
        &mut self,
        are_counted: bool,
    ) -> Result<Index<DispatchRow>, ReadError> {
        let (symbols, kernels) = self.read_symbols()?;
        let set = self.set;
        let extents = ["Grid, in work-items", "Workgroup"]
            .into_iter()
            .flat_map(|name| [name; 3]);
        let fields = extents.map(|name| Field::Extent(name.into())).chain([
            Field::Bytes("LDS".into()),
            Field::Bytes("Scratch".into()),
            Field::Number("Dispatch id".into()),
            Field::Text("Renamed to".into()),
            Field::Link(vec![kernels]),
        ]);
        let mut detail_table = self.event_detail_table("Launch", fields.collect());
        let mut cells = Vec::new();
        let mut by_event = IndexWriter::new(&self.builder.cache);
        let columns = "id start end event_id? pid? stream_id? agent_id queue_id? grid_size_x? grid_size_y? grid_size_z? \
                       workgroup_size_x? workgroup_size_y? workgroup_size_z? group_segment_size? private_segment_size? \
                       dispatch_id? region_name_id? kernel_id";
        set.scan("kernel_dispatch", columns, "", |row| {
            let place = || set.database.place("kernel_dispatch", row.int(0));
            let Some(span) = self.builder.span(row.int(1), row.int(2), place) else {
                return Ok(());
            };
            let event = self.event(row.int(3));
            let agent = row.id(6);
            let mut own: [i64; 11] = std::array::from_fn(|column| stored(row.int(8 + column)));
            own[9] = self
                .notes
                .get(row.id(17), |text| self.texts.add(text.as_bytes()))?;
            let (name, domain) = symbols
                .get(&row.id(18))
                .copied()
                .unwrap_or_else(|| (self.feed.name(""), Domain::Kernel));
            if let Some(id) = event.id.filter(|_| are_counted) {
                by_event.push([id, span.start.0, agent])?;
            }
            let (track, stream) = self.tracks_of(row, TrackKind::Queue, agent);
            let record = detail_table.push(event.cells(&own, &mut cells))?;
            self.add(
                Slice {
                    track,
                    stream,
                    span,
                    name,
                    domain,
                    record,
                },
                &event,
                Role::Work,
            )
        })?;
        self.builder.finish_detail_table(detail_table)?;
        Ok(by_event.finish()?)
    }

    pub(super) fn read_copies(&mut self) -> Result<(), ReadError> {
        let ends = ["From", "To"].into_iter().flat_map(|end| {
            [
                Field::Text(end.into()),
                Field::Address(format!("{end} address")),
            ]
        });
        let set = self.set;
        let mut detail_table =
            self.event_detail_table("Copy", [Field::Moved].into_iter().chain(ends).collect());
        let mut cells = Vec::new();
        let columns = "id start end event_id? pid? stream_id? dst_agent_id? queue_id? name_id size? src_agent_id? \
                       src_address? dst_address?";
        set.scan("memory_copy", columns, "", |row| {
            let place = || set.database.place("memory_copy", row.int(0));
            let Some(span) = self.builder.span(row.int(1), row.int(2), place) else {
                return Ok(());
            };
            let event = self.event(row.int(3));
            let name = self.names.get(row.id(8), |text| Ok(self.feed.name(text)))?;
            let [from, to] = [10, 6].map(|column| {
                self.texts
                    .add(self.topology.agent_name(row.id(column)).as_bytes())
            });
            let own = [
                stored(row.int(9)),
                from?,
                stored(row.int(11)),
                to?,
                stored(row.int(12)),
            ];
            let (track, stream) = self.tracks_of(row, TrackKind::Copies, row.id(6));
            let record = detail_table.push(event.cells(&own, &mut cells))?;
            self.add(
                Slice {
                    track,
                    stream,
                    span,
                    name,
                    domain: Domain::Copy,
                    record,
                },
                &event,
                Role::Work,
            )
        })?;
        Ok(self.builder.finish_detail_table(detail_table)?)
    }

    pub(super) fn read_allocations(&mut self) -> Result<(), ReadError> {
        let fields = vec![
            Field::Bytes("Size".into()),
            Field::Address("Address".into()),
        ];
        let set = self.set;
        let mut detail_table = self.event_detail_table("Allocation", fields);
        let mut cells = Vec::new();
        let mut ledger = Ledger::default();
        let columns = "id start end event_id? pid? stream_id? agent_id? queue_id? type? level? size? address?";
        set.scan("memory_allocate", columns, "ORDER BY 2, 1", |row| {
            let place = || set.database.place("memory_allocate", row.int(0));
            let Some(span) = self.builder.span(row.int(1), row.int(2), place) else {
                return Ok(());
            };
            let event = self.event(row.int(3));
            let kind = row.text(8);
            let level = row.text(9);
            let pool = ["REAL", "VIRTUAL", "SCRATCH"]
                .iter()
                .position(|&it| it == level)
                .unwrap_or(0) as i64;
            let frees = matches!(&*kind, "FREE" | "RECLAIM");
            let replaces = kind == "REALLOC";
            let mut allocation = Allocation {
                pool,
                address: row.int(11),
                agent: row.id(6),
                queue: row.id(7),
                size: row.int(10),
                frees,
                replaces,
            };
            for (agent, total) in ledger.enter(&mut allocation) {
                let track = self
                    .topology
                    .track(self.feed, TrackKind::BytesInUse, [agent, pool]);
                self.feed.sample(track, span.start, total as f64)?;
            }
            let Allocation { agent, size, .. } = allocation;
            let name = self.feed.name(format!("{kind} {level}").trim());
            let domain = if pool == SCRATCH_POOL {
                Domain::Scratch
            } else {
                Domain::Allocation
            };
            let (track, stream) = self.tracks_of(row, TrackKind::Allocations, agent);
            let record =
                detail_table.push(event.cells(&[stored(size), stored(row.int(11))], &mut cells))?;
            self.add(
                Slice {
                    track,
                    stream,
                    span,
                    name,
                    domain,
                    record,
                },
                &event,
                Role::Work,
            )
        })?;
        Ok(self.builder.finish_detail_table(detail_table)?)
    }
}
