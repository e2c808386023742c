//! Storing the arguments of events as typed columns. Events with the same category and the same
//! keys share a table, in which a number takes a few bits and a repeated text is stored once.

use std::hash::{Hash, Hasher};
use std::io;

use rustc_hash::{FxHashMap, FxHasher};
use serde_json::{Map, Value};

use super::{
    ArgumentColumn, DetailTableWriter, Field, FlowsId, Record, SystemBuilder, Texts, stored,
};
use crate::trace::Argument;

/// For one file. Events of further layouts, or with more keys, keep their arguments as JSON text.
const MOST_LAYOUTS: usize = 1024;
const MOST_KEYS: usize = 128;
const REMEMBERED_NAMES: usize = 1 << 12;

/// The field of an event's category. Exports have it as an argument of this name.
pub const CATEGORY: &str = "Category";

/// What an event has beside its arguments.
#[derive(Clone, Copy, Default)]
pub struct RowHead<'a> {
    pub category: &'a str,
    pub correlation: Option<i64>,
    pub bytes: Option<i64>,
    /// The arguments came with the end of a slice.
    pub is_at_end: bool,
    /// Events of one name mostly have the same keys.
    pub name: u32,
}

struct Layout<'a> {
    category: String,
    category_text: i64,
    columns: Vec<ArgumentColumn>,
    rows: DetailTableWriter<'a>,
}

impl Layout<'_> {
    #[inline(always)]
    fn fits<'k>(
        &self,
        head: RowHead<'_>,
        mut arguments: impl Iterator<Item = (&'k str, Argument<'k>)>,
    ) -> bool {
        let is_next = |column: &ArgumentColumn| {
            arguments.next().is_some_and(|(key, value)| {
                value.kind() == column.kind
                    && head.is_at_end == column.is_at_end
                    && key == column.key
            })
        };
        self.category == head.category
            && self.columns.iter().all(is_next)
            && arguments.next().is_none()
    }
}

pub struct ArgumentTables<'a> {
    builder: &'a SystemBuilder,
    flows: FlowsId,
    texts: Texts<'a>,
    layouts: Vec<Layout<'a>>,
    /// In `layouts`, by a hash of the category and the columns.
    positions: FxHashMap<u64, usize>,
    /// The layout that a name had last, by the low bits of the name.
    latest: Vec<u16>,
    as_json: DetailTableWriter<'a>,
    /// Of the slices that have arguments at both ends.
    joined: DetailTableWriter<'a>,
    cells: Vec<i64>,
}

impl<'a> ArgumentTables<'a> {
    pub fn new(builder: &'a SystemBuilder, flows: FlowsId) -> Self {
        let as_json = fields_with(flows, [Field::Object("Arguments".into())]);
        Self {
            builder,
            flows,
            texts: builder.texts(),
            layouts: Vec::new(),
            positions: FxHashMap::default(),
            latest: vec![0; REMEMBERED_NAMES],
            as_json: builder.detail_table("Event", as_json),
            joined: builder.detail_table("Event", vec![Field::Flow(flows), Field::Row, Field::Row]),
            cells: Vec::new(),
        }
    }

    #[inline]
    pub fn add<'k>(
        &mut self,
        head: RowHead<'_>,
        arguments: impl Iterator<Item = (&'k str, Argument<'k>)> + Clone,
    ) -> io::Result<Record> {
        let correlation = stored(head.correlation);
        let bytes = stored(head.bytes);
        let slot = (2 * head.name as usize + usize::from(head.is_at_end)) % REMEMBERED_NAMES;
        let latest = usize::from(self.latest[slot]);
        let position = match self.layouts.get(latest) {
            Some(layout) if layout.fits(head, arguments.clone()) => Some(latest),
            _ => self.layout_for(head, arguments.clone())?,
        };
        let Some(position) = position else {
            let members = arguments.map(|(key, value)| (key.to_owned(), value.to_json()));
            let json = Value::Object(Map::from_iter(members)).to_string();
            let category = self.texts.add(head.category.as_bytes())?;
            let text = self.texts.add(json.as_bytes())?;
            return self.as_json.push(&[correlation, category, bytes, text]);
        };
        self.latest[slot] = position as u16;
        let layout = &mut self.layouts[position];
        self.cells.clear();
        self.cells
            .extend([correlation, layout.category_text, bytes]);
        for (_, value) in arguments {
            self.cells.push(match value {
                Argument::Whole(number) => number,
                Argument::Real(number) => number.to_bits().cast_signed(),
                Argument::Text(text) | Argument::Json(text) => self.texts.add(text.as_bytes())?,
            });
        }
        layout.rows.push(&self.cells)
    }

    /// The record of a slice whose begin and end each have one.
    pub fn join(&mut self, correlation: Option<i64>, ends: [Record; 2]) -> io::Result<Record> {
        let [begin, end] = ends.map(Record::number);
        self.joined.push(&[stored(correlation), begin, end])
    }

    pub fn finish(self) -> io::Result<()> {
        let typed = self.layouts.into_iter().map(|layout| layout.rows);
        for table in typed.chain([self.as_json, self.joined]) {
            self.builder.finish_detail_table(table)?;
        }
        Ok(())
    }

    /// `None` where the arguments get no columns.
    fn layout_for<'k>(
        &mut self,
        head: RowHead<'_>,
        arguments: impl Iterator<Item = (&'k str, Argument<'k>)> + Clone,
    ) -> io::Result<Option<usize>> {
        let shapes = arguments
            .clone()
            .map(|(key, value)| (key, value.kind(), head.is_at_end));
        let mut hasher = FxHasher::default();
        head.category.hash(&mut hasher);
        for shape in shapes.clone() {
            shape.hash(&mut hasher);
        }
        if let Some(&position) = self.positions.get(&hasher.finish()) {
            return Ok(self.layouts[position]
                .fits(head, arguments)
                .then_some(position));
        }
        if self.layouts.len() == MOST_LAYOUTS || shapes.clone().count() > MOST_KEYS {
            return Ok(None);
        }
        let columns = Vec::from_iter(shapes.map(|(key, kind, is_at_end)| ArgumentColumn {
            key: key.to_owned(),
            kind,
            is_at_end,
        }));
        let fields = fields_with(self.flows, columns.iter().cloned().map(Field::Argument));
        self.positions.insert(hasher.finish(), self.layouts.len());
        self.layouts.push(Layout {
            category: head.category.to_owned(),
            category_text: self.texts.add(head.category.as_bytes())?,
            columns,
            rows: self.builder.detail_table("Event", fields),
        });
        Ok(Some(self.layouts.len() - 1))
    }
}

fn fields_with(flows: FlowsId, arguments: impl IntoIterator<Item = Field>) -> Vec<Field> {
    let mut fields = vec![
        Field::Flow(flows),
        Field::Text(CATEGORY.into()),
        Field::Moved,
    ];
    fields.extend(arguments);
    fields
}
