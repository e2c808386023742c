//! The files of rocprofv3 7: their columns, their numbers, and their statistics.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use crate::read::system::exported::needs_guard;

pub const CALLS: &str =
    "Domain Function Process_Id Thread_Id Correlation_Id Start_Timestamp End_Timestamp";
pub const KERNELS: &str = "Kind Agent_Id Queue_Id Stream_Id Thread_Id Dispatch_Id Kernel_Id Kernel_Name Correlation_Id Start_Timestamp \
    End_Timestamp LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count Workgroup_Size_X Workgroup_Size_Y Workgroup_Size_Z \
    Grid_Size_X Grid_Size_Y Grid_Size_Z";
pub const COPIES: &str = "Kind Direction Stream_Id Source_Agent_Id Destination_Agent_Id Correlation_Id Start_Timestamp End_Timestamp";
pub const ALLOCATIONS: &str =
    "Kind Operation Agent_Id Allocation_Size Address Correlation_Id Start_Timestamp End_Timestamp";
pub const SCRATCH: &str = "Kind Operation Agent_Id Queue_Id Thread_Id Alloc_Flags Start_Timestamp End_Timestamp Allocation_Size";
pub const COUNTERS: &str = "Correlation_Id Dispatch_Id Agent_Id Queue_Id Process_Id Thread_Id Grid_Size Kernel_Id Kernel_Name Workgroup_Size \
    LDS_Block_Size Scratch_Size VGPR_Count Accum_VGPR_Count SGPR_Count Counter_Name Counter_Value Start_Timestamp End_Timestamp";
pub const HOST_TRAP: &str =
    "Sample_Timestamp Exec_Mask Dispatch_Id Instruction Instruction_Comment Correlation_Id";
pub const STOCHASTIC: &str = "Sample_Timestamp Exec_Mask Dispatch_Id Instruction Instruction_Comment Correlation_Id \
    Wave_Issued_Instruction Instruction_Type Stall_Reason Wave_Count";
pub const AGENTS: &str = "Node_Id Logical_Node_Id Agent_Type Cpu_Cores_Count Simd_Count Cpu_Core_Id_Base Simd_Id_Base Max_Waves_Per_Simd \
    Lds_Size_In_Kb Gds_Size_In_Kb Num_Gws Wave_Front_Size Num_Xcc Cu_Count Array_Count Num_Shader_Banks Simd_Arrays_Per_Engine Cu_Per_Simd_Array \
    Simd_Per_Cu Max_Slots_Scratch_Cu Gfx_Target_Version Vendor_Id Device_Id Location_Id Domain Drm_Render_Minor Num_Sdma_Engines \
    Num_Sdma_Xgmi_Engines Num_Sdma_Queues_Per_Engine Num_Cp_Queues Max_Engine_Clk_Ccompute Max_Engine_Clk_Fcompute Sdma_Fw_Version Fw_Version \
    Capability Cu_Per_Engine Max_Waves_Per_Cu Family_Id Workgroup_Max_Size Grid_Max_Size Local_Mem_Size Hive_Id Gpu_Id Workgroup_Max_Dim_X \
    Workgroup_Max_Dim_Y Workgroup_Max_Dim_Z Grid_Max_Dim_X Grid_Max_Dim_Y Grid_Max_Dim_Z Name Vendor_Name Product_Name Model_Name";
const STATISTICS: &str = "Name Calls TotalDurationNs AverageNs Percentage MinNs MaxNs StdDev";

