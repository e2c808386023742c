//! Tables of dispatches. A wide one has a column for each counter, and a long one a row.

use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::csv::{CsvFile, Row, refusal};
use crate::read::error::ReadError;
use crate::read::paths::file_name;
use crate::trace::profile::{
    CounterNames, Dispatch, LaunchSize, PASSES_DISAGREE, Recording, Values,
};
use crate::trace::{Problem, Progress, Warnings};

const KERNEL_NAME: &str = "Kernel_Name KernelName";
/// rocprof calls the sum of any level counter so.
const ACCUMULATOR: &str = "SQ_ACCUM_PREV_HIRES";
/// The beginnings of the names of counters, by the block that has them.
const BLOCKS: [&str; 12] = [
    "SQ", "TA_", "TD_", "TC", "CP", "SPI_", "GRBM_", "GDS_", "GL", "GC", "UTCL", "CH",
];
/// In the order of the fields of [`LaunchSize`].
const SIZES: [&str; 7] = [
    "Grid_Size grd",
    "Workgroup_Size wgr",
    "LDS_Per_Workgroup LDS_Block_Size lds",
    "Scratch_Per_Workitem Scratch_Size scr",
    "Arch_VGPR VGPR_Count vgpr",
    "Accum_VGPR Accum_VGPR_Count",
    "SGPR SGPR_Count",
];

const UNFIT_VALUE: Problem = Problem {
    kind: "unfit_value",
    effect: "Values of counters are no numbers, and count as not collected",
    remedy: "The file may have been edited.",
};

const ROUNDED_TIMES: Problem = Problem {
    kind: "rounded_times",
    effect: "A spreadsheet has rounded the times of rows, so they give no durations",
    remedy: "Open the profiler's own files for times and rates.",
};

/// Where a table has what every row says of its dispatch.
struct Columns<'a> {
    path: &'a Path,
    warnings: &'a Warnings,
    id: Option<usize>,
    gpu: Option<usize>,
    kernel: Option<usize>,
    start: Option<usize>,
    end: Option<usize>,
    sizes: [Option<usize>; 7],
}

impl<'a> Columns<'a> {
    fn of(file: &CsvFile<'a>, warnings: &'a Warnings) -> Self {
        Self {
            path: file.path,
            warnings,
            id: file.column("Dispatch_ID Index"),
            gpu: file.column("GPU_ID gpu-id"),
            kernel: file.column(KERNEL_NAME),
            start: file.column("Start_Timestamp BeginNs"),
            end: file.column("End_Timestamp EndNs"),
            sizes: SIZES.map(|names| file.column(names)),
        }
    }

    #[inline]
    fn value(&self, row: Row<'_>, column: Option<usize>) -> Result<Option<f64>, ReadError> {
        let value = row.number(column)?;
        if value.is_none() && !row.bytes(column).is_empty() {
            self.warnings.add(UNFIT_VALUE, 1, file_name(self.path));
        }
        Ok(value)
    }

    /// `None` for a row without an id or a kernel, such as one of totals. It shares the name of `before`.
    fn dispatch(
        &self,
        row: Row<'_>,
        before: Option<&Dispatch>,
    ) -> Result<Option<Dispatch>, ReadError> {
        let name = row.text(self.kernel);
        let Some(id) = row.number(self.id)?.filter(|_| !name.is_empty()) else {
            return Ok(None);
        };
        if row.has_rounded_time(self.start) {
            self.warnings.add(ROUNDED_TIMES, 1, file_name(self.path));
        }
        let mut sizes = [0; SIZES.len()];
        for (size, column) in sizes.iter_mut().zip(self.sizes) {
            *size = row.number(column)?.unwrap_or(0.0) as u64;
        }
        let [
            grid,
            workgroup,
            lds_bytes,
            scratch_bytes,
            vgprs,
            agprs,
            sgprs,
        ] = sizes;
        let shared_name = before
            .map(|before| &before.kernel)
            .filter(|kernel| ***kernel == *name);
        Ok(Some(Dispatch {
            id: id as i64,
            gpu: row.number(self.gpu)?.unwrap_or(0.0) as i64,
            kernel: shared_name.map_or_else(|| name.as_ref().into(), Arc::clone),
            size: LaunchSize {
                grid,
                workgroup,
                lds_bytes,
                scratch_bytes,
                vgprs,
                agprs,
                sgprs,
            },
            duration_ns: row
                .duration(self.start, self.end)?
                .filter(|&duration| duration > 0.0),
            pass_durations_ns: None,
            values: Values::default(),
        }))
    }
}

