//! The tables that hang on the ids of calls and operations.

use super::tables::Tables;
use crate::read::error::ReadError;
use crate::trace::system::{DetailTableId, DetailTableWriter, Field, SystemBuilder, stored};
use crate::trace::{Index, IndexWriter};

/// By `hipMemcpyKind`.
const COPY_KINDS: [&str; 5] = [
    "host to host",
    "host to device",
    "device to host",
    "device to device",
    "default",
];

/// By operation: the calls that caused it, and the name and the bits of each counter value.
pub type Joins = (Index<[i64; 2]>, Index<[i64; 3]>);

pub struct DetailTables<'a> {
    launches: DetailTableWriter<'a>,
    copies: DetailTableWriter<'a>,
    stacks: DetailTableWriter<'a>,
    pub counters: DetailTableWriter<'a>,
}

impl<'a> DetailTables<'a> {
    pub fn new(builder: &'a SystemBuilder) -> Self {
        let text = |name: &str| Field::Text(name.into());
        let extents = ["Grid", "Workgroup"]
            .into_iter()
            .flat_map(|name| [name; 3])
            .map(|name| Field::Extent(name.into()));
        let launch = [Field::Key].into_iter().chain(extents).chain([
            Field::Bytes("LDS".into()),
            Field::Bytes("Scratch".into()),
            text("Stream"),
        ]);
        let copy = vec![
            Field::Key,
            Field::Moved,
            text("Direction"),
            text("From address"),
            text("To address"),
            text("Stream"),
        ];
        Self {
            launches: builder.detail_table("Launch", launch.collect()),
            copies: builder.detail_table("Copy", copy),
            stacks: builder.detail_table("Call stack", vec![Field::Key, Field::Name, text("")]),
            counters: builder.counter_detail_table(),
        }
    }

    pub fn of_calls(&self) -> [DetailTableId; 3] {
        [&self.launches, &self.copies, &self.stacks].map(DetailTableWriter::id)
    }

    pub fn fill(mut self, tables: Tables<'_>) -> Result<Joins, ReadError> {
        let builder = tables.builder;
        let mut texts = tables.builder.texts();
        let mut strings = tables.strings()?;
        let mut causes = IndexWriter::new(&builder.cache);
        tables.scan("api_ops", "op_id api_id", "", |row| {
            Ok(causes.push([row.id(0), row.id(1)])?)
        })?;

        let columns = "api_ptr_id gridX? gridY? gridZ? workgroupX? workgroupY? workgroupZ? groupSegmentSize? \
                       privateSegmentSize? stream?";
        tables.scan("kernelapi", columns, "ORDER BY 1", |row| {
            let mut cells: [i64; 10] = std::array::from_fn(|column| stored(row.int(column)));
            cells[0] = row.id(0);
            cells[9] = texts.add(&row.bytes(9))?;
            Ok(self.launches.push(&cells).map(drop)?)
        })?;
        tables.scan(
            "copyapi",
            "api_ptr_id size? kind? src? dst? stream?",
            "ORDER BY 1",
            |row| {
                let kind = COPY_KINDS.get(row.id(2) as usize).unwrap_or(&"").as_bytes();
                let [kind, from, to, stream] =
                    [kind.into(), row.bytes(3), row.bytes(4), row.bytes(5)]
                        .map(|it| texts.add(&it));
                Ok(self
                    .copies
                    .push(&[row.id(0), stored(row.int(1)), kind?, from?, to?, stream?])
                    .map(drop)?)
            },
        )?;
        tables.scan(
            "stackframe",
            "api_ptr_id depth name_id",
            "ORDER BY 1, 2",
            |row| {
                let function = strings.get(row.id(2), |text| texts.add(text.as_bytes()))?;
                Ok(self
                    .stacks
                    .push(&[
                        row.id(0),
                        texts.add(format!("#{}", row.id(1)).as_bytes())?,
                        function,
                    ])
                    .map(drop)?)
            },
        )?;

        let mut values = IndexWriter::new(&builder.cache);
        tables.scan(
            "counter",
            "op_id name_id value id",
            "ORDER BY 1, 2",
            |row| {
                if row.real(2).is_none() {
                    builder.skip(tables.database.place("counter", row.int(3)));
                }
                let bits = row.real(2).unwrap_or(f64::NAN).to_bits().cast_signed();
                self.counters.push(&[
                    row.id(0),
                    strings.get(row.id(1), |text| texts.add(text.as_bytes()))?,
                    bits,
                ])?;
                Ok(values.push([row.id(0), row.id(1), bits])?)
            },
        )?;
        [self.launches, self.copies, self.stacks, self.counters]
            .into_iter()
            .try_for_each(|it| builder.finish_detail_table(it))?;
        Ok((causes.finish()?, values.finish()?))
    }
}
