//! The table of products, and the peak rates that follow from their compute units and clocks.
//!
//! Units, clocks and bandwidths are those of the makers' data sheets. Operations in a cycle are
//! from AMD's CDNA white papers and NVIDIA's architecture papers, without sparsity. A fused
//! multiply-add counts as two.

/// What a matrix unit computes in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DataType {
    Fp64,
    Fp32,
    Tf32,
    Fp16,
    Bf16,
    Fp8,
    Int8,
    Fp4,
}

impl DataType {
    pub const ALL: [Self; 8] = [
        Self::Fp64,
        Self::Fp32,
        Self::Tf32,
        Self::Fp16,
        Self::Bf16,
        Self::Fp8,
        Self::Int8,
        Self::Fp4,
    ];

    pub fn name(self) -> &'static str {
        ["FP64", "FP32", "TF32", "FP16", "BF16", "FP8", "INT8", "FP4"][self as usize]
    }
}

/// The operations of one compute unit in one cycle.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Throughput {
    pub vector_fp64: u32,
    /// With packed instructions, where there are such.
    pub vector_fp32: u32,
    /// By [`DataType`]. It is 0 where the matrix unit lacks the type.
    pub matrix: [u32; 8],
}

const CDNA1: Throughput = Throughput {
    vector_fp64: 64,
    vector_fp32: 128,
    matrix: [0, 256, 0, 1024, 512, 0, 1024, 0],
};
const CDNA2: Throughput = Throughput {
    vector_fp64: 128,
    vector_fp32: 256,
    matrix: [256, 256, 0, 1024, 1024, 0, 1024, 0],
};
const CDNA3: Throughput = Throughput {
    matrix: [256, 256, 1024, 2048, 2048, 4096, 4096, 0],
    ..CDNA2
};
const CDNA4: Throughput = Throughput {
    matrix: [128, 256, 0, 4096, 4096, 8192, 8192, 16384],
    ..CDNA2
};
const VOLTA: Throughput = Throughput {
    vector_fp64: 64,
    vector_fp32: 128,
    matrix: [0, 0, 0, 1024, 0, 0, 0, 0],
};
const AMPERE: Throughput = Throughput {
    matrix: [128, 0, 1024, 2048, 2048, 0, 4096, 0],
    ..VOLTA
};
const HOPPER: Throughput = Throughput {
    vector_fp64: 128,
    vector_fp32: 256,
    matrix: [256, 0, 2048, 4096, 4096, 8192, 8192, 0],
};

/// One device as a program sees it. That is one die of an MI250 or MI250X.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Product {
    /// Its driver's name for it holds this.
    pub name: &'static str,
    /// Empty for NVIDIA's.
    pub architecture: &'static str,
    pub compute_units: u32,
    pub dies: u32,
    pub mhz: u32,
    /// Hopper's data sheet has a lower clock for types of under 64 bits on its matrix units.
    narrow_matrix_mhz: Option<u32>,
    memory_gib: u32,
    pub memory_gb_per_s: u32,
    pub throughput: Throughput,
}

const MI210: Product = Product {
    name: "MI210",
    architecture: "gfx90a",
    compute_units: 104,
    dies: 1,
    mhz: 1700,
    narrow_matrix_mhz: None,
    memory_gib: 64,
    memory_gb_per_s: 1638,
    throughput: CDNA2,
};
const MI300X: Product = Product {
    name: "MI300X",
    architecture: "gfx942",
    compute_units: 304,
    dies: 8,
    mhz: 2100,
    narrow_matrix_mhz: None,
    memory_gib: 192,
    memory_gb_per_s: 5325,
    throughput: CDNA3,
};
const MI350X: Product = Product {
    name: "MI350X",
    architecture: "gfx950",
    compute_units: 256,
    mhz: 2200,
    memory_gib: 288,
    memory_gb_per_s: 8000,
    throughput: CDNA4,
    ..MI300X
};
const A100: Product = Product {
    name: "A100-SXM4-80GB",
    architecture: "",
    compute_units: 108,
    dies: 1,
    mhz: 1410,
    narrow_matrix_mhz: None,
    memory_gib: 80,
    memory_gb_per_s: 2039,
    throughput: AMPERE,
};
const H100: Product = Product {
    name: "H100 80GB HBM3",
    compute_units: 132,
    mhz: 1980,
    narrow_matrix_mhz: Some(1830),
    memory_gb_per_s: 3350,
    throughput: HOPPER,
    ..A100
};

