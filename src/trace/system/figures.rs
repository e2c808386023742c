//! The figures of many launches, whichever format recorded them.

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::ArgumentReader;
use super::cold::{DetailTableId, Field, Record, unstored};
use super::model::SystemTrace;
use crate::trace::Argument;

/// Sizes are the products of x, y and z.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figures<'a> {
    pub work_items: Option<u64>,
    /// As the call gave it: in workgroups, except for `hipExtModuleLaunchKernel`.
    pub called_grid: Option<u64>,
    pub workgroup: Option<u64>,
    pub lds_bytes: u64,
    pub scratch_bytes: u64,
    /// Plain, and for accumulation.
    pub vgprs: [u64; 2],
    pub dispatch: Option<i64>,
    /// The agent that a copy reads.
    pub from: &'a str,
    /// Of a collective, as is `operation`.
    pub group: &'a str,
    pub operation: &'a str,
}

/// The size of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub workgroups: u64,
    pub workgroup: Option<u64>,
}

impl Figures<'_> {
    /// No GPU runs a larger workgroup.
    pub const LARGEST_WORKGROUP: u64 = 1024;

    /// Whether this call's grid is in work-items, and not in workgroups.
    pub fn counts_work_items(call: &str) -> bool {
        // This runs for every kernel, and most calls are told by their first letters.
        let rest = call
            .trim_start_matches('_')
            .strip_prefix("hip")
            .unwrap_or(call);
        !rest.starts_with(['L', 'G', 'M'])
            && (call.contains("ExtModuleLaunch") || call.contains("HccModuleLaunch"))
    }

    /// `None` where the trace cannot tell. `call` is the name of the launching call.
    pub fn grid(&self, call: &str) -> Option<Grid> {
        let of_items = |items: u64, workgroup: u64| Grid {
            workgroups: items.div_ceil(workgroup),
            workgroup: Some(workgroup),
        };
        if let Some(items) = self.work_items {
            return Some(of_items(items, self.workgroup?));
        }
        let grid = self.called_grid?;
        if !Self::counts_work_items(call) {
            return Some(Grid {
                workgroups: grid,
                workgroup: self.workgroup,
            });
        }
        // Some versions of PyTorch swap the two sizes of this call.
        match self.workgroup? {
            block if block <= grid => Some(of_items(grid, block)),
            block if block > Self::LARGEST_WORKGROUP => Some(of_items(block, grid)),
            _ => None,
        }
    }

    /// `key` is the name of a field, or of an argument in Kineto's or Perfetto's traces.
    #[inline]
    fn set(&mut self, key: &str, number: u64) {
        // A size of 0 is one that was not recorded.
        let multiply = |size: &mut Option<u64>| {
            if number > 0 {
                *size = Some(size.unwrap_or(1).saturating_mul(number));
            }
        };
        match key {
            "Grid, in work-items" | "grid_size" => multiply(&mut self.work_items),
            "Grid" | "grid" => multiply(&mut self.called_grid),
            "Workgroup" | "workgroup_size" | "block" => multiply(&mut self.workgroup),
            "LDS" | "Static LDS" | "LDS_Block_Size" | "group_segment_size" => {
                self.lds_bytes = self.lds_bytes.max(number)
            }
            "Scratch" | "Scratch_Size" | "private_segment_size" => self.scratch_bytes = number,
            "VGPRs" | "VGPR_Count" => self.vgprs[0] = number,
            "Accumulation VGPRs" => self.vgprs[1] = number,
            "Dispatch id" | "dispatch_id" => self.dispatch = Some(number.cast_signed()),
            _ => {}
        }
    }
}

/// Quick for records that follow each other.
pub struct FigureReader<'a> {
    system: &'a SystemTrace,
    cells: ArgumentReader<'a>,
}

impl<'a> FigureReader<'a> {
    pub fn new(system: &'a SystemTrace) -> Self {
        Self {
            system,
            cells: ArgumentReader::new(system),
        }
    }

    pub fn read(&mut self, record: Record) -> Figures<'a> {
        let mut figures = Figures::default();
        self.add(record, &mut figures);
        figures
    }

    fn add(&mut self, record: Record, figures: &mut Figures<'a>) {
        let system = self.system;
        let mut links = Vec::new();
        self.cells
            .for_each_cell(record, &mut |field, value| match (field, unstored(value)) {
                (Field::Argument(column), _) => {
                    figures.add_argument(&column.key, system.argument(column, value))
                }
                (_, None) => {}
                (
                    Field::Number(key) | Field::Bytes(key) | Field::Extent(key),
                    Some(number @ 0..),
                ) => figures.set(key, number.cast_unsigned()),
                (Field::Text(key), _) if key == "From" => figures.from = system.text(value),
                (Field::Object(_), _) => {
                    let members: FxHashMap<&str, &RawValue> =
                        serde_json::from_str(system.text(value)).unwrap_or_default();
                    for (key, json) in members {
                        figures.add_argument(key, Argument::of_json(json.get()));
                    }
                }
                (Field::Link(tables), Some(key)) => {
                    let is_of_launch = |id: &&DetailTableId| {
                        matches!(
                            &*system.details.detail_tables[id.0].title,
                            "Kernel" | "Launch"
                        )
                    };
                    links.extend(
                        tables
                            .iter()
                            .filter(is_of_launch)
                            .map(|&table| (table, key)),
                    );
                }
                _ => {}
            });
        for (detail_table, key) in links {
            if let Some(row) = self.cells.table(detail_table).find(key) {
                self.add(Record { detail_table, row }, figures);
            }
        }
    }
}

impl<'a> Figures<'a> {
    fn add_argument(&mut self, key: &str, value: Argument<'a>) {
        let Some(text) = value.text() else {
            if let Some(number @ 0..) = value.whole() {
                self.set(key, number.cast_unsigned());
            }
            return;
        };
        match key {
            "Process Group Name" => self.group = text,
            "Collective name" => self.operation = text,
            "From" => self.from = text,
            // A size is one number, `[x, y, z]` or `(x,y,z)`.
            _ => {
                let sizes = text.trim_matches(['[', ']', '(', ')']).split(',');
                for size in sizes.map_while(|size| size.trim().parse().ok()) {
                    self.set(key, size);
                }
            }
        }
    }
}
