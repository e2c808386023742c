//! Convolutions over any number of axes, grouped and transposed ones too.

use super::{Cost, Estimate, NO_VALUES, ODD_SHAPES};
use crate::analysis::system::operators::inputs::{Inputs, Tensor, count_of, sizes_in_words};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Forward,
    /// The gradient of the output comes before the arguments of the forward pass.
    Backward,
}

/// Counted from the input.
const WEIGHT: usize = 1;
const BIAS: usize = 2;
const STRIDE: usize = 3;
const PADDING: usize = 4;
const DILATION: usize = 5;
const TRANSPOSED: usize = 6;
const OUTPUT_PADDING: usize = 7;
const GROUPS: usize = 8;
const WANTED_GRADIENTS: usize = 9;

impl Form {
    pub fn of(operator: &str) -> Option<Self> {
        match operator {
            "aten::convolution" | "aten::_convolution" => Some(Self::Forward),
            "aten::convolution_backward" => Some(Self::Backward),
            _ => None,
        }
    }

    pub fn estimate(self, inputs: &Inputs) -> Estimate {
        let first = usize::from(self == Self::Backward);
        let input = inputs.tensor(first).ok_or(ODD_SHAPES)?;
        let weight = inputs.tensor(first + WEIGHT).ok_or(ODD_SHAPES)?;
        if input.sizes.len() < 3 || input.sizes.len() != weight.sizes.len() {
            return Err(ODD_SHAPES);
        }
        let numbers = |position| {
            inputs
                .numbers(first + position)
                .filter(|numbers| !numbers.is_empty())
                .ok_or(NO_VALUES)
        };
        let is_transposed = numbers(TRANSPOSED)?[0] != 0;
        let mut shape = format!(
            "{} * {} stride {}",
            sizes_in_words(&input.sizes),
            sizes_in_words(&weight.sizes),
            sizes_in_words(&numbers(STRIDE)?)
        );
        if is_transposed {
            shape += " transposed";
        }
        let mut bias = 0;
        let mut passes = 1;
        let output = if self == Self::Forward {
            if let Some(tensor) = inputs.tensor(BIAS) {
                bias = tensor.count();
                shape += " +bias";
            }
            output_count(inputs, &input, &weight, is_transposed).ok_or(ODD_SHAPES)?
        } else {
            let wanted = numbers(WANTED_GRADIENTS)?;
            let gradients = wanted
                .iter()
                .zip(["input", "weight"])
                .filter(|&(&flag, _)| flag != 0);
            let names = Vec::from_iter(gradients.map(|(_, name)| name));
            if names.is_empty() {
                return Err("It computes only the gradient of its bias.");
            }
            passes = names.len() as i128;
            shape += &format!(" to {}", names.join(" and "));
            inputs.tensor(0).ok_or(ODD_SHAPES)?.count()
        };
        // The second size of the weight is that of one group.
        let products: i128 = weight.sizes[1..].iter().product();
        let positions = if is_transposed { input.count() } else { output };
        let elements = input.count() + weight.count() + output + bias;
        Ok(Cost {
            shape,
            element: input.element,
            flops: passes * (2 * positions * products + output * bias.min(1)),
            bytes: input
                .element
                .map(|element| passes * elements * element.bytes),
        })
    }
}

fn output_count(
    inputs: &Inputs,
    input: &Tensor,
    weight: &Tensor,
    is_transposed: bool,
) -> Option<i128> {
    let channels = if is_transposed {
        weight.sizes[1] * inputs.number(GROUPS)?
    } else {
        weight.sizes[0]
    };
    let mut sizes = vec![input.sizes[0], channels];
    for (axis, (size, kernel)) in input.sizes[2..].iter().zip(&weight.sizes[2..]).enumerate() {
        // One number stands for all axes.
        let along = |position| {
            let numbers = inputs.numbers(position)?;
            numbers.get(axis).or(numbers.first()).copied()
        };
        let reach = along(DILATION)? * (kernel - 1) + 1;
        sizes.push(if is_transposed {
            (size - 1) * along(STRIDE)? - 2 * along(PADDING)? + reach + along(OUTPUT_PADDING)?
        } else {
            (size + 2 * along(PADDING)? - reach).checked_div(along(STRIDE)?)? + 1
        });
    }
    count_of(&sizes)
}
