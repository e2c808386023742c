//! A SQLite file, opened so that nothing is written into it or beside it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use rusqlite::{Connection, OpenFlags};

use crate::read::bytes;
use crate::read::error::ReadError;
use crate::read::paths::file_name;
use crate::trace::{Progress, Scratch, lock};

pub const MAGIC: &[u8] = b"SQLite format 3\0";
const HEADER_BYTES: usize = 100;
/// A journal that begins otherwise has nothing to undo.
const JOURNAL_MAGIC: &[u8] = b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7";
const SCAN_CACHE_KIB: i64 = 256;

fn header_of(path: &Path) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    File::open(path)?
        .take(HEADER_BYTES as u64)
        .read_to_end(&mut header)?;
    Ok(header)
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub struct Database {
    pub path: PathBuf,
    /// Opens it for reading, also in an `ATTACH`.
    pub uri: String,
    /// With their columns.
    pub tables: BTreeMap<String, Vec<String>>,
    /// By table, the column that is another name for its rowid.
    pub(super) row_keys: BTreeMap<String, String>,
    /// Idle ones. Opening one parses the whole schema.
    idle: Mutex<Vec<Connection>>,
    /// Whether its writer stopped in the middle of a transaction, which was undone.
    pub was_rolled_back: bool,
    _copy: Option<Scratch>,
}

impl Database {
    pub fn open(path: &Path) -> Result<Self, ReadError> {
        let unreadable = |cause| ReadError::of_path(path, cause);
        let header = header_of(path).map_err(unreadable)?;
        refuse_packed_log(path)?;
        let log = live_log(path, "-wal");
        let journal = live_log(path, "-journal");
        let copy =
            Self::needs_copy(path).then(|| private_copy(path, log.as_deref(), journal.as_deref()));
        let copy = copy.transpose().map_err(unreadable)?;
        let uri = match &copy {
            Some(folder) => uri_of(&folder.path().join("copy"), "mode=ro"),
            None => {
                check_length(path, &header)?;
                uri_of(path, "mode=ro&immutable=1")
            }
        };
        let mut database = Self {
            path: path.into(),
            uri,
            tables: BTreeMap::new(),
            row_keys: BTreeMap::new(),
            idle: Mutex::default(),
            was_rolled_back: journal.is_some(),
            _copy: copy,
        };
        let columns = "SELECT t.name, c.name, c.pk = 1 AND upper(c.type) = 'INTEGER' AND NOT EXISTS \
                       (SELECT 1 FROM pragma_index_list(t.name) WHERE origin = 'pk') \
                       FROM sqlite_master t, pragma_table_info(t.name) c \
                       WHERE t.type = 'table' AND t.sql NOT LIKE 'CREATE VIRTUAL%'";
        let mut tables = BTreeMap::<String, Vec<String>>::new();
        let mut row_keys = BTreeMap::new();
        database.scan(columns, &Progress::default(), |row| {
            tables.entry(row.text(0)).or_default().push(row.text(1));
            row_keys.extend((row.id(2) == 1).then(|| (row.text(0), row.text(1))));
            Ok(())
        })?;
        database.tables = tables;
        database.row_keys = row_keys;
        Ok(database)
    }

    /// Where SQLite may keep more of its content.
    pub fn logs_of(path: &Path) -> Vec<PathBuf> {
        ["-wal", "-journal"]
            .iter()
            .flat_map(|ending| places_of_log(path, ending))
            .collect()
    }

    /// SQLite writes beside a file to use its log or journal, and `immutable` ignores both. Nor
    /// does it read a compressed file.
    pub fn needs_copy(path: &Path) -> bool {
        Self::has_log(path) || !header_of(path).is_ok_and(|header| header.starts_with(MAGIC))
    }

    pub fn has_log(path: &Path) -> bool {
        live_log(path, "-wal").is_some() || live_log(path, "-journal").is_some()
    }

    pub fn has(&self, table: &str) -> bool {
        self.tables.contains_key(table)
    }

    pub fn has_column(&self, table: &str, column: &str) -> bool {
        self.tables
            .get(table)
            .is_some_and(|columns| columns.iter().any(|it| it.eq_ignore_ascii_case(column)))
    }

