//! A system trace as the CSV files of rocprofv3 7, a set for each process. What the trace lacks is 0.

mod tables;

use std::collections::BTreeSet;
use std::io;
use std::path::Path;

use serde_json::Value;

use self::tables::{Files, quoted, real};
use super::listing::{CORRELATION, Listed, Listing};
use crate::read::{HARDWARE, REASON_PREFIX, TYPE_PREFIX};
use crate::trace::system::number_in;
use crate::trace::system::{Branch, BranchKind, Domain, PcSample, SystemTrace, Track, unstored};
use crate::trace::{Span, Time, TrackId};

struct Process<'a> {
    system: &'a SystemTrace,
    files: Files,
    /// By logical node id.
    agents: Vec<(String, Option<&'a Branch>)>,
    dispatches: i64,
}

pub fn write(system: &SystemTrace, listing: &Listing<'_>, folder: &Path) -> io::Result<()> {
    let mut prefixes = BTreeSet::new();
    for source in BTreeSet::from_iter(system.tracks().map(|(_, track)| track.place.source)) {
        let own =
            || system.tracks().map(|(_, track)| track).filter(move |track| track.place.source == source);
        let pid = own().find_map(pid_of).map_or("out".to_owned(), |pid| pid.to_string());
        let prefix = if prefixes.insert(pid.clone()) { pid } else { format!("{pid}-{source}") };
        let branches =
            own().map(|track| system.branch(track.branch)).filter(|branch| branch.kind == BranchKind::Agent);
        let mut agents = Vec::from_iter(branches.map(|branch| (branch.name.clone(), Some(branch))));
        agents.sort_by_key(|(name, _)| (!name.starts_with("CPU"), name.len(), name.clone()));
        agents.dedup_by(|left, right| left.0 == right.0);
        let mut process = Process { system, files: Files::new(folder.join(prefix)), agents, dispatches: 0 };
        for line in &listing.lines {
            if let Some(track) = line.track.filter(|track| track.place.source == source) {
                listing.for_each_event(line, |event| process.add(track, &event))?;
            }
        }
        for sample in system.pc_samples() {
            let track = system.track(TrackId(sample.track as usize));
            if track.place.source == source
                && listing.span.overlaps(Span::instant(Time(sample.time) + track.offset))
            {
                process.add_sample(&sample, Time(sample.time) + track.offset)?;
            }
        }
        process.finish()?;
    }
    Ok(())
}

fn pid_of(track: &Track) -> Option<i64> {
    number_in(track.process.strip_prefix("Process ")?)
}

/// The first of some arguments, parted by `|`, as each format names them.
fn argument<'a>(event: &'a Listed<'_>, keys: &str) -> Option<&'a Value> {
    keys.split('|').find_map(|key| event.arguments.get(key))
}

fn number(event: &Listed<'_>, keys: &str) -> Option<i64> {
    argument(event, keys).and_then(|value| value.as_i64().or_else(|| value.as_str()?.parse().ok()))
}

/// From a list, a text such as `(64,1,1)`, or a product.
fn extent(event: &Listed<'_>, keys: &str) -> Option<[i64; 3]> {
    let text = argument(event, keys)?.to_string();
    let mut sizes =
        text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    Some([sizes.next()?, sizes.next().unwrap_or(1), sizes.next().unwrap_or(1)])
}

