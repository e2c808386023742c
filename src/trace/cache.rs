//! The folder of stores. Everything in it can be deleted at any time.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use super::is_in_scratch;

const STORE_EXTENSION: &str = "wlstore";
const PARTIAL_EXTENSION: &str = "wlpartial";
const DEFAULT_LIMIT_GIB: f64 = 32.0;

#[derive(Clone, Debug)]
pub struct Cache {
    pub folder: PathBuf,
    pub limit_bytes: u64,
}

#[derive(Debug)]
pub struct CachedStore {
    pub path: PathBuf,
    pub bytes: u64,
    pub last_used: SystemTime,
}

/// A store being written. Dropped without [`Cache::keep`], it leaves nothing behind.
pub struct PartialStore(Option<NamedTempFile>);

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            limit_bytes: bytes_from_gib(DEFAULT_LIMIT_GIB),
        }
    }

    /// The user's cache, as `WAVELENS_CACHE_DIR` and `WAVELENS_CACHE_LIMIT_GIB` may have changed
    /// it.
    pub fn of_user() -> Result<Self, String> {
        let chosen = std::env::var_os("WAVELENS_CACHE_DIR").filter(|folder| !folder.is_empty());
        let usual = || {
            directories::ProjectDirs::from("", "", "wavelens").map(|it| it.cache_dir().to_owned())
        };
        let folder = chosen.map(PathBuf::from).or_else(usual);
        let mut cache = Self::new(folder.unwrap_or_else(|| std::env::temp_dir().join("wavelens")));
        if let Ok(text) = std::env::var("WAVELENS_CACHE_LIMIT_GIB") {
            let gib = text.parse().ok().filter(|gib: &f64| *gib >= 0.0);
            let refusal = || {
                format!("WAVELENS_CACHE_LIMIT_GIB is {text:?}, but must be a number such as 32.")
            };
            cache.limit_bytes = bytes_from_gib(gib.ok_or_else(refusal)?);
        }
        Ok(cache)
    }

    /// The store that this build of the program made of `input`, marked as just used.
    pub fn find(&self, input: &Path) -> Option<File> {
        let path = self.path_of(input);
        // In a read-only cache the store still serves, only without the mark.
        let _ = File::options()
            .append(true)
            .open(&path)
            .and_then(|it| it.set_modified(SystemTime::now()));
        File::open(path).ok()
    }

    /// A file to build a store in. It is a temporary one if the cache cannot be written.
    pub fn create(&self) -> io::Result<(File, PartialStore)> {
        let suffix = format!(".{PARTIAL_EXTENSION}");
        let named = fs::create_dir_all(&self.folder)
            .and_then(|()| NamedTempFile::with_suffix_in(suffix, &self.folder));
        match named {
            Ok(named) => {
                // The lock tells other processes that this one is alive. Without it the store is
                // only at risk of being removed.
                let _ = named.as_file().try_lock();
                Ok((named.as_file().try_clone()?, PartialStore(Some(named))))
            }
            Err(_) => Ok((tempfile::tempfile()?, PartialStore(None))),
        }
    }

    /// A file that vanishes when it is closed. The system's temporary folder is often held in
    /// memory, so it comes second.
    pub fn scratch_file(&self) -> io::Result<File> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| tempfile::tempfile_in(&self.folder))
            .or_else(|_| tempfile::tempfile())
    }

    /// Gives a finished store its name, and makes room for it. Failing here only costs the next
    /// open its speed.
    pub fn keep(&self, partial: PartialStore, input: &Path) {
        // The files of an archive or a pipe go away with the process, and nothing would find their
        // store again.
        if is_in_scratch(input) {
            return;
        }
        let path = self.path_of(input);
        if partial
            .0
            .is_some_and(|named| named.persist(&path).map(|file| file.unlock()).is_ok())
        {
            self.evict(&path);
        }
    }

    /// The most recently used come first.
    pub fn stores(&self) -> Vec<CachedStore> {
        self.files(STORE_EXTENSION)
    }

    /// Removes every store, and nothing else that may lie in the folder.
    pub fn clear(&self) -> io::Result<()> {
        self.stores()
            .into_iter()
            .chain(self.abandoned())
            .try_for_each(|store| fs::remove_file(store.path))
    }

    fn evict(&self, newest: &Path) {
        let mut total = 0;
        let over_limit = self.stores().into_iter().filter(|store| {
            total += store.bytes;
            total > self.limit_bytes && store.path != newest
        });
        for store in over_limit.chain(self.abandoned()) {
            // Another process may have been quicker.
            let _ = fs::remove_file(store.path);
        }
    }

    /// Partial stores whose process has died.
    pub fn abandoned(&self) -> impl Iterator<Item = CachedStore> {
        let is_unlocked = |partial: &CachedStore| {
            File::open(&partial.path).is_ok_and(|file| file.try_lock().is_ok())
        };
        self.files(PARTIAL_EXTENSION)
            .into_iter()
            .filter(is_unlocked)
    }

    fn files(&self, extension: &str) -> Vec<CachedStore> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let path = entry.ok()?.path();
            let metadata = fs::metadata(&path)
                .ok()
                .filter(|_| path.extension() == Some(extension.as_ref()))?;
            Some(CachedStore {
                path,
                bytes: metadata.len(),
                last_used: metadata.modified().ok()?,
            })
        };
        let mut files: Vec<_> = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .filter_map(describe)
            .collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.last_used));
        files
    }

    fn path_of(&self, input: &Path) -> PathBuf {
        let mut key = DefaultHasher::new();
        // The executable stands for the build: any other may lay a store out differently.
        let executable = std::env::current_exe().and_then(fs::metadata).ok();
        (
            input,
            env!("CARGO_PKG_VERSION"),
            executable.map(|it| (it.len(), it.modified().ok())),
        )
            .hash(&mut key);
        self.folder
            .join(format!("{:016x}.{STORE_EXTENSION}", key.finish()))
    }
}

fn bytes_from_gib(gib: f64) -> u64 {
    (gib * f64::from(1 << 30)) as u64
}
