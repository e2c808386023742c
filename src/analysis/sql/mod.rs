//! Read-only SQL over a trace, through virtual tables on its store.

mod computed;
mod functions;
pub mod tables;
mod virtual_table;

use std::sync::Arc;

use rusqlite::Connection;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use serde_json::Value;

use self::tables::ResultRow;
use crate::table::{Column, Table, Unit};
use crate::trace::Progress;

pub use tables::{SqlTables, TABLES};

const STEPS_BETWEEN_CHECKS: i32 = 10_000;
const LONGEST_VALUE_BYTES: i32 = 64 << 20;

/// Stops soon after `progress` is cancelled. Rows that are for a window have a limit, and their
/// spots.
pub fn query(
    trace: &Arc<dyn SqlTables>,
    sql: &str,
    most_rows: Option<usize>,
    progress: &Arc<Progress>,
) -> Result<Table, String> {
    let failure = |error: rusqlite::Error| match error.sqlite_error_code() {
        Some(rusqlite::ErrorCode::AuthorizationForStatementDenied) => {
            "Only a SELECT can be run: a query cannot write or attach anything.".to_owned()
        }
        Some(rusqlite::ErrorCode::OperationInterrupted) => "The query was cancelled.".to_owned(),
        _ if ["no such table", "no such column"]
            .iter()
            .any(|start| error.to_string().starts_with(start)) =>
        {
            let stored = TABLES.map(|(name, columns)| format!("{name} ({columns})"));
            let computed = trace.computed_names().iter().map(ToString::to_string);
            let tables = Vec::from_iter(stored.into_iter().chain(computed)).join(", ");
            format!(
                "The query failed: {}. The tables are {tables}.",
                error.to_string().split(" in ").next().unwrap_or_default()
            )
        }
        _ => format!("The query failed: {error}."),
    };
    if sql
        .trim_matches(|letter: char| letter.is_whitespace() || letter == ';')
        .is_empty()
    {
        return Err("The query is empty. Try: SELECT * FROM events LIMIT 10".to_owned());
    }
    run(trace, sql, most_rows, Arc::clone(progress)).map_err(failure)
}

fn run(
    trace: &Arc<dyn SqlTables>,
    sql: &str,
    most_rows: Option<usize>,
    progress: Arc<Progress>,
) -> rusqlite::Result<Table> {
    let mut connection = Connection::open_in_memory()?;
    virtual_table::register(&connection, trace)?;
    functions::register(&connection)?;
    functions::register_arguments(&connection, Arc::clone(trace))?;
    connection.set_limit(Limit::SQLITE_LIMIT_ATTACHED, 0)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE_BYTES)?;
    add_computed_tables(&mut connection, &**trace, sql, &progress)?;
    connection.progress_handler(STEPS_BETWEEN_CHECKS, Some(move || progress.is_cancelled()))?;
    let mut statement = connection.prepare(sql)?;
    let mut table = Table {
        key: "rows",
        title: "Rows",
        ..Table::default()
    };
    for name in statement.column_names() {
        // Two columns of one name would be one key in JSON.
        let mut keys = [name.to_owned()]
            .into_iter()
            .chain((2..).map(|nth| format!("{name}:{nth}")));
        let key = keys
            .find(|key| table.columns.iter().all(|other| other.key != *key))
            .unwrap_or_default();
        table.columns.push(Column {
            title: key.clone(),
            key,
            unit: Unit::Any,
        });
    }
    let mut rows = statement.query([])?;
    while most_rows.is_none_or(|most| table.rows.len() < most)
        && let Some(row) = rows.next()?
    {
        let cells: Vec<Value> = (0..table.columns.len())
            .map(|column| row.get_ref(column).map(value_of))
            .collect::<Result<_, _>>()?;
        let result_row = ResultRow {
            columns: &table.columns,
            cells: &cells,
        };
        let spot = most_rows.and_then(|_| trace.spot_of(&result_row));
        table.push(cells, spot);
    }
    for (column, heading) in table.columns.iter_mut().enumerate() {
        heading.unit = if table.rows.iter().any(|line| line.cells[column].is_string()) {
            Unit::Text
        } else {
            Unit::Any
        };
    }
    Ok(table)
}

/// Leaves the connection read-only.
fn add_computed_tables(
    connection: &mut Connection,
    trace: &dyn SqlTables,
    sql: &str,
    progress: &Progress,
) -> rusqlite::Result<()> {
    let mut missing = trace.computed_names().to_vec();
    loop {
        connection.authorizer(Some(only_reads))?;
        let failure = connection
            .prepare(sql)
            .err()
            .map(|error| error.to_string().to_lowercase())
            .unwrap_or_default();
        let named = failure
            .strip_prefix("no such table: ")
            .and_then(|rest| rest.split(' ').next());
        let Some(position) = missing.iter().position(|&name| Some(name) == named) else {
            return Ok(());
        };
        connection.authorizer(None::<fn(AuthContext<'_>) -> Authorization>)?;
        for table in trace.computed(missing.remove(position), progress) {
            missing.retain(|&name| name != table.key);
            computed::create(connection, &table)?;
        }
    }
}

fn only_reads(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn value_of(cell: ValueRef<'_>) -> Value {
    match cell {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}
