//! Which source lines each row of the ISA came from.

use rustc_hash::FxHashMap;

use crate::trace::thread::ThreadTrace;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// In [`SourceMap::paths`].
    pub file: usize,
    /// From 1, or 0 if it is not known.
    pub line: u32,
}

#[derive(Debug, Default)]
pub struct SourceMap {
    /// The trace's sources in their order, then the files that it names without a copy.
    pub paths: Vec<String>,
    frames: Vec<Place>,
    /// For each row, where its frames end.
    ends: Vec<usize>,
}

impl SourceMap {
    pub fn of(thread: &ThreadTrace) -> Self {
        let mut paths: Vec<&str> = thread
            .details
            .sources
            .iter()
            .map(|source| source.path.as_str())
            .collect();
        let mut files: FxHashMap<&str, usize> = paths.iter().copied().zip(0..).collect();
        let mut frames = Vec::new();
        let mut ends = Vec::new();
        for row in thread.details.isa.rows() {
            // A label has its function's name in that column.
            for reference in row
                .source
                .split(" -> ")
                .filter(|it| !it.is_empty() && row.label().is_none())
            {
                let (path, line) = reference.rsplit_once(':').unwrap_or((reference, ""));
                let file = *files.entry(path).or_insert(paths.len());
                paths.extend((file == paths.len()).then_some(path));
                frames.push(Place {
                    file,
                    line: line.trim().parse().unwrap_or(0),
                });
            }
            ends.push(frames.len());
        }
        Self {
            paths: paths.into_iter().map(str::to_owned).collect(),
            frames,
            ends,
        }
    }

    /// Whether the kernel was built without debug information.
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// The innermost first, and the kernel's own line last.
    pub fn frames(&self, row: usize) -> &[Place] {
        &self.frames[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    pub fn rows_of(&self, place: Place) -> impl Iterator<Item = usize> {
        (0..self.ends.len()).filter(move |&row| self.frames(row).contains(&place))
    }

    pub fn file_name(&self, file: usize) -> &str {
        self.paths[file]
            .rsplit(['/', '\\'])
            .next()
            .unwrap_or_default()
    }

    /// `file:line`
    pub fn describe(&self, Place { file, line }: Place) -> String {
        format!(
            "{}:{}",
            self.file_name(file),
            if line == 0 {
                "?".to_owned()
            } else {
                line.to_string()
            }
        )
    }
}

/// The copy of a file of a [`SourceMap`], if the profiler made one.
pub fn text_of(thread: &ThreadTrace, file: usize) -> Option<&str> {
    thread.source_text(thread.details.sources.get(file)?)
}

/// Cycles by source line. A row counts for every line of its inline stack.
#[derive(Clone, Debug, Default)]
pub struct SourceCosts {
    /// For each file, its lines that cost anything, in order.
    lines: Vec<Vec<(u32, u64)>>,
}

impl SourceCosts {
    pub fn new(map: &SourceMap, cycles_by_row: impl Iterator<Item = u64>) -> Self {
        let mut places = FxHashMap::<Place, u64>::default();
        for (row, cycles) in cycles_by_row.enumerate().filter(|&(_, cycles)| cycles > 0) {
            let frames = map.frames(row);
            for (depth, place) in frames.iter().enumerate() {
                *places.entry(*place).or_default() += if frames[..depth].contains(place) {
                    0
                } else {
                    cycles
                };
            }
        }
        let mut lines = vec![Vec::new(); map.paths.len()];
        for (place, cycles) in places {
            lines[place.file].push((place.line, cycles));
        }
        for lines in lines.iter_mut() {
            lines.sort_unstable();
        }
        Self { lines }
    }

    pub fn lines_of(&self, file: usize) -> &[(u32, u64)] {
        self.lines.get(file).map_or(&[], Vec::as_slice)
    }

    pub fn of_line(&self, place: Place) -> u64 {
        let lines = self.lines_of(place.file);
        lines
            .binary_search_by_key(&place.line, |&(line, _)| line)
            .map_or(0, |index| lines[index].1)
    }

    /// The first line, in a file that costs nothing.
    pub fn costliest_line(&self, file: usize) -> Place {
        let costliest = self
            .lines_of(file)
            .iter()
            .rev()
            .max_by_key(|&&(_, cycles)| cycles);
        Place {
            file,
            line: costliest.map_or(1, |&(line, _)| line),
        }
    }

    pub fn of_file(&self, file: usize) -> u64 {
        self.lines_of(file).iter().map(|&(_, cycles)| cycles).sum()
    }
}

/// A folder or a file in the tree of sources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TreeRow {
    pub depth: usize,
    /// Folders that hold nothing but one folder are joined with it.
    pub name: String,
    pub file: Option<usize>,
}

/// In the order in which the tree is listed.
pub fn source_tree(map: &SourceMap) -> Vec<TreeRow> {
    fn list(files: &[(Vec<&str>, usize)], skipped: usize, depth: usize, rows: &mut Vec<TreeRow>) {
        let is_in_folder = |parts: &[&str], level: usize| level + 1 < parts.len();
        let same_folder = |level: usize, left: &[&str], right: &[&str]| {
            is_in_folder(left, level) && is_in_folder(right, level) && left[level] == right[level]
        };
        for group in files.chunk_by(|left, right| same_folder(skipped, &left.0, &right.0)) {
            let (parts, file) = &group[0];
            let is_shared = |&level: &usize| {
                group
                    .iter()
                    .all(|(other, _)| same_folder(level, parts, other))
            };
            match (skipped..).take_while(is_shared).last() {
                None => rows.push(TreeRow {
                    depth,
                    name: parts[skipped].to_owned(),
                    file: Some(*file),
                }),
                Some(last) => {
                    rows.push(TreeRow {
                        depth,
                        name: parts[skipped..=last].join("/") + "/",
                        file: None,
                    });
                    list(group, last + 1, depth + 1, rows);
                }
            }
        }
    }
    let mut files: Vec<_> = map
        .paths
        .iter()
        .map(|path| path.split(['/', '\\']).collect::<Vec<_>>())
        .zip(0..)
        .collect();
    files.sort();
    let mut rows = Vec::new();
    list(&files, 0, 0, &mut rows);
    rows
}