impl Process<'_> {
    fn agent(&mut self, name: &str) -> String {
        let id = self.agents.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.agents.push((name.to_owned(), None));
            self.agents.len() - 1
        });
        quoted(format_args!("Agent {id}"))
    }

    fn add(&mut self, track: &Track, event: &Listed<'_>) -> io::Result<()> {
        let (branch, figure) =
            (self.system.branch(track.branch), |keys| number(event, keys).unwrap_or(0).to_string());
        let agent = if branch.kind == BranchKind::Agent { self.agent(&branch.name) } else { quoted("") };
        let correlation = number(event, "corr_id")
            .or(number(event, CORRELATION))
            .or(event.flow.map(|(id, _)| id))
            .unwrap_or(0)
            .to_string();
        let [start, end, pid] =
            [event.span.start.0, event.span.end.0, pid_of(track).unwrap_or(0)].map(|it| it.to_string());
        let own = number_in(
            track.label.rsplit(", ").next().filter(|_| !track.kind().is_thread()).unwrap_or(&track.label),
        )
        .unwrap_or(0)
        .to_string();
        let (name, stream) = (quoted(event.name), figure("stream|stream_ID|stream-id"));
        let (table, header, cells) = match event.domain {
            Domain::Kernel | Domain::Collective => {
                let queue = number(event, "queue|queue-id").map_or(own, |queue| queue.to_string());
                return self.add_kernel(event, [agent, queue, stream, correlation, start, end, pid]);
            }
            Domain::Copy => {
                let source = argument(event, "From")
                    .and_then(Value::as_str)
                    .map_or(quoted(""), |name| self.agent(name));
                (
                    "memory_copy",
                    tables::COPIES,
                    vec![quoted("MEMORY_COPY"), name, stream, source, agent, correlation, start, end],
                )
            }
            Domain::Allocation | Domain::Scratch => {
                let frees = event.name.contains("FREE") || event.name.contains("RECLAIM");
                let size = if frees { "0".to_owned() } else { figure("Size|allocation_size|size") };
                let address = quoted(
                    argument(event, "Address|address")
                        .and_then(Value::as_str)
                        .unwrap_or("0x0000000000000000"),
                );
                match (
                    event.domain,
                    if frees && event.domain == Domain::Allocation { quoted("") } else { agent },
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
                    _ => ("marker_api", "MARKER_CORE_RANGE_API"),
                };
                let recorded =
                    argument(event, "Category").and_then(Value::as_str).filter(|it| it.contains("_API"));
                (
                    table,
                    tables::CALLS,
                    vec![quoted(recorded.unwrap_or(usual)), name, pid, own, correlation, start, end],
                )
            }
        };
        self.files.event(table, header, event.name, event.span.length().0, &cells)
    }

    fn add_kernel(
        &mut self,
        event: &Listed<'_>,
        [agent, queue, stream, correlation, start, end, pid]: [String; 7],
    ) -> io::Result<()> {
        self.dispatches += 1;
        let figure = |keys| number(event, keys).unwrap_or(0).to_string();
        let workgroup = extent(event, "Workgroup|workgroup_size|block").unwrap_or_default();
        // Kineto counts workgroups, and rocprofv3 work-items.
        let in_workgroups = extent(event, "grid")
            .map(|grid| [0, 1, 2].map(|axis| grid[axis].saturating_mul(workgroup[axis])));
        let grid = extent(event, "Grid, in work-items|grid_size|Grid").or(in_workgroups).unwrap_or_default();
        let dispatch = number(event, "Dispatch id|dispatch_id").unwrap_or(self.dispatches).to_string();
        let (name, thread, kernel) =
            (quoted(event.name), figure("Thread|tid"), figure("Kernel id|kernel_id"));
        let resources = [
            "Static LDS|LDS|LDS_Block_Size|shared memory",
            "Scratch|Scratch_Size",
            "VGPRs|VGPR_Count",
            "Accumulation VGPRs",
            "SGPRs|SGPR_Count",
        ]
        .map(figure);
        let [items, group] =
            [grid, workgroup].map(|sizes| sizes.into_iter().fold(1, i64::saturating_mul).to_string());
        for &(counter, value) in &event.counters {
            let ids =
                [&correlation, &dispatch, &agent, &queue, &pid, &thread, &items, &kernel, &name, &group]
                    .map(String::clone);
            let rest = [quoted(counter), real(value, value >= 1.0), start.clone(), end.clone()];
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
            ids.into_iter()
                .chain(resources)
                .chain(workgroup.into_iter().chain(grid).map(|size| size.to_string())),
        );
        self.files.event("kernel", tables::KERNELS, event.name, event.span.length().0, &cells)
    }

    fn add_sample(&mut self, sample: &PcSample, time: Time) -> io::Result<()> {
        let (system, figure) = (self.system, |stored| unstored(stored).unwrap_or(0).to_string());
        let site = system.details.sites.get(sample.site as usize).cloned().unwrap_or_default();
        let mut cells =
            vec![time.0.to_string(), sample.exec_mask.cast_unsigned().to_string(), figure(sample.dispatch)];
        cells.extend([quoted(site.instruction), quoted(site.comment), figure(sample.correlation)]);
        if unstored(sample.issued).is_none() {
            return self.files.row("pc_sampling_host_trap", tables::HOST_TRAP, &cells);
        }
        let reason =
            Some(system.text(sample.reason)).filter(|reason| !reason.is_empty()).unwrap_or("OTHER_WAIT");
        let [kind, reason] = [(TYPE_PREFIX, system.text(sample.kind)), (REASON_PREFIX, reason)]
            .map(|(prefix, name)| quoted(format_args!("{prefix}{name}")));
        cells.extend([figure(sample.issued), kind, reason, figure(sample.waves_on_cu)]);
        self.files.row("pc_sampling_stochastic", tables::STOCHASTIC, &cells)
    }

    fn finish(mut self) -> io::Result<()> {
        for ((name, branch), id) in self.agents.iter().zip(0..) {
            let fact = |wanted: &str| {
                branch
                    .iter()
                    .flat_map(|branch| &branch.facts)
                    .find(|(name, _)| name == wanted)
                    .map(|(_, value)| value.as_str())
            };
            let cell = |column: &str| match column {
                "Node_Id" | "Logical_Node_Id" => format!("{id}"),
                "Agent_Type" => quoted(if name.starts_with("CPU") { "CPU" } else { "GPU" }),
                "Name" => quoted(fact("Architecture").unwrap_or(name)),
                "Product_Name" => quoted(branch.map_or("", |branch| &branch.description)),
                "Vendor_Name" | "Model_Name" => quoted(""),
                _ => HARDWARE
                    .iter()
                    .find(|(key, _)| column.eq_ignore_ascii_case(key))
                    .and_then(|(_, name)| fact(name))
                    .unwrap_or("0")
                    .to_owned(),
            };
            self.files.row(
                "agent_info",
                tables::AGENTS,
                &Vec::from_iter(tables::AGENTS.split(' ').map(cell)),
            )?;
        }
        self.files.finish()
    }
}
