//! A system trace as the CSV files of rocprofv3 7, a set for each process. What the trace lacks is
//! 0.

mod agents;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::Path;

use serde_json::Value;

use self::agents::Agents;
use self::tables::{Files, quoted, real};
use crate::read::system::exported::{ExportedHost, ExportedProcess, MANIFEST_FILE, Manifest};
use crate::read::system::rocprofv3::{REASON_PREFIX, TYPE_PREFIX};
use crate::trace::system::{
    Domain, Figures, PcSample, SystemTrace, Track, TrackKind, number_in, unstored,
};
use crate::trace::{Span, Time, TrackId};
use crate::write::export::listing::{CORRELATION, ListedEvent, Listing};

struct Process<'a> {
    system: &'a SystemTrace,
    files: Files,
    agents: Agents<'a>,
    /// By name. A file of another format may hold several processes.
    pids: BTreeMap<&'a str, i64>,
    dispatches: i64,
}

pub fn write(system: &SystemTrace, listing: &Listing<'_>, folder: &Path) -> io::Result<()> {
    let mut manifest = Manifest::default();
    let mut tracks_by_source = BTreeMap::<usize, Vec<&Track>>::new();
    for (_, track) in system.tracks() {
        tracks_by_source
            .entry(track.place.source)
            .or_default()
            .push(track);
    }
    for (source, tracks) in tracks_by_source {
        let pid = tracks
            .iter()
            .find_map(|track| pid_in(&track.process))
            .map_or("out".to_owned(), |pid| pid.to_string());
        let prefix = if manifest.processes.contains_key(&pid) {
            format!("{pid}-{source}")
        } else {
            pid
        };
        let host = system.host_of(tracks[0]);
        let mut process = Process {
            system,
            files: Files::new(folder.join(&prefix)),
            agents: Agents::of(system, host, source),
            pids: pids_of(&tracks),
            dispatches: 0,
        };
        process.add_source(listing, source)?;
        let worker = tracks
            .iter()
            .find(|track| track.kind() == TrackKind::Queue)
            .unwrap_or(&tracks[0]);
        let threads = tracks.iter().filter(|track| track.kind().is_thread());
        let main = threads
            .max_by_key(|track| system.count_of(track))
            .unwrap_or(worker);
        let exported = ExportedProcess {
            main_name: main.process.clone(),
            host: ExportedHost::of(system.branch(host)),
            rank: system.details.header.ranks.get(&source).copied(),
            name: worker.process.clone(),
            names: process
                .pids
                .iter()
                .map(|(&name, &pid)| (pid, name.to_owned()))
                .collect(),
            agents: process.agents.exported(),
        };
        manifest.processes.insert(prefix, exported);
        process.agents.write(&mut process.files)?;
        process.files.finish()?;
    }
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        manifest.files.insert(
            entry.file_name().to_string_lossy().into_owned(),
            entry.metadata()?.len(),
        );
    }
    std::fs::write(
        folder.join(MANIFEST_FILE),
        serde_json::to_vec_pretty(&manifest)?,
    )
}

fn pid_in(process: &str) -> Option<i64> {
    number_in(process.strip_prefix("Process ")?)
}

/// A process without an id of its own gets one that no other has.
fn pids_of<'a>(tracks: &[&'a Track]) -> BTreeMap<&'a str, i64> {
    let names = BTreeSet::from_iter(tracks.iter().map(|track| track.process.as_str()));
    let stated = BTreeSet::from_iter(names.iter().filter_map(|name| pid_in(name)));
    let mut free = (0..).filter(|pid| !stated.contains(pid));
    let mut taken = BTreeSet::new();
    let mut pids = BTreeMap::new();
    for name in names {
        let pid = pid_in(name)
            .filter(|pid| !taken.contains(pid))
            .or_else(|| free.next())
            .unwrap_or(0);
        taken.insert(pid);
        pids.insert(name, pid);
    }
    pids
}

/// The first of some arguments, parted by `|`, as each format names them.
fn argument(event: &ListedEvent<'_>, keys: &str) -> Option<Value> {
    keys.split('|')
        .find_map(|key| Some(event.argument(key)?.to_json()))
}

fn number(event: &ListedEvent<'_>, keys: &str) -> Option<i64> {
    argument(event, keys).and_then(|value| value.as_i64().or_else(|| value.as_str()?.parse().ok()))
}

/// From a list, a text such as `(64,1,1)`, or a product.
fn extent(event: &ListedEvent<'_>, keys: &str) -> Option<[i64; 3]> {
    let text = argument(event, keys)?.to_string();
    let mut sizes = text
        .split(|letter: char| !letter.is_ascii_digit())
        .filter_map(|digits| digits.parse().ok());
    Some([
        sizes.next()?,
        sizes.next().unwrap_or(1),
        sizes.next().unwrap_or(1),
    ])
}

