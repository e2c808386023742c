//! The path from the waves to HBM, as stations and the links between them.

use super::metrics::Readings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Station {
    Waves,
    Lds,
    VectorCache,
    ScalarCache,
    InstructionCache,
    L2,
    Fabric,
    Hbm,
}

impl Station {
    pub const ALL: [Self; 8] = [
        Self::Waves,
        Self::Lds,
        Self::VectorCache,
        Self::ScalarCache,
        Self::InstructionCache,
        Self::L2,
        Self::Fabric,
        Self::Hbm,
    ];

    pub fn name(self) -> &'static str {
        [
            "Waves",
            "LDS",
            "Vector L1",
            "Scalar cache",
            "Instruction cache",
            "L2",
            "Fabric",
            "HBM",
        ][self as usize]
    }

    /// Labels, each with its metric.
    pub fn figures(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Waves => &[
                ("On the GPU", "occupancy"),
                ("Waiting", "dependency_wait"),
                ("Vector ALU", "valu_utilization"),
                ("Matrix pipe", "mfma_utilization"),
                ("Scalar ALU", "salu_utilization"),
                ("Load and store", "address_utilization"),
            ],
            Self::Lds => &[("Busy", "lds_utilization"), ("Latency", "lds_latency")],
            Self::VectorCache => &[("Hits", "l1_hit_rate"), ("Latency", "l1_latency")],
            Self::ScalarCache => &[
                ("Hits", "scalar_cache_hit_rate"),
                ("Latency", "scalar_latency"),
            ],
            Self::InstructionCache => &[
                ("Hits", "instruction_cache_hit_rate"),
                ("Latency", "fetch_latency"),
            ],
            Self::L2 => &[("Hits", "l2_hit_rate"), ("Latency", "l2_latency")],
            Self::Fabric => &[
                ("Reads take", "fabric_read_latency"),
                ("Writes take", "fabric_write_latency"),
            ],
            Self::Hbm => &[("Of all requests", "local_share")],
        }
    }
}

pub struct Link {
    pub from: Station,
    pub to: Station,
    /// Its traffic.
    pub metric: &'static str,
    /// More that is known of it: labels, each with its metric.
    pub parts: &'static [(&'static str, &'static str)],
}

const fn link(from: Station, to: Station, metric: &'static str) -> Link {
    Link {
        from,
        to,
        metric,
        parts: &[],
    }
}

pub static LINKS: [Link; 9] = [
    link(Station::Waves, Station::Lds, "lds_bandwidth"),
    link(Station::Waves, Station::VectorCache, "l1_bandwidth"),
    link(
        Station::Waves,
        Station::ScalarCache,
        "scalar_cache_bandwidth",
    ),
    link(
        Station::Waves,
        Station::InstructionCache,
        "instruction_cache_bandwidth",
    ),
    link(Station::VectorCache, Station::L2, "l2_bandwidth"),
    link(Station::ScalarCache, Station::L2, "scalar_l2_bandwidth"),
    link(
        Station::InstructionCache,
        Station::L2,
        "instruction_l2_bandwidth",
    ),
    Link {
        parts: &[
            ("read", "hbm_read_bandwidth"),
            ("written", "hbm_write_bandwidth"),
        ],
        ..link(Station::L2, Station::Fabric, "hbm_bandwidth")
    },
    link(Station::Fabric, Station::Hbm, "local_bandwidth"),
];

/// The position of the link that is nearest to its peak. Of equal ones it is the last.
pub fn fullest_link(readings: &Readings<'_>) -> Option<usize> {
    let shares = LINKS
        .iter()
        .enumerate()
        .filter_map(|(position, link)| Some((position, readings.share(link.metric)?)));
    let fullest = shares
        .filter(|&(_, share)| share > 0.0)
        .max_by(|left, right| left.1.total_cmp(&right.1));
    fullest.map(|(position, _)| position)
}
