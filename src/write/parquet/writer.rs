//! One Parquet file, written a group of rows at a time.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as PhysicalType};
use parquet::data_type::{BoolType, ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;
use rusqlite::types::ValueRef;

/// A group is held in memory, and ends at either limit.
const GROUP_ROWS: usize = 1 << 17;
const GROUP_TEXT_BYTES: usize = 32 << 20;

/// Each can hold the values of those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnType {
    Flag,
    Whole,
    Real,
    Text,
}

enum Values {
    Flags(Vec<bool>),
    Wholes(Vec<i64>),
    Reals(Vec<f64>),
    Texts(Vec<ByteArray>),
}

struct Column {
    /// Of the rows that have one.
    values: Values,
    /// 1 for each row with a value, and 0 for NULL.
    levels: Vec<i16>,
}

pub struct ParquetWriter<W: Write + Send> {
    file: SerializedFileWriter<W>,
    columns: Vec<Column>,
    rows: usize,
    text_bytes: usize,
}

impl<W: Write + Send> ParquetWriter<W> {
    pub fn new(out: W, columns: &[(&str, ColumnType)]) -> io::Result<Self> {
        let fields = columns
            .iter()
            .map(|&(name, kind)| field(name, kind).map(Arc::new))
            .collect::<Result<_, _>>()?;
        let schema = Type::group_type_builder("schema")
            .with_fields(fields)
            .build()?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .build();
        Ok(Self {
            file: SerializedFileWriter::new(out, Arc::new(schema), Arc::new(properties))?,
            columns: columns.iter().map(|&(_, kind)| Column::new(kind)).collect(),
            rows: 0,
            text_bytes: 0,
        })
    }

    /// Takes a cell for each column, and ignores any further ones.
    pub fn push<'a>(&mut self, cells: impl IntoIterator<Item = ValueRef<'a>>) -> io::Result<()> {
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            self.text_bytes += column.push(cell)?;
        }
        self.rows += 1;
        if self.rows == GROUP_ROWS || self.text_bytes >= GROUP_TEXT_BYTES {
            self.end_group()
        } else {
            Ok(())
        }
    }

    pub fn finish(mut self) -> io::Result<()> {
        if self.rows > 0 {
            self.end_group()?;
        }
        self.file.close()?;
        Ok(())
    }

    fn end_group(&mut self) -> io::Result<()> {
        let mut group = self.file.next_row_group()?;
        for column in &mut self.columns {
            let mut writer = group
                .next_column()?
                .ok_or(io::Error::other("the schema lacks a column"))?;
            column.drain_into(&mut writer)?;
            writer.close()?;
        }
        group.close()?;
        self.rows = 0;
        self.text_bytes = 0;
        Ok(())
    }
}

fn field(name: &str, kind: ColumnType) -> Result<Type, ParquetError> {
    let physical = match kind {
        ColumnType::Flag => PhysicalType::BOOLEAN,
        ColumnType::Whole => PhysicalType::INT64,
        ColumnType::Real => PhysicalType::DOUBLE,
        ColumnType::Text => PhysicalType::BYTE_ARRAY,
    };
    let logical = (kind == ColumnType::Text).then_some(LogicalType::String);
    Type::primitive_type_builder(name, physical)
        .with_logical_type(logical)
        .with_repetition(Repetition::OPTIONAL)
        .build()
}

impl Column {
    fn new(kind: ColumnType) -> Self {
        let values = match kind {
            ColumnType::Flag => Values::Flags(Vec::new()),
            ColumnType::Whole => Values::Wholes(Vec::new()),
            ColumnType::Real => Values::Reals(Vec::new()),
            ColumnType::Text => Values::Texts(Vec::new()),
        };
        Self {
            values,
            levels: Vec::new(),
        }
    }

    /// Returns the bytes of text that it has taken on.
    fn push(&mut self, cell: ValueRef<'_>) -> io::Result<usize> {
        self.levels.push((cell != ValueRef::Null).into());
        match (&mut self.values, cell) {
            (_, ValueRef::Null) => {}
            (Values::Flags(flags), ValueRef::Integer(number)) => flags.push(number != 0),
            (Values::Wholes(numbers), ValueRef::Integer(number)) => numbers.push(number),
            (Values::Reals(numbers), ValueRef::Integer(number)) => numbers.push(number as f64),
            (Values::Reals(numbers), ValueRef::Real(number)) => numbers.push(number),
            (Values::Texts(texts), ValueRef::Text(text)) => return Ok(push_text(texts, text)),
            (Values::Texts(texts), ValueRef::Integer(number)) => {
                return Ok(push_text(texts, number.to_string().as_bytes()));
            }
            (Values::Texts(texts), ValueRef::Real(number)) => {
                return Ok(push_text(texts, format!("{number:?}").as_bytes()));
            }
            _ => {
                return Err(io::Error::other(
                    "a value does not have the type of its column",
                ));
            }
        }
        Ok(0)
    }

    fn drain_into(&mut self, writer: &mut SerializedColumnWriter<'_>) -> Result<(), ParquetError> {
        let levels = std::mem::take(&mut self.levels);
        let levels = Some(levels.as_slice());
        let written = match &mut self.values {
            Values::Flags(values) => {
                writer
                    .typed::<BoolType>()
                    .write_batch(&std::mem::take(values), levels, None)
            }
            Values::Wholes(values) => {
                writer
                    .typed::<Int64Type>()
                    .write_batch(&std::mem::take(values), levels, None)
            }
            Values::Reals(values) => {
                writer
                    .typed::<DoubleType>()
                    .write_batch(&std::mem::take(values), levels, None)
            }
            Values::Texts(values) => {
                writer
                    .typed::<ByteArrayType>()
                    .write_batch(&std::mem::take(values), levels, None)
            }
        };
        written.map(drop)
    }
}

/// A text that repeats the one before shares its bytes.
fn push_text(texts: &mut Vec<ByteArray>, text: &[u8]) -> usize {
    match texts.last().filter(|last| last.data() == text).cloned() {
        Some(same) => {
            texts.push(same);
            0
        }
        None => {
            texts.push(text.to_vec().into());
            text.len()
        }
    }
}
