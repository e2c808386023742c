//! The system traces of `tests/fixtures`, as files in a fixture's folder `db`.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use wavelens::analysis::system::{EventDetails, Extract, Query, Subject};
use wavelens::read::{self, Trust};
use wavelens::trace::Progress;
use wavelens::trace::system::SystemTrace;

use super::fixture::Fixture;

/// The start of the first event. An `f64` cannot hold it.
pub const ORIGIN: i64 = 1_700_000_000_000_000_001;
pub const SECRET: &str = "hunter2-secret";
pub const GEMM: &str = "void gemm<float>(float*)";

impl Fixture {
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().canonicalize().unwrap().join(name)
    }

    /// Runs statements on `db/<name>`.
    pub fn sql(&self, name: &str, statements: &str) -> PathBuf {
        let path = self.path("db").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        Connection::open(&path)
            .unwrap()
            .execute_batch(&format!(
                "PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; {statements}"
            ))
            .unwrap();
        path
    }

    /// Adds a table set, and then changes it. In `changes`, `@` is its suffix.
    pub fn add_set(&self, name: &str, suffix: &str, changes: &str) -> PathBuf {
        self.sql(
            name,
            &format!("{}{changes}", include_str!("../../fixtures/tiny-rocpd.sql"))
                .replace('@', suffix),
        )
    }

    /// `db/t.db`
    pub fn rocpd(&self, changes: &str) -> PathBuf {
        self.add_set("t.db", "_a", changes)
    }

    /// `db/t.rpd`
    pub fn rpd(&self, changes: &str) -> PathBuf {
        self.sql(
            "t.rpd",
            &format!("{}{changes}", include_str!("../../fixtures/tiny-rpd.sql")),
        )
    }

    pub fn open_database(&self, path: &Path) -> SystemTrace {
        let capture = read::system::Capture {
            path: path.into(),
            files: vec![path.into()],
            ..read::system::Capture::default()
        };
        read::system::open_system(
            &[&capture],
            &self.cache(),
            Trust::SameFiles,
            &Progress::default(),
        )
        .unwrap()
    }
}

/// Changes that turn the tiny rocpd into schema 4, as far as regions and dispatches go.
pub const SCHEMA_4: &str = r#"
    CREATE TABLE rocpd_timestamp@ (id INTEGER PRIMARY KEY, value INTEGER);
    INSERT INTO rocpd_timestamp@ SELECT id, start FROM rocpd_region@ UNION ALL SELECT 10 + id, "end" FROM rocpd_region@
        UNION ALL SELECT 20 + id, start FROM rocpd_kernel_dispatch@ UNION ALL SELECT 30 + id, "end" FROM rocpd_kernel_dispatch@;
    ALTER TABLE rocpd_track@ ADD agent_id; ALTER TABLE rocpd_track@ ADD queue_id; ALTER TABLE rocpd_track@ ADD stream_id;
    INSERT INTO rocpd_track@ (id, pid, tid, agent_id, queue_id, stream_id) VALUES (2, 1, 2, NULL, NULL, NULL), (11, 1, 1, 1, 1, 0), (12, 1, 1, 1, 2, 0);
    CREATE TABLE regions AS SELECT id, tid AS track_id, id AS start_id, 10 + id AS end_id, name_id, event_id FROM rocpd_region@;
    CREATE TABLE kernels AS SELECT id, 10 + queue_id AS track_id, 20 + id AS start_id, 30 + id AS end_id, kernel_id, event_id FROM rocpd_kernel_dispatch@;
    DROP TABLE rocpd_region@; ALTER TABLE regions RENAME TO rocpd_region@;
    DROP TABLE rocpd_kernel_dispatch@; ALTER TABLE kernels RENAME TO rocpd_kernel_dispatch@;
"#;

/// Of the first event with this name: each fact as `section/name: value`.
pub fn facts_of(system: &SystemTrace, name: &str) -> Vec<String> {
    let rows = Query::new(Extract::all(Subject::Events))
        .run(system, &Progress::default())
        .unwrap()
        .rows;
    let event = system
        .locate(
            rows.iter()
                .find(|row| system.name(row.name) == name)
                .unwrap()
                .id,
        )
        .unwrap();
    let sections = EventDetails::of(system, event).sections;
    sections
        .iter()
        .flat_map(|section| {
            section
                .facts
                .iter()
                .map(|(name, value)| format!("{}/{name}: {value}", section.title))
        })
        .collect()
}

pub fn holds(file: &Path, text: &str) -> bool {
    fs::read(file)
        .unwrap()
        .windows(text.len())
        .any(|part| part == text.as_bytes())
}