static PRODUCTS: [Product; 15] = [
    Product {
        name: "MI100",
        architecture: "gfx908",
        compute_units: 120,
        mhz: 1502,
        memory_gib: 32,
        memory_gb_per_s: 1229,
        throughput: CDNA1,
        ..MI210
    },
    MI210,
    Product {
        name: "MI250",
        ..MI210
    },
    Product {
        name: "MI250X",
        compute_units: 110,
        ..MI210
    },
    Product {
        name: "MI300A",
        compute_units: 228,
        dies: 6,
        memory_gib: 128,
        ..MI300X
    },
    MI300X,
    Product {
        name: "MI308X",
        compute_units: 80,
        dies: 4,
        mhz: 1420,
        ..MI300X
    },
    Product {
        name: "MI325X",
        memory_gib: 256,
        memory_gb_per_s: 6000,
        ..MI300X
    },
    MI350X,
    Product {
        name: "MI355X",
        mhz: 2400,
        ..MI350X
    },
    Product {
        name: "V100-SXM2",
        compute_units: 80,
        mhz: 1530,
        memory_gib: 32,
        memory_gb_per_s: 900,
        throughput: VOLTA,
        ..A100
    },
    Product {
        name: "A100-SXM4-40GB",
        memory_gib: 40,
        memory_gb_per_s: 1555,
        ..A100
    },
    A100,
    H100,
    Product {
        name: "NVIDIA H200",
        memory_gib: 141,
        memory_gb_per_s: 4800,
        ..H100
    },
];

/// What a recording says of a GPU. An empty text is not known.
#[derive(Clone, Copy, Default)]
pub struct GpuFacts<'a> {
    pub name: &'a str,
    /// `gfx942`, or as HIP gives it, `9.4`.
    pub architecture: &'a str,
    pub compute_units: Option<u32>,
    pub memory_gib: Option<u32>,
}

/// The peaks of a product, or of a partition of one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Peaks {
    pub product: &'static Product,
    pub compute_units: u32,
}

impl Peaks {
    /// `None` unless the facts leave one product, or several with the same peaks.
    pub fn of(facts: GpuFacts<'_>) -> Option<Self> {
        let is_named =
            |product: &&Product| facts.name.contains(product.name) && !facts.name.contains("NVL");
        let named = Vec::from_iter(PRODUCTS.iter().filter(is_named));
        let has_all_units = |product: &&Product| Some(product.compute_units) == facts.compute_units;
        let product = match named[..] {
            [] => {
                let mut alike = Vec::from_iter(PRODUCTS.iter().filter(has_all_units));
                alike.retain(|product| product.has_architecture(facts.architecture));
                if let Some(gib) = facts.memory_gib.filter(|_| alike.len() > 1) {
                    alike.retain(|product| product.memory_gib.abs_diff(gib) <= gib / 8);
                }
                let first = *alike.first()?;
                let is_same = |other: &&Product| {
                    other.mhz == first.mhz && other.memory_gb_per_s == first.memory_gb_per_s
                };
                alike.iter().all(is_same).then_some(first)?
            }
            // One driver's name covers both the MI250 and the MI250X.
            [.., last] => named.iter().copied().find(has_all_units).unwrap_or(last),
        };
        let compute_units = facts
            .compute_units
            .filter(|&units| units > 0)
            .unwrap_or(product.compute_units);
        Some(Self {
            product,
            compute_units,
        })
    }

