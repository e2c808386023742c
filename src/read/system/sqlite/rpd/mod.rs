//! The `.rpd` of rocmProfileData, schemas 2 and 3.

mod details;
mod tables;
mod tracks;

use self::details::DetailTables;
use self::tables::Tables;
use super::database::Database;
use super::rows::SqliteRow;
use super::strings::Strings;
use crate::read::error::ReadError;
use crate::trace::system::{
    DetailTableId, Domain, Feed, Field, FlowWriter, Role, Slice, SystemBuilder, TrackKind, stored,
};
use crate::trace::{Index, Progress};

/// Returns the number of counter values.
pub fn read(
    database: &Database,
    source: usize,
    builder: &SystemBuilder,
    feed: &mut Feed,
    progress: &Progress,
) -> Result<u64, ReadError> {
    let tables = Tables {
        database,
        source,
        builder,
        progress,
    };
    let detail_tables = DetailTables::new(builder);
    let mut flows = builder.flows();
    let [launches, copies, stacks] = detail_tables.of_calls();
    let counters = detail_tables.counters.id();
    let (calls, joins) = rayon::join(
        || tables.read_calls(feed, &mut flows, vec![launches, copies, stacks]),
        || detail_tables.fill(tables),
    );
    let (causes, values) = calls.and(joins)?;
    tables.read_operations(
        feed,
        &mut flows,
        &causes,
        &values,
        [vec![launches, copies], vec![counters]],
    )?;
    builder.finish_flows(flows)?;
    Ok(tables.read_monitors(feed)? + values.rows().len() as u64)
}