/// `None` for one channel of a counter, and for a repeat of a column, such as `GRBM_COUNT_13`.
fn counter_of_column(titles: &[String], column: usize, path: &Path) -> Option<String> {
    let title = titles[column].to_ascii_uppercase();
    if title.starts_with(ACCUMULATOR) {
        let before = column.checked_sub(1).map(|before| titles[before].as_str());
        return accumulated(before.filter(|name| is_level(name)), path);
    }
    let is_repeat = || {
        let (plain, number) = titles[column].rsplit_once('_').unwrap_or_default();
        number.parse::<u32>().is_ok() && titles.iter().any(|other| other == plain)
    };
    let is_counter = BLOCKS.iter().any(|block| title.starts_with(block)) && !title.contains('[');
    (is_counter && !is_repeat()).then(|| titles[column].clone())
}

fn is_level(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    name.starts_with("SQ") && name.contains("LEVEL") && !name.ends_with("_ACCUM")
}

/// The name of an accumulator, by the level counter before it or else by its file.
fn accumulated(level: Option<&str>, path: &Path) -> Option<String> {
    let file = file_name(path);
    let of_file = file
        .split('.')
        .next()
        .map(|stem| stem.trim_start_matches("results_"));
    Some(format!(
        "{}_ACCUM",
        level.or(of_file.filter(|stem| is_level(stem)))?
    ))
}

/// All dispatches of a kernel then share one copy of its name.
#[derive(Default)]
struct KernelNames(FxHashSet<Arc<str>>);

impl KernelNames {
    fn share(&mut self, dispatch: &mut Dispatch) {
        match self.0.get(&dispatch.kernel) {
            Some(known) => dispatch.kernel = Arc::clone(known),
            None => _ = self.0.insert(Arc::clone(&dispatch.kernel)),
        }
    }
}

/// Long tables are read as one, and wide ones are joined to the first.
pub fn read(
    paths: &[&Path],
    warnings: &Warnings,
    progress: &Progress,
) -> Result<Recording, ReadError> {
    let mut long = LongTables::default();
    let mut passes = Vec::new();
    for &path in paths {
        let file = CsvFile::open(path, KERNEL_NAME, progress)?;
        if file.column("Counter_Name").is_some() {
            long.read(file, warnings)?;
        } else {
            passes.push((read_wide(file, warnings)?, file_name(path)));
        }
    }
    let mut passes = passes.into_iter();
    let mut joined = match paths.first() {
        Some(first) if !long.recording.dispatches.is_empty() => long.finish(warnings, first),
        _ => passes.next().map(|(first, _)| first).unwrap_or_default(),
    };
    for (pass, name) in passes {
        joined.join(&pass, warnings, &name);
    }
    Ok(joined)
}

fn read_wide(file: CsvFile<'_>, warnings: &Warnings) -> Result<Recording, ReadError> {
    let path = file.path;
    let columns = Columns::of(&file, warnings);
    let mut recording = Recording::default();
    let mut counter_columns = Vec::new();
    for column in 0..file.titles.len() {
        if let Some(name) = counter_of_column(&file.titles, column, path)
            && recording.counters.add(&name) == counter_columns.len()
        {
            counter_columns.push(Some(column));
        }
    }
    let add = |piece: &mut Vec<Dispatch>, row: Row<'_>| {
        let Some(mut dispatch) = columns.dispatch(row, piece.last())? else {
            return Ok(false);
        };
        dispatch.values.0.reserve_exact(counter_columns.len());
        for &column in &counter_columns {
            dispatch
                .values
                .0
                .push(columns.value(row, column)?.unwrap_or(f64::NAN));
        }
        piece.push(dispatch);
        Ok(true)
    };
    let mut names = KernelNames::default();
    file.read(warnings, add, |mut piece| {
        piece.iter_mut().for_each(|dispatch| names.share(dispatch));
        recording.dispatches.extend(piece);
    })?;
    Ok(recording)
}

/// Rows that follow each other and are of one dispatch in one pass.
struct Rows {
    dispatch: Dispatch,
    values: Vec<(String, f64)>,
}

/// What tells the rows of one dispatch from those of others.
#[derive(PartialEq, Eq, Hash)]
struct DispatchKey {
    id: i64,
    kernel: Arc<str>,
    sizes: [u64; 3],
}

