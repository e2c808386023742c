//! The values of derived counters: arrays with four axes.

use crate::analysis::expression::{AXES, Operator, Positions, Reduction, TIME};

/// Half a GiB.
const MOST_VALUES: usize = 1 << 26;

pub type Shape = [usize; AXES.len()];

#[derive(Clone, Debug, PartialEq)]
pub struct Tensor {
    pub shape: Shape,
    /// The last axis changes fastest.
    pub values: Vec<f64>,
}

impl Tensor {
    pub fn scalar(value: f64) -> Self {
        Self {
            shape: [1; AXES.len()],
            values: vec![value],
        }
    }

    pub fn from_fn(shape: Shape, value: impl Fn(Shape) -> f64) -> Result<Self, String> {
        let count = shape
            .iter()
            .try_fold(1_usize, |count, &size| count.checked_mul(size));
        let count = count
            .filter(|count| (1..=MOST_VALUES).contains(count))
            .ok_or_else(|| {
                format!(
                    "this gives {} values, and there must be from 1 to {MOST_VALUES}",
                    shape.map(|it| it.to_string()).join(" × ")
                )
            })?;
        let mut values = Vec::with_capacity(count);
        for row in 0..count / shape[TIME] {
            let [xcc, engine, cu] = [
                row / shape[2] / shape[1],
                row / shape[2] % shape[1],
                row % shape[2],
            ];
            values.extend((0..shape[TIME]).map(|time| value([xcc, engine, cu, time])));
        }
        Ok(Self { shape, values })
    }

    /// Where a value lies. An axis of size 1 has the same at every position.
    #[inline]
    pub fn offset(&self, index: Shape) -> usize {
        self.shape
            .iter()
            .zip(index)
            .fold(0, |offset, (&size, at)| offset * size + at.min(size - 1))
    }

    #[inline]
    fn along(&self, mut index: Shape, axis: usize, position: usize) -> f64 {
        index[axis] = position;
        self.values[self.offset(index)]
    }

    fn resized(&self, axis: usize, size: usize) -> Shape {
        std::array::from_fn(|other| {
            if other == axis {
                size
            } else {
                self.shape[other]
            }
        })
    }

    pub fn combine(&self, other: &Self, operator: Operator) -> Result<Self, String> {
        let sizes = AXES.iter().zip(self.shape).zip(other.shape);
        if let Some(((names, left), right)) =
            { sizes }.find(|&((_, left), right)| left != right && left.min(right) > 1)
        {
            return Err(format!(
                "the two sides have {left} and {right} values along {}",
                names[0]
            ));
        }
        let shape = std::array::from_fn(|axis| self.shape[axis].max(other.shape[axis]));
        Self::from_fn(shape, |index| {
            operator(
                self.values[self.offset(index)],
                other.values[other.offset(index)],
            )
        })
    }

    pub fn reduce(&self, reduction: Reduction, axis: usize) -> Result<Self, String> {
        Self::from_fn(self.resized(axis, 1), |index| {
            let values = (0..self.shape[axis]).map(|position| self.along(index, axis, position));
            match reduction {
                Reduction::Sum => values.sum(),
                Reduction::Mean => values.sum::<f64>() / self.shape[axis] as f64,
                Reduction::Min => values.fold(f64::NAN, f64::min),
                Reduction::Max => values.fold(f64::NAN, f64::max),
            }
        })
    }

    pub fn select(&self, positions: Positions, axis: usize) -> Result<Self, String> {
        let size = self.shape[axis];
        let from_start = |position: i64| {
            if position < 0 {
                position + size as i64
            } else {
                position
            }
        };
        let checked = |position| {
            let found = usize::try_from(from_start(position))
                .ok()
                .filter(|&found| found < size);
            found.ok_or_else(|| {
                format!(
                    "there is no position {position} among the {size} along {}",
                    AXES[axis][0]
                )
            })
        };
        let kept: Vec<usize> = match positions {
            Positions::One(position) => vec![checked(position)?],
            Positions::AllBut(position) => {
                let removed = checked(position)?;
                (0..size).filter(|&other| other != removed).collect()
            }
            Positions::Slice { step: ..=0, .. } => {
                return Err("the step must be 1 or more".to_owned());
            }
            Positions::Slice { from, to, step } => {
                let [from, to] =
                    [from, to].map(|end| from_start(end).clamp(0, size as i64) as usize);
                (from..to).step_by(step as usize).collect()
            }
        };
        Self::from_fn(self.resized(axis, kept.len()), |index| {
            self.along(index, axis, kept[index[axis]])
        })
    }

    pub fn delta(&self, axis: usize) -> Result<Self, String> {
        let difference = |index: Shape| {
            self.along(index, axis, index[axis] + 1) - self.along(index, axis, index[axis])
        };
        Self::from_fn(self.resized(axis, self.shape[axis] - 1), difference)
    }

    /// 0 up to this scalar, along `axis`.
    pub fn linear(&self, axis: usize) -> Result<Self, String> {
        let &[count] = self.values.as_slice() else {
            return Err("linear takes a single number".to_owned());
        };
        Self::from_fn(self.resized(axis, count as usize), |index| {
            index[axis] as f64
        })
    }
}