impl Tables<'_> {
    fn scan(
        self,
        stem: &str,
        columns: &str,
        order: &str,
        visit: impl FnMut(SqliteRow<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.database.scan_table(
            &format!("rocpd_{stem}"),
            columns,
            order,
            |_| None,
            self.progress,
            visit,
        )
    }

    fn strings<T: Copy>(&self) -> Result<Strings<'_, T>, ReadError> {
        Strings::new(self.database, "rocpd_string", "string")
    }

    fn read_calls(
        self,
        feed: &mut Feed,
        flows: &mut FlowWriter,
        links: Vec<DetailTableId>,
    ) -> Result<(), ReadError> {
        let fields = vec![
            Field::Flow(flows.id()),
            Field::Text("Arguments".into()),
            Field::Link(links),
        ];
        let mut detail_table = self.builder.detail_table("Call", fields);
        let mut texts = self.builder.texts();
        let table = if self.database.has("rocpd_ustring") {
            "rocpd_ustring"
        } else {
            "rocpd_string"
        };
        let mut names = self.strings()?;
        let mut arguments = Strings::new(self.database, table, "string")?;
        let mut messages = Strings::new(self.database, table, "string")?;
        let marker = feed.name("UserMarker");
        self.scan(
            "api",
            "id start end pid tid apiName_id args_id?",
            "",
            |row| {
                let place = || self.database.place("api", row.int(0));
                let Some(span) = self.builder.span(row.int(1), row.int(2), place) else {
                    return Ok(());
                };
                let (name, domain) = names.get(row.id(5), |text| {
                    Ok((
                        feed.name(text),
                        if text == "UserMarker" {
                            Domain::Marker
                        } else {
                            Domain::of_call(text)
                        },
                    ))
                })?;
                let (name, arguments) = match domain {
                    Domain::Marker if name == marker => (
                        messages.get(row.id(6), |text| {
                            Ok(if text.is_empty() {
                                name
                            } else {
                                feed.name(text)
                            })
                        })?,
                        0,
                    ),
                    _ => (
                        name,
                        arguments.get(row.id(6), |text| texts.add(text.as_bytes()))?,
                    ),
                };
                let id = row.id(0);
                let track = self.track(feed, TrackKind::Thread, [row.id(3), row.id(4)]);
                let record = detail_table.push(&[stored(Some(id)), arguments, stored(Some(id))])?;
                flows.push(id, feed.role_of_call(name), track, span, record)?;
                Ok(feed.slice(Slice {
                    track,
                    stream: None,
                    span,
                    name,
                    domain,
                    record,
                })?)
            },
        )?;
        Ok(self.builder.finish_detail_table(detail_table)?)
    }

    /// Launch and copy sizes hang on the call that caused an operation.
    fn read_operations(
        self,
        feed: &mut Feed,
        flows: &mut FlowWriter,
        causes: &Index<[i64; 2]>,
        values: &Index<[i64; 3]>,
        links: [Vec<DetailTableId>; 2],
    ) -> Result<(), ReadError> {
        let fields = [Field::Flow(flows.id()), Field::Text("Type".into())]
            .into_iter()
            .chain(links.map(Field::Link));
        let mut detail_table = self.builder.detail_table("Operation", fields.collect());
        let mut texts = self.builder.texts();
        let mut kinds = self.strings()?;
        let mut descriptions = self.strings()?;
        let counters = self.strings::<()>()?;
        self.scan(
            "op",
            "id start end gpuId queueId description_id? opType_id",
            "",
            |row| {
                let place = || self.database.place("op", row.int(0));
                let Some(span) = self.builder.span(row.int(1), row.int(2), place) else {
                    return Ok(());
                };
                let (kind_name, kind, is_copy) = kinds.get(row.id(6), |text| {
                    Ok((
                        feed.name(text),
                        texts.add(text.as_bytes())?,
                        text.starts_with("Copy") || text.starts_with("Fill"),
                    ))
                })?;
                let described = descriptions.get(row.id(5), |text| {
                    Ok((!text.is_empty()).then(|| (feed.name(text), Domain::of_kernel(text))))
                })?;
                let (name, domain) = described.unwrap_or((kind_name, Domain::Kernel));
                let id = row.id(0);
                let gpu = row.id(3);
                let domain = if is_copy { Domain::Copy } else { domain };
                let calls = &causes.rows()[causes.positions_of(id)];
                let values = &values.rows()[values.positions_of(id)];
                let call = stored(calls.first().map(|it| it[1]));
                let track = self.track(feed, TrackKind::Queue, [gpu, row.id(4)]);
                let record =
                    detail_table.push(&[call, kind, call, stored(values.first().map(|_| id))])?;
                calls
                    .iter()
                    .try_for_each(|&[_, call]| flows.push(call, Role::Work, track, span, record))?;
                for instances in values.chunk_by(|left, right| left[1] == right[1]) {
                    let counter = instances[0][1];
                    let value = instances
                        .iter()
                        .map(|row| f64::from_bits(row[2].cast_unsigned()))
                        .sum::<f64>();
                    let track = self.counter_track(
                        feed,
                        TrackKind::DispatchCounter,
                        "GPU",
                        gpu,
                        &counters.text(counter)?,
                    );
                    value
                        .is_finite()
                        .then(|| feed.sample(track, span.start, value))
                        .transpose()?;
                }
                Ok(feed.slice(Slice {
                    track,
                    stream: None,
                    span,
                    name,
                    domain,
                    record,
                })?)
            },
        )?;
        Ok(self.builder.finish_detail_table(detail_table)?)
    }

    fn read_monitors(self, feed: &mut Feed) -> Result<u64, ReadError> {
        let mut count = 0;
        self.scan(
            "monitor",
            "id start deviceType deviceId monitorType value",
            "",
            |row| {
                count += 1;
                let place = || self.database.place("monitor", row.int(0));
                let value = row.real(5);
                let Some((span, value)) = self
                    .builder
                    .span(row.int(1), value.and(row.int(1)), place)
                    .zip(value)
                else {
                    return Ok(());
                };
                let track = self.counter_track(
                    feed,
                    TrackKind::PolledCounter,
                    &row.text(2).to_uppercase(),
                    row.id(3),
                    &row.text(4),
                );
                Ok(feed.sample(track, span.start, value)?)
            },
        )?;
        Ok(count)
    }
}
