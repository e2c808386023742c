//! Tables of metrics as text: lines of `name := formula ; unit ; peak ; meaning`.

use crate::analysis::expression::{Expression, Fault, is_name, parse};
use crate::trace::profile::Workload;

const ANY: &str = include_str!("../../../assets/metrics/any.txt");
const CDNA: &str = include_str!("../../../assets/metrics/cdna.txt");
const GFX908: &str = include_str!("../../../assets/metrics/gfx908.txt");
const GFX90A: &str = include_str!("../../../assets/metrics/gfx90a.txt");
const GFX942: &str = include_str!("../../../assets/metrics/gfx942.txt");
const GFX950: &str = include_str!("../../../assets/metrics/gfx950.txt");
const ANALYSIS: &str = include_str!("../../../assets/metrics/analysis.txt");

const OWN_GROUP: &str = "Your own";
/// Each is worked out for every kernel.
const MOST_OWN_DEFINITIONS: usize = 2000;

/// An expression, and where the user wrote it.
#[derive(Clone)]
pub struct Written {
    pub expression: Expression,
    /// The number of its line, and that line up to its own end. `None` for one that is built in.
    pub place: Option<(usize, String)>,
}

#[derive(Clone)]
pub struct Definition {
    pub name: String,
    pub group: String,
    pub formula_text: String,
    pub formula: Written,
    pub unit: String,
    pub peak: Option<Written>,
    pub meaning: String,
}

#[derive(Default)]
pub struct Definitions {
    pub list: Vec<Definition>,
    pub faults: Vec<Fault>,
}

/// Each completes those before it.
fn tables_of(architecture: &str) -> &'static [&'static str] {
    match architecture.split(':').next().unwrap_or_default() {
        "gfx908" => &[ANY, CDNA, GFX908],
        "gfx90a" => &[ANY, CDNA, GFX90A],
        "gfx940" | "gfx941" | "gfx942" => &[ANY, CDNA, GFX90A, GFX942],
        "gfx950" => &[ANY, CDNA, GFX90A, GFX942, GFX950],
        _ => &[ANY],
    }
}

pub fn has_own_table(architecture: &str) -> bool {
    tables_of(architecture).len() > 1
}

pub fn built_in_text(workload: &Workload) -> String {
    tables_of(&workload.machine.architecture).join("\n")
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    BuiltIn,
    /// It only gives other formulas to the metrics that the architecture has.
    Analysis,
    User,
}

impl Definitions {
    /// `own` is the user's text, whose definitions take the place of those with their names.
    pub fn of(workload: &Workload, own: &str) -> Self {
        let mut definitions = Self::default();
        for table in tables_of(&workload.machine.architecture) {
            definitions.add(table, Origin::BuiltIn);
        }
        if workload.is_analysed {
            definitions.add(ANALYSIS, Origin::Analysis);
        }
        definitions.add(own.trim_start_matches('\u{feff}'), Origin::User);
        definitions
    }

    fn add(&mut self, table: &str, origin: Origin) {
        let mut group = OWN_GROUP;
        let most = self.list.len() + MOST_OWN_DEFINITIONS;
        for (line, number) in table.lines().zip(1..) {
            let line = line.split('#').next().unwrap_or_default().trim_end();
            if let Some(title) = line
                .trim()
                .strip_prefix('[')
                .and_then(|rest| rest.strip_suffix(']'))
            {
                group = title;
            } else if self.list.len() >= most {
                let message = format!("there are more than {MOST_OWN_DEFINITIONS} definitions");
                return self
                    .faults
                    .push(Fault::before_end(number, line, line.len(), message));
            } else if !line.is_empty() {
                match parse_line(line, number, group, origin) {
                    Ok(definition) => self.insert(definition, origin),
                    Err(fault) => self.faults.push(fault),
                }
            }
        }
    }

    /// A line with only a formula keeps the rest of the one that it replaces.
    fn insert(&mut self, new: Definition, origin: Origin) {
        match self.list.iter_mut().find(|known| known.name == new.name) {
            Some(known) if new.unit.is_empty() && new.peak.is_none() && new.meaning.is_empty() => {
                known.formula = new.formula;
                known.formula_text = new.formula_text;
            }
            Some(known) => *known = new,
            None if origin == Origin::Analysis && !new.name.starts_with('_') => {}
            None => self.list.push(new),
        }
    }
}

fn parse_line(line: &str, number: usize, group: &str, origin: Origin) -> Result<Definition, Fault> {
    let Some((name, rest)) = line
        .split_once(":=")
        .filter(|(name, _)| is_name(name.trim()))
    else {
        let message = "expected `name := formula ; unit ; peak ; meaning`".to_owned();
        return Err(Fault::before_end(
            number,
            line,
            line.trim_start().len(),
            message,
        ));
    };
    let mut fields = rest.splitn(4, ';');
    let [formula, unit, peak, meaning] = std::array::from_fn(|_| fields.next().unwrap_or_default());
    let formula_end = name.len() + ":=".len() + formula.len();
    let peak_end = formula_end + ";".len() + unit.len() + ";".len() + peak.len();
    let written = |text: &str, end: usize| {
        let up_to_here = line[..end].trim_end();
        let expression = parse(text.trim_end()).map_err(|(from_end, message)| {
            Fault::before_end(number, up_to_here, from_end, message)
        })?;
        let place = (origin == Origin::User).then(|| (number, up_to_here.to_owned()));
        Ok(Written { expression, place })
    };
    Ok(Definition {
        name: name.trim().to_owned(),
        group: group.to_owned(),
        formula_text: formula.trim().to_owned(),
        formula: written(formula, formula_end)?,
        unit: unit.trim().to_owned(),
        peak: (!peak.trim().is_empty())
            .then(|| written(peak, peak_end))
            .transpose()?,
        meaning: meaning.trim().to_owned(),
    })
}
