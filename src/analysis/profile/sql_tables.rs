//! A workload as SQL tables.

use super::ceilings::Ceilings;
use super::metrics::{Metrics, Per};
use super::roofline::{ceiling_table, point_table};
use super::tables::{counter_totals, dispatch_table, metric_table, summary};
use crate::analysis::sql::SqlTables;
use crate::analysis::sql::tables::{ResultRow, SqlRows};
use crate::table::{Spot, Table};
use crate::trace::Progress;

impl SqlTables for Metrics {
    fn table_names(&self) -> &'static [&'static str] {
        &[]
    }

    fn examples(&self) -> &'static [&'static str] {
        &[
            "SELECT name, limiter, percent_of_roof FROM kernels ORDER BY total_ns DESC",
            "SELECT kernel, value FROM metrics WHERE metric = 'l2_hit_rate' ORDER BY value",
            "SELECT kernel, median(duration_ns), max(duration_ns) FROM dispatches GROUP BY kernel",
        ]
    }

    fn rows(&self, _: &str) -> SqlRows<'_> {
        Box::new(std::iter::empty())
    }

    fn row_count(&self, _: &str) -> u64 {
        0
    }

    fn computed_names(&self) -> &'static [&'static str] {
        &[
            "kernels",
            "metrics",
            "dispatches",
            "counter_totals",
            "ceilings",
            "points",
        ]
    }

    fn computed(&self, name: &str, _: &Progress) -> Vec<Table> {
        let workload = &self.workload;
        vec![match name {
            "kernels" => summary(self, false, &[], Per::Dispatch),
            "metrics" => metric_table(
                self,
                &Vec::from_iter(&self.list),
                &workload.subjects(false),
                Per::Dispatch,
            ),
            "dispatches" => dispatch_table(workload),
            "counter_totals" => counter_totals(workload),
            "ceilings" => ceiling_table(&Ceilings::of(self)),
            _ => point_table(self, false),
        }]
    }

    fn spot_of(&self, row: &ResultRow<'_>) -> Option<Spot> {
        let name = row.cell("kernel").or(row.cell("name"))?.as_str()?;
        let kernel = self
            .workload
            .kernels
            .iter()
            .position(|kernel| *kernel.name == *name)?;
        Some(Spot::Kernel {
            kernel,
            dispatch: None,
        })
    }
}