    /// In operations a second. `None` where the matrix units lack the type.
    pub fn matrix(self, data_type: DataType) -> Option<f64> {
        let product = self.product;
        let narrow_mhz = product
            .narrow_matrix_mhz
            .filter(|_| data_type != DataType::Fp64);
        let per_cycle = product.throughput.matrix[data_type as usize];
        (per_cycle > 0).then(|| self.rate(per_cycle, narrow_mhz.unwrap_or(product.mhz)))
    }

    /// Types of under 32 bits get the rate of FP32.
    pub fn vector(self, data_type: DataType) -> f64 {
        let throughput = &self.product.throughput;
        let per_cycle = if data_type == DataType::Fp64 {
            throughput.vector_fp64
        } else {
            throughput.vector_fp32
        };
        self.rate(per_cycle, self.product.mhz)
    }

    /// A partition shares the memory of the whole, so it gets all of its bandwidth as a bound.
    pub fn memory_bytes_per_s(self) -> f64 {
        f64::from(self.product.memory_gb_per_s) * 1e9
    }

    fn rate(self, per_cycle: u32, mhz: u32) -> f64 {
        f64::from(self.compute_units) * f64::from(per_cycle) * f64::from(mhz) * 1e6
    }
}

impl Product {
    pub fn of_architecture(recorded: &str) -> impl Iterator<Item = &'static Self> {
        PRODUCTS
            .iter()
            .filter(move |product| product.has_architecture(recorded))
    }

    fn has_architecture(&self, recorded: &str) -> bool {
        match recorded.split(':').next().unwrap_or_default() {
            "" => false,
            "9.0" => matches!(self.architecture, "gfx908" | "gfx90a"),
            "9.4" | "gfx940" | "gfx941" => self.architecture == "gfx942",
            "9.5" => self.architecture == "gfx950",
            name => self.architecture == name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn peaks(name: &str, architecture: &str, units: u32, memory_gib: Option<u32>) -> Option<Peaks> {
        Peaks::of(GpuFacts {
            name,
            architecture,
            compute_units: Some(units),
            memory_gib,
        })
    }

    #[test]
    fn derived_peaks_are_those_of_the_data_sheets() {
        let sheets = [
            ("AMD Instinct MI100", 120, DataType::Fp16, 184.6),
            ("AMD Instinct MI250X/MI250", 110, DataType::Bf16, 191.5),
            ("AMD Instinct MI300A", 228, DataType::Fp16, 980.6),
            ("AMD Instinct MI300X VF", 304, DataType::Fp8, 2614.9),
            ("AMD Instinct MI300X", 304, DataType::Tf32, 653.7),
            ("AMD Instinct MI355X", 256, DataType::Fp4, 10066.3),
            ("NVIDIA A100-SXM4-80GB", 108, DataType::Bf16, 311.9),
            ("NVIDIA H100 80GB HBM3", 132, DataType::Bf16, 989.4),
            ("NVIDIA H100 80GB HBM3", 132, DataType::Fp64, 66.9),
        ];
        for (name, units, data_type, teraflops) in sheets {
            let peak = peaks(name, "", units, None)
                .unwrap()
                .matrix(data_type)
                .unwrap();
            assert!((peak / 1e12 - teraflops).abs() < 0.1, "{name}: {peak}");
        }
    }

    #[test]
    fn a_gpu_without_a_name_is_known_only_where_its_facts_leave_no_doubt() {
        let name_of = |peaks: Option<Peaks>| peaks.map(|peaks| peaks.product.name);
        assert_eq!(name_of(peaks("", "9.4", 304, Some(191))), Some("MI300X"));
        assert_eq!(
            name_of(peaks("AMD Radeon Graphics", "9.4", 304, Some(255))),
            Some("MI325X")
        );
        assert_eq!(name_of(peaks("", "gfx942", 304, None)), None);
        assert_eq!(name_of(peaks("", "9.5", 256, Some(287))), None);
        assert_eq!(
            name_of(peaks("NVIDIA H100 PCIe", "9.0", 114, Some(79))),
            None
        );
    }
}
