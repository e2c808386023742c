//! Feeding a training run to the same builder that databases go through.

use std::fs::File;
use std::io;

use super::{
    COPY_NAME, COUNTERS, Item, KERNELS, Kind, PRODUCT, THREADS, Training, WORKGROUP, gpu_of,
    host_name, pid_of,
};
use crate::trace::cache::Cache;
use crate::trace::system::{
    Branch, BranchKind, Domain, Feed, Field, Header, Role, Slice, SystemBuilder, SystemTrace,
    Track, TrackKind, TrackPlace, stored,
};
use crate::trace::{BuildError, Progress, Stage, TrackId};

impl Training {
    /// The store is a scratch file, which goes when the trace is dropped.
    pub fn build(&self, cache: &Cache, progress: &Progress) -> Result<SystemTrace, BuildError> {
        Ok(SystemTrace::open(&self.write_store(cache, progress)?).map_err(io::Error::other)?)
    }

    pub fn write_store(&self, cache: &Cache, progress: &Progress) -> Result<File, BuildError> {
        let (builder, mut feed) = SystemBuilder::new(cache.scratch_file()?, cache)?;
        let mut header = Header {
            format: "rocpd".to_owned(),
            synthetic: true,
            ..Header::default()
        };
        progress.begin(Stage::Reading, self.ranks as u64);
        for rank in 0..self.ranks {
            header.counter_samples += self.feed_rank(rank, &builder, &mut feed)?;
            header.ranks.insert(rank, rank as i64);
            progress.advance(1)?;
        }
        builder.finish(feed, header, progress)
    }

    /// Returns the number of samples.
    fn feed_rank(&self, rank: usize, builder: &SystemBuilder, feed: &mut Feed) -> io::Result<u64> {
        let mut flows = builder.flows();
        let mut samples = 0;
        let flow = Field::Flow(flows.id());
        let launch =
            ["Grid, in work-items", "Workgroup", "VGPRs"].map(|name| Field::Number(name.into()));
        let mut calls = builder.detail_table("Call", vec![flow.clone()]);
        let mut copies = builder.detail_table("Copy", vec![flow.clone(), Field::Moved]);
        let mut launches = builder.detail_table(
            "Launch",
            [flow]
                .into_iter()
                .chain(launch)
                .chain([Field::Bytes("LDS".into())])
                .collect(),
        );
        let kernels = KERNELS
            .each_ref()
            .map(|kernel| (feed.name(kernel.name), Domain::of_kernel(kernel.name)));
        self.run_rank(
            rank,
            |Item {
                 span,
                 correlation,
                 kind,
             }| {
                let key = stored(Some(correlation).filter(|&key| key != 0));
                let (place, stream, (name, domain), record) = match kind {
                    Kind::Sample { counter, value } => {
                        samples += 1;
                        let track = track(feed, rank, TrackKind::PolledCounter, counter as i64);
                        return feed.sample(track, span.start, value);
                    }
                    Kind::Call {
                        thread,
                        name,
                        domain,
                    } => (
                        (TrackKind::Thread, thread as i64),
                        None,
                        (feed.name(name), domain),
                        calls.push(&[key])?,
                    ),
                    Kind::Copy { bytes } => (
                        (TrackKind::Copies, 0),
                        Some(1),
                        (feed.name(COPY_NAME), Domain::Copy),
                        copies.push(&[key, stored(Some(bytes))])?,
                    ),
                    Kind::Kernel { queue, kernel } => {
                        let own = &KERNELS[kernel];
                        let [grid, workgroup, vgprs, lds] =
                            [own.grid, WORKGROUP, own.vgprs, own.lds_bytes]
                                .map(|it| stored(Some(it)));
                        (
                            (TrackKind::Queue, queue),
                            Some(queue),
                            kernels[kernel],
                            launches.push(&[key, grid, workgroup, vgprs, lds])?,
                        )
                    }
                };
                let stream = stream.map(|stream| track(feed, rank, TrackKind::Stream, stream));
                let track = track(feed, rank, place.0, place.1);
                if correlation != 0 {
                    flows.push(
                        correlation,
                        if stream.is_some() {
                            Role::Work
                        } else {
                            Role::Call
                        },
                        track,
                        span,
                        record,
                    )?;
                }
                feed.slice(Slice {
                    track,
                    stream,
                    span,
                    name,
                    domain,
                    record,
                })
            },
        )?;
        [calls, copies, launches]
            .into_iter()
            .try_for_each(|detail_table| builder.finish_detail_table(detail_table))?;
        builder.finish_flows(flows).map(|()| samples)
    }
}

fn track(feed: &mut Feed, rank: usize, kind: TrackKind, id: i64) -> TrackId {
    let place = TrackPlace {
        kind,
        source: rank,
        ids: [1, id],
    };
    feed.track(place, |feed| {
        let host = Some(feed.host(Branch::new(
            BranchKind::Host,
            None,
            host_name(rank),
            host_name(rank),
        )));
        let process = format!("Process {}", pid_of(rank));
        let (branch_kind, name, description) = match kind {
            TrackKind::Thread | TrackKind::Stream => {
                (BranchKind::Process, process.clone(), format!("rank {rank}"))
            }
            _ => (
                BranchKind::Agent,
                format!("GPU {}", gpu_of(rank)),
                PRODUCT.to_owned(),
            ),
        };
        let branch = feed.branch(Branch {
            description,
            ..Branch::new(branch_kind, host, &name, &name)
        });
        let named = |label: &str| Track {
            process,
            ..Track::new(place, branch, label)
        };
        match kind {
            TrackKind::Thread => named(&format!(
                "Thread {} {}",
                pid_of(rank) + id,
                THREADS[id as usize]
            )),
            TrackKind::Queue => named(&format!("Queue {id}")),
            TrackKind::Stream => named(&format!("Stream {id}")),
            TrackKind::Copies => named("Incoming copies"),
            _ => named(COUNTERS[id as usize].0).measured_in(COUNTERS[id as usize].1),
        }
    })
}