/// Text that a spreadsheet would run as a formula gets an apostrophe before it.
pub fn quoted(text: impl Display) -> String {
    let text = text.to_string();
    let guard = if needs_guard(&text) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

/// As C's `%e` writes it.
fn scientific(value: f64, decimals: usize) -> String {
    let text = format!("{value:.decimals$e}");
    let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    format!("{digits}e{:+03}", exponent.parse::<i32>().unwrap_or(0))
}

/// Fixed where that keeps its digits.
pub fn real(value: f64, is_fixed: bool) -> String {
    if is_fixed {
        format!("{value:.6}")
    } else {
        scientific(value, 8)
    }
}

#[derive(Clone, Copy)]
struct Tally {
    count: i128,
    total: i128,
    /// The profiler keeps this in 64 bits, where it wraps.
    squares: f64,
    exact_squares: Option<i128>,
    least: i64,
    most: i64,
}

impl Tally {
    fn of(length: i64) -> Self {
        let total = i128::from(length);
        Self {
            count: 1,
            total,
            squares: (length as f64).powi(2),
            exact_squares: Some(total * total),
            least: length,
            most: length,
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            total: self.total + other.total,
            squares: self.squares + other.squares,
            exact_squares: self
                .exact_squares
                .zip(other.exact_squares)
                .and_then(|(left, right)| left.checked_add(right)),
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }

    fn cells(self, name: &str, whole: i128) -> [String; 8] {
        let count = self.count as f64;
        let total = self.total as f64;
        // In the profiler's order of operations, so that the last digits are its own.
        let spread = self.exact_squares.map_or(self.squares, |it| it as f64)
            - self
                .total
                .checked_mul(self.total)
                .map_or(total * total, |it| it as f64)
                / count;
        let variance = if self.count > 1 {
            spread.abs() / (count - 1.0)
        } else {
            0.0
        };
        let percent = match total / whole.max(1) as f64 * 100.0 {
            share @ 1.0.. => format!("{share:.2}"),
            share if share > 0.01 => format!("{share:.4}"),
            share => scientific(share, 3),
        };
        let [mean, deviation] =
            [total / count, variance.sqrt()].map(|value| real(value, value > 0.01));
        [
            quoted(name),
            self.count.to_string(),
            self.total.to_string(),
            mean,
            percent,
            self.least.to_string(),
            self.most.to_string(),
            deviation,
        ]
    }
}

/// The files of one process. Each is made when its first row comes.
pub struct Files {
    /// With the prefix of their names.
    start: PathBuf,
    open: BTreeMap<String, BufWriter<File>>,
    /// By table and name.
    tallies: BTreeMap<&'static str, BTreeMap<String, Tally>>,
}

impl Files {
    pub fn new(start: PathBuf) -> Self {
        Self {
            start,
            open: BTreeMap::new(),
            tallies: BTreeMap::new(),
        }
    }

    pub fn row(&mut self, suffix: &str, header: &str, cells: &[String]) -> io::Result<()> {
        if !self.open.contains_key(suffix) {
            let mut path = self.start.clone().into_os_string();
            path.push(format!("_{suffix}.csv"));
            let mut file = BufWriter::new(File::create_new(path)?);
            writeln!(
                file,
                "{}",
                Vec::from_iter(header.split(' ').map(quoted)).join(",")
            )?;
            self.open.insert(suffix.to_owned(), file);
        }
        self.open
            .get_mut(suffix)
            .map_or(Ok(()), |file| writeln!(file, "{}", cells.join(",")))
    }

    /// A row of `<table>_trace.csv`, which also counts in the statistics.
    pub fn event(
        &mut self,
        table: &'static str,
        header: &str,
        name: &str,
        length: i64,
        cells: &[String],
    ) -> io::Result<()> {
        let own = Tally::of(length);
        self.tallies
            .entry(table)
            .or_default()
            .entry(name.to_owned())
            .and_modify(|tally| *tally = tally.join(own))
            .or_insert(own);
        self.row(&format!("{table}_trace"), header, cells)
    }

    pub fn finish(mut self) -> io::Result<()> {
        let mut domains = BTreeMap::new();
        for (table, names) in std::mem::take(&mut self.tallies) {
            let domain = if table == "kernel" {
                "KERNEL_DISPATCH".to_owned()
            } else {
                table.to_uppercase()
            };
            domains.extend(
                names
                    .values()
                    .copied()
                    .reduce(Tally::join)
                    .map(|all| (domain, all)),
            );
            self.statistics(table, names)?;
        }
        self.statistics("domain", domains)?;
        self.open.values_mut().try_for_each(Write::flush)
    }

    fn statistics(&mut self, table: &str, tallies: BTreeMap<String, Tally>) -> io::Result<()> {
        let whole = tallies.values().map(|tally| tally.total).sum();
        let mut rows = Vec::from_iter(tallies);
        rows.sort_by_key(|(_, tally)| -tally.total);
        rows.into_iter().try_for_each(|(name, tally)| {
            self.row(
                &format!("{table}_stats"),
                STATISTICS,
                &tally.cells(&name, whole),
            )
        })
    }
}