    pub fn connect(&self) -> Result<Connection, ReadError> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        Connection::open_with_flags(&self.uri, flags).map_err(|cause| self.damaged(&cause))
    }

    /// A scan reads each page once, so a larger cache of pages would only cost memory.
    fn connect_for_scans(&self) -> Result<Connection, ReadError> {
        let connection = self.connect()?;
        connection
            .pragma_update(None, "cache_size", -SCAN_CACHE_KIB)
            .map_err(|cause| self.damaged(&cause))?;
        Ok(connection)
    }

    pub(super) fn with_connection<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, ReadError> {
        let idle = lock(&self.idle).pop();
        let connection = idle.map_or_else(|| self.connect_for_scans(), Ok)?;
        let result = work(&connection).map_err(|cause| self.damaged(&cause))?;
        lock(&self.idle).push(connection);
        Ok(result)
    }

    pub fn damaged(&self, cause: &rusqlite::Error) -> ReadError {
        ReadError::DamagedDatabase {
            path: self.path.clone(),
            cause: cause.to_string(),
        }
    }

    /// Names a row in a warning.
    pub fn place(&self, table: &str, id: Option<i64>) -> String {
        format!(
            "{}, {table} {}",
            file_name(&self.path),
            id.unwrap_or_default()
        )
    }
}

/// The header counts the pages, which tells a cut file from a damaged one.
fn check_length(path: &Path, header: &[u8]) -> Result<(), ReadError> {
    let number = |at: usize, bytes: usize| {
        header[at..at + bytes]
            .iter()
            .fold(0, |sum, &it| sum << 8 | u64::from(it))
    };
    let expected = match header.len() {
        // The count holds only if the version beside it is the current one.
        HEADER_BYTES if number(24, 4) != number(92, 4) => 0,
        HEADER_BYTES => {
            number(28, 4)
                * if number(16, 2) == 1 {
                    1 << 16
                } else {
                    number(16, 2)
                }
        }
        _ => HEADER_BYTES as u64,
    };
    let found = path
        .metadata()
        .map_err(|cause| ReadError::of_path(path, cause))?
        .len();
    if found < expected {
        Err(ReadError::CutDatabase {
            path: path.into(),
            found,
            expected,
        })
    } else {
        Ok(())
    }
}

/// Beside the name, and beside the file that a link of that name leads to.
fn places_of_log(path: &Path, ending: &str) -> Vec<PathBuf> {
    let target = path
        .is_symlink()
        .then(|| path.canonicalize().ok())
        .flatten();
    let beside = |file: &Path| {
        let mut log = file.as_os_str().to_owned();
        log.push(ending);
        PathBuf::from(log)
    };
    [Some(path), target.as_deref()]
        .into_iter()
        .flatten()
        .map(beside)
        .collect()
}

/// `gzip *` packs a database and its log apart. Without the log, the latest rows would be missing.
fn refuse_packed_log(path: &Path) -> Result<(), ReadError> {
    let (Some(stem), Some(extension)) = (path.file_stem(), path.extension()) else {
        return Ok(());
    };
    for ending in ["-wal", "-journal"] {
        let log = path.with_file_name(format!(
            "{}{ending}.{}",
            stem.display(),
            extension.display()
        ));
        if header_of(&log).is_ok_and(|header| !header.is_empty()) {
            let cause = format!(
                "its log {} was compressed too. Unpack both, or put both into one archive",
                file_name(&log)
            );
            return Err(ReadError::Refused {
                path: path.into(),
                cause,
            });
        }
    }
    Ok(())
}

/// One that changes what the database holds.
fn live_log(path: &Path, ending: &str) -> Option<PathBuf> {
    let is_live = |header: Vec<u8>| {
        if ending == "-journal" {
            header.starts_with(JOURNAL_MAGIC)
        } else {
            !header.is_empty()
        }
    };
    places_of_log(path, ending)
        .into_iter()
        .find(|log| header_of(log).is_ok_and(is_live))
}

/// Not in the cache, and for the user's eyes only: a database holds the environment of its process.
fn private_copy(path: &Path, log: Option<&Path>, journal: Option<&Path>) -> io::Result<Scratch> {
    let folder = Scratch::new()?;
    let copy = folder.path().join("copy");
    io::copy(
        &mut bytes::open_whole(path, &Progress::default())?,
        &mut File::create_new(&copy)?,
    )?;
    if let Some(log) = log {
        io::copy(
            &mut File::open(log)?,
            &mut File::create_new(folder.path().join("copy-wal"))?,
        )?;
    }
    if let Some(journal) = journal {
        io::copy(
            &mut File::open(journal)?,
            &mut File::create_new(folder.path().join("copy-journal"))?,
        )?;
        // The first read through a connection that may write undoes the unfinished transaction.
        let rolled_back = Connection::open(&copy)
            .and_then(|writer| writer.execute_batch("PRAGMA schema_version"));
        rolled_back.map_err(io::Error::other)?;
    }
    Ok(folder)
}

fn uri_of(path: &Path, options: &str) -> String {
    let escape = |&byte: &u8| {
        if byte.is_ascii_alphanumeric() {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    format!(
        "file:{}?{options}",
        String::from_iter(path.as_os_str().as_encoded_bytes().iter().map(escape))
    )
}
