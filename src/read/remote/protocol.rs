//! What the wavelens here and the one on a host say to each other. Both are the same build.

use serde::{Deserialize, Serialize};

use crate::read::recognise::Preference;
use crate::trace::Clock;

/// What `wavelens serve` prints without a request.
pub const BUILD: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("WAVELENS_SOURCES"));
pub const PROGRESS_STEPS: u64 = 10_000;

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub path: String,
    pub preference: Preference,
    /// Without it, the host only says what the path holds.
    pub store: Option<StoreRequest>,
}

#[derive(Serialize, Deserialize)]
pub struct StoreRequest {
    pub dispatch: Option<usize>,
    /// What has arrived already, or lies in the cache.
    pub held: Option<StorePart>,
}

/// The first bytes of one store.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct StorePart {
    pub stamp: u64,
    pub bytes: u64,
}

/// One line of JSON each.
#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Of [`PROGRESS_STEPS`].
    Progress(u64),
    /// It has no store, as a counter profile has none.
    Files,
    /// With the name of each dispatch and the one to open, if it has any.
    HasStore {
        dispatches: Vec<String>,
        chosen: usize,
    },
    /// The bytes from `from` on follow, through zstd.
    Store {
        whole: StorePart,
        from: u64,
        clock: Clock,
    },
}
