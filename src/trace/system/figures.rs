//! The figures of many launches, whichever format recorded them.

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::cold::{DetailTableId, Field, Record, unstored};
use super::model::SystemTrace;
use crate::trace::table::TableReader;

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
        call.contains("ExtModuleLaunch") || call.contains("HccModuleLaunch")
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
    detail_tables: FxHashMap<usize, TableReader<'a>>,
}

impl<'a> FigureReader<'a> {
    pub fn new(system: &'a SystemTrace) -> Self {
        Self {
            system,
            detail_tables: FxHashMap::default(),
        }
    }

    pub fn read(&mut self, record: Record) -> Figures<'a> {
        let mut figures = Figures::default();
        self.add(record, &mut figures);
        figures
    }

    fn reader(&mut self, DetailTableId(detail_table): DetailTableId) -> &mut TableReader<'a> {
        let system = self.system;
        self.detail_tables.entry(detail_table).or_insert_with(|| {
            TableReader::new(
                &system.trace.store,
                system.details.detail_tables[detail_table].table,
            )
        })
    }

    fn add(&mut self, Record { detail_table, row }: Record, figures: &mut Figures<'a>) {
        let system = self.system;
        let detail_tables = &self.system.details.detail_tables;
        for (column, field) in detail_tables
            .get(detail_table.0)
            .into_iter()
            .flat_map(|it| &it.fields)
            .enumerate()
        {
            let value = self.reader(detail_table).get(row, column);
            match (field, unstored(value)) {
                (_, None) => {}
                (
                    Field::Number(key) | Field::Bytes(key) | Field::Extent(key),
                    Some(number @ 0..),
                ) => figures.set(key, number.cast_unsigned()),
                (Field::Text(key), _) if key == "From" => figures.from = system.text(value),
                (Field::Object(_), _) => add_arguments(system.text(value), figures),
                (Field::Link(linked), Some(key)) => {
                    for &detail_table in linked
                        .iter()
                        .filter(|id| matches!(&*detail_tables[id.0].title, "Kernel" | "Launch"))
                    {
                        self.reader(detail_table)
                            .find(key)
                            .into_iter()
                            .for_each(|row| self.add(Record { detail_table, row }, figures));
                    }
                }
                _ => {}
            }
        }
    }
}

fn add_arguments<'a>(json: &'a str, figures: &mut Figures<'a>) {
    for (key, value) in serde_json::from_str::<FxHashMap<&str, &RawValue>>(json).unwrap_or_default()
    {
        let text = value.get().trim_matches('"');
        match key {
            "Process Group Name" => figures.group = text,
            "Collective name" => figures.operation = text,
            "From" => figures.from = text,
            // A size is one number, `[x, y, z]` or `(x,y,z)`.
            _ => text
                .trim_matches(['[', ']', '(', ')'])
                .split(',')
                .map_while(|it| it.trim().parse().ok())
                .for_each(|it| figures.set(key, it)),
        }
    }
}