impl DispatchKey {
    fn of(dispatch: &Dispatch) -> Self {
        let size = dispatch.size;
        Self {
            id: dispatch.id,
            kernel: Arc::clone(&dispatch.kernel),
            sizes: [size.grid, size.workgroup, size.lds_bytes],
        }
    }
}

#[derive(Default)]
struct LongTables {
    recording: Recording,
    positions: FxHashMap<DispatchKey, usize>,
    /// By the name as it is written, which saves making each plain.
    counters: FxHashMap<String, usize>,
    names: KernelNames,
}

impl LongTables {
    fn read(&mut self, file: CsvFile<'_>, warnings: &Warnings) -> Result<(), ReadError> {
        let path = file.path;
        let columns = Columns::of(&file, warnings);
        let name_column = file.column("Counter_Name");
        let value_column = file.column("Counter_Value");
        if value_column.is_none() {
            return Err(refusal(path, "it lacks the column Counter_Value"));
        }
        let add = |piece: &mut Vec<Rows>, row: Row<'_>| {
            let name = row.text(name_column);
            if name.contains('[') {
                return Ok(true);
            }
            let before = piece.last().map(|rows| &rows.dispatch);
            let Some(dispatch) = columns.dispatch(row, before)? else {
                return Ok(false);
            };
            let goes_on = before.is_some_and(|before| {
                DispatchKey::of(before) == DispatchKey::of(&dispatch)
                    && before.duration_ns == dispatch.duration_ns
            });
            if !goes_on {
                piece.push(Rows {
                    dispatch,
                    values: Vec::new(),
                });
            }
            let name = if name == ACCUMULATOR {
                accumulated(None, path)
            } else {
                Some(name.into_owned())
            };
            if let Some(rows) = piece.last_mut() {
                rows.values
                    .extend(name.zip(columns.value(row, value_column)?));
            }
            Ok(true)
        };
        file.read(warnings, add, |piece| {
            piece.into_iter().for_each(|rows| self.add(rows))
        })
    }

    /// The first pass gives the times, and the last gives a counter that several have.
    fn add(
        &mut self,
        Rows {
            mut dispatch,
            values,
        }: Rows,
    ) {
        self.names.share(&mut dispatch);
        let Recording {
            counters,
            dispatches,
        } = &mut self.recording;
        let duration_ns = dispatch.duration_ns;
        let position = *self
            .positions
            .entry(DispatchKey::of(&dispatch))
            .or_insert_with(|| {
                dispatches.push(dispatch);
                dispatches.len() - 1
            });
        let dispatch = &mut dispatches[position];
        dispatch.duration_ns = dispatch.duration_ns.or(duration_ns);
        dispatch.add_pass_duration(duration_ns);
        for (name, value) in values {
            let counter = self
                .counters
                .entry(name)
                .or_insert_with_key(|name| counters.add(name));
            dispatch.values.set(*counter, value);
        }
    }

    fn finish(self, warnings: &Warnings, path: &Path) -> Recording {
        let mut recording = self.recording;
        if is_multiplexed(&recording.dispatches, &recording.counters) {
            return recording;
        }
        // The first counter is of the first pass, whose dispatches are the ones that count.
        let is_of_first_pass = |dispatch: &Dispatch| dispatch.values.get(0).is_some();
        let strays;
        (recording.dispatches, strays) = std::mem::take(&mut recording.dispatches)
            .into_iter()
            .partition::<Vec<_>, _>(is_of_first_pass);
        let is_short = |dispatch: &&Dispatch| {
            dispatch.values.collected().count() < recording.counters.names().len()
        };
        let short = recording.dispatches.iter().filter(is_short).count();
        warnings.add(
            PASSES_DISAGREE,
            short.max(strays.len()) as u64,
            file_name(path),
        );
        recording.attach(strays);
        recording
    }
}

/// Whether the dispatches of a single run took turns with the sets of counters. Then none has all
/// of them, and no id is that of two.
fn is_multiplexed(dispatches: &[Dispatch], counters: &CounterNames) -> bool {
    let ids = FxHashSet::from_iter(
        dispatches
            .iter()
            .map(|dispatch| (dispatch.gpu, dispatch.id)),
    );
    let has_all =
        |dispatch: &Dispatch| dispatch.values.collected().count() == counters.names().len();
    ids.len() == dispatches.len() && !dispatches.iter().any(has_all)
}
