//! What `sysinfo.csv` and `roofline.csv` say, in the spellings of all versions.

use std::collections::BTreeMap;

use crate::trace::profile::RecordedMachine;

/// By their keys in lower case.
pub type Facts = Vec<(String, String)>;

/// `keys` are parted by spaces, and the first that has a value counts.
fn text<'a>(facts: &'a Facts, keys: &str) -> &'a str {
    let value_of = |key: &str| {
        facts
            .iter()
            .find(|(own, value)| own == key && !matches!(value.as_str(), "" | "N/A"))
    };
    keys.split(' ')
        .find_map(value_of)
        .map_or("", |(_, value)| value)
}

fn positive(text: &str) -> Option<f64> {
    text.parse()
        .ok()
        .filter(|number: &f64| number.is_finite() && *number > 0.0)
}

pub fn machine_of(facts: &Facts) -> RecordedMachine {
    let whole = |keys| {
        positive(text(facts, keys))
            .map(|number| number as u32)
            .filter(|&number| number > 0)
    };
    RecordedMachine {
        model: text(facts, "gpu_model name").to_uppercase(),
        architecture: text(facts, "gpu_arch gpu_soc").to_lowercase(),
        chip_id: whole("gpu_chip_id chip_id"),
        compute_units: whole("cu_per_gpu numcu"),
        dies: whole("num_xcd"),
        mhz: whole("max_sclk sclk"),
        memory_mhz: whole("max_mclk mclk"),
        memory_gb_per_s: positive(text(facts, "hbm_bw hbmbw")),
        scalar_caches: whole("sqc_per_gpu numsqc"),
        is_whole: text(facts, "compute_partition").eq_ignore_ascii_case("SPX"),
    }
}

/// A 0 was not measured.
pub fn benchmark_of(facts: Facts) -> BTreeMap<String, f64> {
    facts
        .into_iter()
        .filter_map(|(key, value)| Some((key, positive(&value)?)))
        .collect()
}
