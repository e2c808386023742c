//! The tree of an `.rpd`, which names neither its host nor its threads and GPUs.

use super::tables::Tables;
use crate::trace::TrackId;
use crate::trace::system::{Branch, BranchId, BranchKind, Feed, Track, TrackKind, TrackPlace};

impl Tables<'_> {
    /// Nothing says that two files share a host.
    fn branch(self, feed: &mut Feed, kind: BranchKind, name: &str) -> BranchId {
        let host = if self.source == 0 {
            "Host".to_owned()
        } else {
            format!("Host {}", self.source + 1)
        };
        let host = feed.branch(Branch::new(BranchKind::Host, None, &host, &host));
        feed.branch(Branch::new(kind, Some(host), name, name))
    }

    /// Of a process and a thread, or of a GPU and a queue.
    #[inline(always)]
    pub(super) fn track(
        self,
        feed: &mut Feed,
        kind: TrackKind,
        ids @ [owner, id]: [i64; 2],
    ) -> TrackId {
        let place = TrackPlace {
            kind,
            source: self.source,
            ids,
        };
        feed.track(place, |feed| match kind {
            TrackKind::Thread => Track::new(
                place,
                self.branch(feed, BranchKind::Process, &format!("Process {owner}")),
                format!("Thread {id}"),
            ),
            _ => Track::new(
                place,
                self.branch(feed, BranchKind::Agent, &format!("GPU {owner}")),
                format!("Queue {id}"),
            ),
        })
    }

    pub(super) fn counter_track(
        self,
        feed: &mut Feed,
        kind: TrackKind,
        device: &str,
        id: i64,
        name: &str,
    ) -> TrackId {
        // One text may stand under several string ids, so the text itself tells series apart.
        let series = crc32fast::hash(format!("{device} {name}").as_bytes());
        let place = TrackPlace {
            kind,
            source: self.source,
            ids: [id, series.into()],
        };
        feed.track(place, |feed| {
            let unit = if name.ends_with("clk") { "MHz" } else { "" };
            Track::new(
                place,
                self.branch(feed, BranchKind::Agent, &format!("{device} {id}")),
                name,
            )
            .measured_in(unit)
        })
    }
}