impl Process<'_> {
    fn add_source(&mut self, listing: &Listing<'_>, source: usize) -> io::Result<()> {
        for listed in &listing.tracks {
            let track = listed.id.map(|id| self.system.track(id));
            if let Some(track) = track.filter(|track| track.place.source == source) {
                listing.for_each_event(listed, |event| self.add(track, event))?;
            }
        }
        let system = self.system;
        for sample in system.pc_samples() {
            let track = system.track(TrackId(sample.track as usize));
            let time = Time(sample.time) + track.offset;
            if track.place.source == source && listing.span.overlaps(Span::instant(time)) {
                self.add_sample(&sample, time)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, track: &Track, event: &ListedEvent<'_>) -> io::Result<()> {
        let domain = Domain::from_class(event.class);
        // A row must have an end, and any would count as a duration.
        if event.never_ends {
            return Ok(());
        }
        let figure = |keys| number(event, keys).unwrap_or(0).to_string();
        let agent = self.agents.cell_of(self.system.branch(track.branch));
        let correlation = number(event, "corr_id")
            .or(number(event, CORRELATION))
            .or(event.flow.map(|(id, _)| id))
            .unwrap_or(0)
            .to_string();
        let [start, end, pid] = [
            event.span.start.0,
            event.span.end.0,
            self.pids[track.process.as_str()],
        ]
        .map(|it| it.to_string());
        let own = number_in(
            track
                .label
                .rsplit(", ")
                .next()
                .filter(|_| !track.kind().is_thread())
                .unwrap_or(&track.label),
        )
        .unwrap_or(0)
        .to_string();
        let name = quoted(event.name);
        let stream = figure("stream|stream_ID|stream-id");
        let (table, header, cells) = match domain {
            Domain::Kernel | Domain::Collective => {
                let queue = number(event, "queue|queue-id").map_or(own, |queue| queue.to_string());
                return self
                    .add_kernel(event, [agent, queue, stream, correlation, start, end, pid]);
            }
            Domain::Copy => {
                let source = argument(event, "From")
                    .as_ref()
                    .and_then(Value::as_str)
                    .map_or(quoted(""), |name| self.agents.cell_of_name(name));
                (
                    "memory_copy",
                    tables::COPIES,
                    vec![
                        quoted("MEMORY_COPY"),
                        name,
                        stream,
                        source,
                        agent,
                        correlation,
                        start,
                        end,
                    ],
                )
            }
            Domain::Allocation | Domain::Scratch => {
                let frees = event.name.contains("FREE") || event.name.contains("RECLAIM");
                let size = if frees {
                    "0".to_owned()
                } else {
                    figure("Size|allocation_size|size")
                };
                let address = quoted(
                    argument(event, "Address|address")
                        .as_ref()
                        .and_then(Value::as_str)
                        .unwrap_or("0x0000000000000000"),
                );
                match (
                    domain,
                    if frees && domain == Domain::Allocation {
                        quoted("")
                    } else {
                        agent
                    },
                ) {
                    (Domain::Scratch, agent) => (
                        "scratch_memory",
                        tables::SCRATCH,
                        vec![
                            quoted("SCRATCH_MEMORY"),
                            name,
                            agent,
                            own,
                            figure("tid"),
                            figure("flags"),
                            start,
                            end,
                            size,
                        ],
                    ),
                    (_, agent) => (
                        "memory_allocation",
                        tables::ALLOCATIONS,
                        vec![
                            quoted("MEMORY_ALLOCATION"),
                            name,
                            agent,
                            size,
                            address,
                            correlation,
                            start,
                            end,
                        ],
                    ),
                }
            }
            domain => {
                let (table, usual) = match domain {
                    Domain::Hip => ("hip_api", "HIP_RUNTIME_API_EXT"),
                    Domain::Hsa => ("hsa_api", "HSA_CORE_API"),
                    Domain::Rccl => ("rccl_api", "RCCL_API"),
                    Domain::Rocdecode => ("rocdecode_api", "ROCDECODE_API"),
                    Domain::Rocjpeg => ("rocjpeg_api", "ROCJPEG_API"),
                    Domain::Host => ("marker_api", "HOST_API"),
                    Domain::GpuAnnotation => ("marker_api", "GPU_ANNOTATION"),
                    _ => ("marker_api", "MARKER_CORE_RANGE_API"),
                };
                let category = argument(event, "Category");
                let recorded = category
                    .as_ref()
                    .and_then(Value::as_str)
                    .filter(|it| it.contains("_API") && Domain::of_category(it) == Some(domain));
                (
                    table,
                    tables::CALLS,
                    vec![
                        quoted(recorded.unwrap_or(usual)),
                        name,
                        pid,
                        own,
                        correlation,
                        start,
                        end,
                    ],
                )
            }
        };
        self.files
            .event(table, header, event.name, event.span.length().0, &cells)
    }

    /// The grid in work-items, and the workgroup.
    fn sizes_of(&self, event: &ListedEvent<'_>) -> [[i64; 3]; 2] {
        let workgroup = extent(event, "Workgroup|workgroup_size|block").unwrap_or_default();
        if let Some(items) = extent(event, "Grid, in work-items|grid_size|Grid") {
            return [items, workgroup];
        }
        let Some(grid) = extent(event, "grid") else {
            return [[0; 3], workgroup];
        };
        let calls = event
            .id
            .and_then(|id| self.system.locate(id))
            .map(|event| self.system.flows(&event, 1).calls)
            .unwrap_or_default();
        if !calls
            .iter()
            .any(|call| Figures::counts_work_items(self.system.name(call.event.name)))
        {
            return [
                [0, 1, 2].map(|axis| grid[axis].saturating_mul(workgroup[axis])),
                workgroup,
            ];
        }
        // Some versions of PyTorch swap the two.
        let is_swapped = workgroup
            .into_iter()
            .fold(1, i64::saturating_mul)
            .cast_unsigned()
            > Figures::LARGEST_WORKGROUP;
        if is_swapped {
            [workgroup, grid]
        } else {
            [grid, workgroup]
        }
    }

    fn add_kernel(
        &mut self,
        event: &ListedEvent<'_>,
        [agent, queue, stream, correlation, start, end, pid]: [String; 7],
    ) -> io::Result<()> {
        self.dispatches += 1;
        let figure = |keys| number(event, keys).unwrap_or(0).to_string();
        let [grid, workgroup] = self.sizes_of(event);
        let dispatch = number(event, "Dispatch id|dispatch_id")
            .unwrap_or(self.dispatches)
            .to_string();
        let name = quoted(event.name);
        let thread = figure("Thread|tid");
        let kernel = figure("Kernel id|kernel_id");
        let resources = [
            "Static LDS|LDS|LDS_Block_Size|group_segment_size|shared memory",
            "Scratch|Scratch_Size|private_segment_size",
            "VGPRs|VGPR_Count",
            "Accumulation VGPRs",
            "SGPRs|SGPR_Count",
        ]
        .map(figure);
        let [items, group] = [grid, workgroup]
            .map(|sizes| sizes.into_iter().fold(1, i64::saturating_mul).to_string());
        for &(counter, value) in &event.counters {
            let ids = [
                &correlation,
                &dispatch,
                &agent,
                &queue,
                &pid,
                &thread,
                &items,
                &kernel,
                &name,
                &group,
            ]
            .map(String::clone);
            let rest = [
                quoted(counter),
                real(value, value >= 1.0),
                start.clone(),
                end.clone(),
            ];
            self.files.row(
                "counter_collection",
                tables::COUNTERS,
                &[&ids[..], &resources, &rest].concat(),
            )?;
        }
        let ids = [
            quoted("KERNEL_DISPATCH"),
            agent,
            queue,
            stream,
            thread,
            dispatch,
            kernel,
            name,
            correlation,
            start,
            end,
        ];
        let cells = Vec::from_iter(
            ids.into_iter().chain(resources).chain(
                workgroup
                    .into_iter()
                    .chain(grid)
                    .map(|size| size.to_string()),
            ),
        );
        self.files.event(
            "kernel",
            tables::KERNELS,
            event.name,
            event.span.length().0,
            &cells,
        )
    }

    fn add_sample(&mut self, sample: &PcSample, time: Time) -> io::Result<()> {
        let system = self.system;
        let figure = |stored| unstored(stored).unwrap_or(0).to_string();
        let site = system.site_of(sample);
        let mut cells = vec![
            time.0.to_string(),
            sample.exec_mask.cast_unsigned().to_string(),
            figure(sample.dispatch),
        ];
        cells.extend([
            quoted(site.instruction),
            quoted(site.comment),
            figure(sample.correlation),
        ]);
        if unstored(sample.issued).is_none() {
            return self
                .files
                .row("pc_sampling_host_trap", tables::HOST_TRAP, &cells);
        }
        let reason = Some(system.text(sample.reason))
            .filter(|reason| !reason.is_empty())
            .unwrap_or("OTHER_WAIT");
        let [kind, reason] = [
            (TYPE_PREFIX, system.text(sample.kind)),
            (REASON_PREFIX, reason),
        ]
        .map(|(prefix, name)| quoted(format_args!("{prefix}{name}")));
        cells.extend([
            figure(sample.issued),
            kind,
            reason,
            figure(sample.waves_on_cu),
        ]);
        self.files
            .row("pc_sampling_stochastic", tables::STOCHASTIC, &cells)
    }
}
