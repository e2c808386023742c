//! The GPU of a workload: what the profiler noted of it, held against the table of products.

use crate::isa::Product;

/// PCI device ids, each of the GPU itself and of its virtual function.
const CHIPS: [(&str, &[u32]); 8] = [
    ("MI100", &[0x738c]),
    ("MI210", &[0x740f]),
    ("MI300A", &[0x74a0, 0x74b4]),
    ("MI300X", &[0x74a1, 0x74b5, 0x74a9, 0x74bd]),
    ("MI308X", &[0x74a2, 0x74b6, 0x74a8, 0x74bc]),
    ("MI325X", &[0x74a5, 0x74b9]),
    ("MI350X", &[0x75a0, 0x75b0]),
    ("MI355X", &[0x75a3, 0x75b3]),
];

/// Of the GPUs with eight stacks of HBM3, for each MHz of the memory's clock.
const GB_PER_S_IN_A_MHZ: f64 = 4.096;
/// A recorded bandwidth within this share of a product's is that product's.
const BANDWIDTH_TOLERANCE: f64 = 0.05;

/// An empty text is not known.
#[derive(Clone, Debug, Default)]
pub struct RecordedMachine {
    pub model: String,
    pub architecture: String,
    pub chip_id: Option<u32>,
    pub compute_units: Option<u32>,
    pub dies: Option<u32>,
    pub mhz: Option<u32>,
    pub memory_mhz: Option<u32>,
    pub memory_gb_per_s: Option<f64>,
    pub scalar_caches: Option<u32>,
    /// Whether it says that it is the whole GPU, and no partition.
    pub is_whole: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// Empty if it is not known, as is `architecture`.
    pub name: String,
    pub architecture: String,
    pub compute_units: Option<u32>,
    /// XCDs, over which the cycle counter is summed.
    pub dies: Option<u32>,
    pub mhz: Option<u32>,
    pub memory_gb_per_s: Option<f64>,
    pub scalar_caches: Option<u32>,
    /// A sentence on each recorded figure that was not believed.
    pub corrections: Vec<String>,
}

fn units_in_a_die(product: &Product) -> u32 {
    product.compute_units / product.dies
}

fn is_bandwidth_of(product: &Product, gb_per_s: f64) -> bool {
    (gb_per_s / f64::from(product.memory_gb_per_s) - 1.0).abs() < BANDWIDTH_TOLERANCE
}

impl RecordedMachine {
    /// Those of which it could be the whole or a partition.
    fn possible_products(&self) -> Vec<&'static Product> {
        let mut products = Vec::from_iter(Product::of_architecture(&self.architecture));
        if let Some(units) = self.compute_units {
            products.retain(|product| {
                units <= product.compute_units && units % units_in_a_die(product) == 0
            });
        }
        products
    }

    /// The surest sign decides first. Some versions call every gfx942 an MI300X.
    fn product(&self) -> Option<&'static Product> {
        let chip = CHIPS
            .iter()
            .find(|(_, ids)| self.chip_id.is_some_and(|id| ids.contains(&id)));
        let is_whole = |product: &Product| self.compute_units == Some(product.compute_units);
        let memory_gb_per_s = self
            .memory_mhz
            .map(|mhz| f64::from(mhz) * GB_PER_S_IN_A_MHZ);
        let model = self.model.to_uppercase();
        let signs: [&dyn Fn(&Product) -> bool; 5] = [
            &|product| chip.is_some_and(|(name, _)| *name == product.name),
            &is_whole,
            &|product| self.mhz == Some(product.mhz),
            &|product| {
                product.dies > 1
                    && memory_gb_per_s.is_some_and(|rate| is_bandwidth_of(product, rate))
            },
            &|product| model.contains(product.name),
        ];
        let mut products = self.possible_products();
        products.retain(|product| !self.is_whole || is_whole(product));
        for sign in signs {
            if products.iter().any(|product| sign(product)) {
                products.retain(|product| sign(product));
            }
        }
        match products[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn checked(self) -> Machine {
        let product = self.product();
        let mut possible =
            product.map_or_else(|| self.possible_products(), |product| vec![product]);
        let mut counted_dies = possible
            .first()
            .zip(self.compute_units)
            .map(|(product, units)| units / units_in_a_die(product));
        if self.is_whole {
            possible.retain(|product| self.compute_units == Some(product.compute_units));
        }
        // Of a GPU that is not in the table, only the known fault is mended.
        if possible.is_empty() && self.dies > Some(1) {
            counted_dies = None;
        }
        let memory_gb_per_s = possible
            .first()
            .map(|first| first.memory_gb_per_s)
            .filter(|&rate| possible.iter().all(|other| other.memory_gb_per_s == rate));
        let mut corrections = Vec::new();
        if let Some((recorded, counted)) = self
            .dies
            .zip(counted_dies)
            .filter(|(recorded, counted)| recorded != counted)
        {
            corrections.push(format!(
                "The profile gives {recorded} as the number of XCDs, but these compute units lie on {counted}. Utilisation and occupancy are worked out for {counted}."
            ));
        }
        if let Some((recorded, product)) = self
            .memory_gb_per_s
            .zip(product)
            .filter(|&(rate, product)| !is_bandwidth_of(product, rate))
        {
            corrections.push(format!(
                "The profile gives {recorded} GB/s for HBM, but an {} has {}, which is the peak used here.",
                product.name, product.memory_gb_per_s
            ));
        }
        if let Some(product) =
            product.filter(|product| counted_dies.is_some_and(|dies| dies < product.dies))
        {
            corrections.push(format!(
                "This is a partition of an {}. The peak of HBM is that of the whole GPU.",
                product.name
            ));
        }
        let mhz = self.mhz.or(product.map(|product| product.mhz));
        if let Some(mhz) = mhz.filter(|_| self.mhz.is_none()) {
            corrections.push(format!(
                "The profile has no clock, so peaks are for the {mhz} MHz of the data sheet."
            ));
        }
        let name = match product {
            Some(product) if product.name.starts_with("MI250") => {
                format!("{} (one die)", product.name)
            }
            Some(product) => product.name.to_owned(),
            None => self.model,
        };
        Machine {
            name,
            architecture: self.architecture,
            compute_units: self.compute_units,
            dies: counted_dies.or(self.dies),
            mhz,
            memory_gb_per_s: memory_gb_per_s.map(f64::from),
            scalar_caches: self.scalar_caches,
            corrections,
        }
    }
}

impl Machine {
    /// `MI325X, gfx942, 304 CUs`, or as much of that as is known.
    pub fn describe(&self) -> String {
        let units = self
            .compute_units
            .map(|units| format!("{units} CUs"))
            .unwrap_or_default();
        let mut parts = vec![self.name.as_str(), &self.architecture, &units];
        parts.retain(|part| !part.is_empty());
        if parts.is_empty() {
            "an unknown GPU".to_owned()
        } else {
            parts.join(", ")
        }
    }
}
