//! The table `event`, which all timed rows point to, and what hangs on its ids.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::set_reader::{EventRow, SetReader};
use super::tables::TableSet;
use crate::read::error::ReadError;
use crate::read::system::sqlite::strings::Strings;
use crate::trace::system::{
    DetailTableWriter, Domain, Feed, Field, Role, Slice, SystemBuilder, lossy, stored,
};
use crate::trace::{Index, IndexWriter};

#[derive(Clone, Copy, Default)]
pub struct EventInfo {
    pub id: Option<i64>,
    /// Never 0, which links nothing.
    correlation: Option<i64>,
    category: i64,
    pub message: Option<u32>,
    pub domain: Option<Domain>,
}

pub fn argument_detail_table(builder: &SystemBuilder) -> DetailTableWriter<'_> {
    builder.detail_table(
        "Arguments",
        vec![
            Field::Key,
            Field::Name,
            Field::Text(String::new()),
            Field::Text(String::new()),
        ],
    )
}

pub fn stack_detail_table(builder: &SystemBuilder) -> DetailTableWriter<'_> {
    let sections =
        ["Call stack", "Source line", "Extra data"].map(|title| Field::Object(title.to_owned()));
    builder.detail_table("", [Field::Key].into_iter().chain(sections).collect())
}

pub fn read_arguments(
    set: TableSet<'_>,
    builder: &SystemBuilder,
    mut detail_table: DetailTableWriter<'_>,
) -> Result<(), ReadError> {
    let mut rows = IndexWriter::new(&builder.cache);
    let mut texts = builder.texts();
    set.scan("arg", "event_id position? name? value? type?", "", |row| {
        let mut text = |column| texts.add(&row.bytes(column));
        Ok(rows.push([row.id(0), row.id(1), text(2)?, text(3)?, text(4)?])?)
    })?;
    rows.for_each_sorted(|[event, _, name, value, kind]| {
        detail_table.push(&[event, name, value, kind]).map(drop)
    })?;
    Ok(builder.finish_detail_table(detail_table)?)
}

pub fn read_events(
    set: TableSet<'_>,
    builder: &SystemBuilder,
    feed: &mut Feed,
    mut stacks: DetailTableWriter<'_>,
) -> Result<Index<EventRow>, ReadError> {
    let mut rows = IndexWriter::new(&builder.cache);
    let mut texts = builder.texts();
    let mut categories = match set.table("info_category") {
        table if set.database.has(&table) => Strings::new(set.database, &table, "name")?,
        _ => Strings::new(set.database, &set.table("string"), "string")?,
    };
    set.scan(
        "event",
        "id stack_id? category_id? call_stack? line_info? extdata?",
        "ORDER BY 1",
        |row| {
            let (category, domain) = categories.get(row.id(2), |text| {
                Ok((
                    texts.add(text.as_bytes())?,
                    Domain::of_category(text).map(|domain| domain as i64),
                ))
            })?;
            let mut message = None;
            if !(3..6).all(|column| row.has_no_object(column)) {
                let mut objects =
                    [3, 4, 5].map(|column| (!row.has_no_object(column)).then(|| row.bytes(column)));
                if let Some(extra) = objects[2].as_deref().map(lossy)
                    && let Some((text, is_alone)) = message_of(&extra)
                {
                    message = Some(feed.name(&text));
                    objects[2].take_if(|_| is_alone);
                }
                if objects.iter().any(Option::is_some) {
                    let [stack, line, extra] =
                        objects.map(|object| texts.add(&object.unwrap_or_default()));
                    stacks.push(&[row.id(0), stack?, line?, extra?])?;
                }
            }
            let named = stored(message.map(i64::from)) << 8 | stored(domain);
            Ok(rows.push([row.id(0), row.int(1).unwrap_or(0), category, named])?)
        },
    )?;
    builder.finish_detail_table(stacks)?;
    Ok(rows.finish()?)
}

/// A marker's message, and whether its object holds nothing else.
fn message_of(extra: &str) -> Option<(Cow<'_, str>, bool)> {
    // Nearly all are like this, and building a map for each would slow the one thread that takes
    // rows in.
    let plain = extra
        .strip_prefix(r#"{"message":"#)
        .and_then(|rest| rest.strip_suffix('}'));
    let (text, is_alone) = match plain.and_then(|text| serde_json::from_str::<&str>(text).ok()) {
        Some(text) => (Cow::Borrowed(text), true),
        None => {
            let object: Map<String, Value> = serde_json::from_str(extra).ok()?;
            (
                object.get("message")?.as_str()?.to_owned().into(),
                object.len() == 1,
            )
        }
    };
    (!text.is_empty()).then_some((text, is_alone))
}

impl<'a> SetReader<'a> {
    #[inline]
    pub(super) fn event(&self, id: Option<i64>) -> EventInfo {
        let Some(&[_, correlation, category, named]) = id.and_then(|id| self.events.get(id)) else {
            return EventInfo {
                id,
                ..EventInfo::default()
            };
        };
        let unstored = |value: i64| u32::try_from(value - 1).ok();
        let message = unstored(named >> 8);
        let domain = unstored(named & 0xff).map(Domain::from_class);
        EventInfo {
            id,
            correlation: Some(correlation).filter(|&it| it != 0),
            category,
            message,
            domain,
        }
    }

    /// A detail table of events, which [`EventInfo::cells`] leads.
    pub(super) fn event_detail_table(&self, title: &str, own: Vec<Field>) -> DetailTableWriter<'a> {
        let links = vec![
            self.linked.counters,
            self.linked.arguments,
            self.linked.stacks,
        ];
        let shared = [
            Field::Flow(self.flows.id()),
            Field::Text("Category".into()),
            Field::Link(links),
        ];
        self.builder
            .detail_table(title, shared.into_iter().chain(own).collect())
    }

    #[inline]
    pub(super) fn add(
        &mut self,
        slice: Slice,
        event: &EventInfo,
        role: Role,
    ) -> Result<(), ReadError> {
        if let Some(key) = event.correlation {
            self.flows
                .push(key, role, slice.track, slice.span, slice.record)?;
        }
        Ok(self.feed.slice(slice)?)
    }
}

impl EventInfo {
    /// The values of a row of [`SetReader::event_detail_table`].
    #[inline]
    pub fn cells<'b>(&self, own: &[i64], cells: &'b mut Vec<i64>) -> &'b [i64] {
        cells.clear();
        cells.extend([stored(self.correlation), self.category, stored(self.id)]);
        cells.extend(own);
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_reads_alike_however_its_object_is_written() {
        for (extra, expected) in [
            (r#"{"message":"step 1"}"#, Some(("step 1", true))),
            (r#"{ "message": "a \"b\"" }"#, Some(("a \"b\"", true))),
            (r#"{"message":"a\tb"}"#, Some(("a\tb", true))),
            (r#"{"message":"a","more":"b"}"#, Some(("a", false))),
            (r#"{"message":""}"#, None),
            (r#"{"message":7}"#, None),
            (r#"["message"]"#, None),
        ] {
            assert_eq!(
                message_of(extra),
                expected.map(|(text, is_alone)| (text.into(), is_alone)),
                "{extra}"
            );
        }
    }
}
