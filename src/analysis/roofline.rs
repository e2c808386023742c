//! What a roofline chart shows: ceilings, and a point for each thing that was measured.

use crate::table::Spot;

#[derive(Clone, Debug, Default)]
pub struct Roofline {
    pub ceilings: Vec<Ceiling>,
    pub points: Vec<Point>,
    /// What the colours of the points stand for.
    pub groups: Vec<String>,
    /// From one point to another, where two runs are compared.
    pub arrows: Vec<[usize; 2]>,
    /// Where the ceilings come from, and what is left out.
    pub note: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ceiling {
    pub name: String,
    pub is_bandwidth: bool,
    /// Bytes or operations in a second.
    pub rate: f64,
}

#[derive(Clone, Debug)]
pub struct Point {
    pub name: String,
    /// A position in [`Roofline::groups`].
    pub group: usize,
    /// Above 0, as is `flops_per_s`.
    pub flops_per_byte: f64,
    pub flops_per_s: f64,
    pub time_ns: i64,
    /// Names with their values, for its tooltip.
    pub facts: Vec<(&'static str, String)>,
    pub spot: Option<Spot>,
}

impl Roofline {
    /// Adds the group unless it is there.
    pub fn group_named(&mut self, name: &str) -> usize {
        self.groups
            .iter()
            .position(|group| group == name)
            .unwrap_or_else(|| {
                self.groups.push(name.to_owned());
                self.groups.len() - 1
            })
    }

    pub fn add_ceiling(&mut self, ceiling: Ceiling) {
        if !self.ceilings.contains(&ceiling) {
            self.ceilings.push(ceiling);
        }
    }
}
