//! The inputs of an operator, as PyTorch records them with `record_shapes`.

use serde_json::Value;

use super::key_text::KeyText;
use crate::isa::DataType;
use crate::trace::Argument;
use crate::trace::system::{ArgumentReader, Record};

/// No GPU holds more, and products of such counts stay within 128 bits.
const MOST_ELEMENTS: i128 = 1 << 40;

/// A call's name and its four lists, as text. A list that was not recorded is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Signature<'a> {
    pub operator: KeyText<'a>,
    pub sizes: KeyText<'a>,
    pub types: KeyText<'a>,
    pub strides: KeyText<'a>,
    pub values: KeyText<'a>,
}

impl<'a> Signature<'a> {
    pub fn read(name: &'a str, record: Record, arguments: &mut ArgumentReader<'a>) -> Self {
        let keys = [
            "Input Dims",
            "Input dims",
            "Input type",
            "Input Strides",
            "Concrete Inputs",
        ];
        let [sizes, older_sizes, types, strides, values] = arguments
            .read(record, keys)
            .map(|list| list.and_then(Argument::text));
        // `emit_nvtx` writes the sizes into the name.
        let operator = operator_name(name);
        let suffix = Some(&name[operator.len()..]).filter(|suffix| !suffix.is_empty());
        let in_name = suffix
            .and_then(|suffix| suffix.split_once(", sizes = "))
            .map(|(_, rest)| rest.split(", input_op_ids").next().unwrap_or(rest));
        Self {
            operator: KeyText(operator),
            sizes: KeyText(sizes.or(older_sizes).or(in_name).unwrap_or_default()),
            types: KeyText(types.unwrap_or_default()),
            strides: KeyText(strides.unwrap_or_default()),
            values: KeyText(values.unwrap_or_default()),
        }
    }
}

/// Without what `emit_nvtx` puts after it.
pub fn operator_name(name: &str) -> &str {
    const MARKS: [&str; 3] = [", seq = ", ", op_id = ", ", sizes = "];
    let is_end = |&at: &usize| MARKS.iter().any(|mark| name[at..].starts_with(mark));
    let end = memchr::memchr_iter(b',', name.as_bytes()).find(is_end);
    end.map_or(name, |end| &name[..end])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    pub name: &'static str,
    pub bytes: i128,
    /// `None` where no unit has a peak for it.
    pub data_type: Option<DataType>,
}

impl Element {
    /// From its name in C++, or as collectives spell it.
    pub fn named(name: &str) -> Option<Self> {
        let (name, bytes, data_type) = match name.trim_start_matches("c10::") {
            "double" | "Double" => ("fp64", 8, Some(DataType::Fp64)),
            "float" | "Float" => ("fp32", 4, Some(DataType::Fp32)),
            "Half" => ("fp16", 2, Some(DataType::Fp16)),
            "BFloat16" => ("bf16", 2, Some(DataType::Bf16)),
            "Float4_e2m1fn_x2" => ("fp4", 1, Some(DataType::Fp4)),
            name if name.starts_with("Float8") => ("fp8", 1, Some(DataType::Fp8)),
            "signed char" | "Char" => ("int8", 1, Some(DataType::Int8)),
            "unsigned char" | "Byte" => ("uint8", 1, None),
            "bool" | "Bool" => ("bool", 1, None),
            "short int" | "short" | "Short" => ("int16", 2, None),
            "int" | "Int" => ("int32", 4, None),
            "long int" | "long" | "long long" | "__int64" | "Long" => ("int64", 8, None),
            "complex<float>" | "ComplexFloat" => ("complex64", 8, None),
            "complex<double>" | "ComplexDouble" => ("complex128", 16, None),
            _ => return None,
        };
        Some(Self {
            name,
            bytes,
            data_type,
        })
    }

    pub fn is_real(self) -> bool {
        self.data_type
            .is_some_and(|data_type| data_type != DataType::Int8)
    }
}

#[derive(Clone, Debug)]
pub struct Tensor {
    pub sizes: Vec<i128>,
    /// Empty if they were not recorded.
    pub strides: Vec<i128>,
    pub element: Option<Element>,
}

impl Tensor {
    pub fn count(&self) -> i128 {
        self.sizes.iter().product()
    }

    /// An axis that was expanded has the stride 0, and takes no memory.
    pub fn bytes(&self) -> Option<i128> {
        let is_stored = |&(axis, _): &(usize, &i128)| self.strides.get(axis) != Some(&0);
        let stored: i128 = self
            .sizes
            .iter()
            .enumerate()
            .filter(is_stored)
            .map(|(_, size)| size)
            .product();
        Some(stored.min(self.count()) * self.element?.bytes)
    }

    /// Of a matrix, or a batch of them.
    pub fn is_transposed(&self) -> bool {
        matches!(self.strides[..], [.., 1, last] if last != 1)
    }
}

/// `16×559×1024`
pub fn sizes_in_words(sizes: &[i128]) -> String {
    Vec::from_iter(sizes.iter().map(i128::to_string)).join("×")
}

/// `None` for more than a GPU can hold.
pub fn count_of(sizes: &[i128]) -> Option<i128> {
    let multiply = |count: i128, &size: &i128| {
        count
            .checked_mul(size.max(1))
            .filter(|&count| size >= 0 && count <= MOST_ELEMENTS)
    };
    sizes.iter().try_fold(1, multiply)?;
    Some(sizes.iter().product())
}

pub struct Inputs {
    sizes: Value,
    types: Value,
    strides: Value,
    values: Value,
}

impl Inputs {
    pub fn of(signature: Signature<'_>) -> Self {
        let parse = |list: &str| serde_json::from_str(list).unwrap_or_default();
        Self {
            sizes: parse(signature.sizes.0),
            types: parse(signature.types.0),
            strides: parse(signature.strides.0),
            values: parse(signature.values.0),
        }
    }

    pub fn count(&self) -> usize {
        self.sizes.as_array().map_or(0, Vec::len)
    }

    /// `None` for a scalar, a tensor without axes, and one that is absent.
    pub fn tensor(&self, position: usize) -> Option<Tensor> {
        let element = self.types[position].as_str().and_then(Element::named);
        tensor_of(&self.sizes[position], &self.strides[position], element)
    }

    /// The members of a `TensorList`, whose types are not recorded.
    pub fn list_of_tensors(&self, position: usize) -> Vec<Tensor> {
        let members = self.sizes[position].as_array().into_iter().flatten();
        members
            .filter_map(|sizes| tensor_of(sizes, &Value::Null, None))
            .collect()
    }

    pub fn tensors(&self) -> impl Iterator<Item = Tensor> {
        (0..self.count()).filter_map(|position| self.tensor(position))
    }

    /// As Python would print it. It is empty for `None`, and `None` if no values were recorded.
    pub fn value(&self, position: usize) -> Option<&str> {
        self.values[position].as_str()
    }

    /// One number, or a list. A truth value is 0 or 1.
    pub fn numbers(&self, position: usize) -> Option<Vec<i128>> {
        let words = self
            .value(position)?
            .trim_matches(['[', ']'])
            .split(',')
            .map(str::trim);
        let number = |word: &str| match word {
            "True" => Some(1),
            "False" => Some(0),
            _ => word.parse::<i32>().ok().map(i128::from),
        };
        words.filter(|word| !word.is_empty()).map(number).collect()
    }

    pub fn number(&self, position: usize) -> Option<i128> {
        self.numbers(position)?.first().copied()
    }

    /// The type that an argument of the kind `ScalarType` names.
    pub fn element(&self, position: usize) -> Option<Element> {
        const SCALAR_TYPES: [&str; 16] = [
            "Byte",
            "Char",
            "Short",
            "Int",
            "Long",
            "Half",
            "Float",
            "Double",
            "",
            "ComplexFloat",
            "ComplexDouble",
            "Bool",
            "",
            "",
            "",
            "BFloat16",
        ];
        match usize::try_from(self.number(position)?).ok()? {
            23..=26 => Element::named("Float8"),
            number => Element::named(SCALAR_TYPES.get(number)?),
        }
    }

    /// The sizes of all its tensors: `16×64, 64`.
    pub fn in_words(&self) -> String {
        const MOST_LISTED: usize = 6;
        let each = (0..self.count()).flat_map(|position| {
            self.tensor(position)
                .into_iter()
                .chain(self.list_of_tensors(position))
        });
        let mut words = Vec::from_iter(
            each.take(MOST_LISTED + 1)
                .map(|tensor| sizes_in_words(&tensor.sizes)),
        );
        if let Some(further) = words.get_mut(MOST_LISTED) {
            "…".clone_into(further);
        }
        words.join(", ")
    }
}

fn tensor_of(sizes: &Value, strides: &Value, element: Option<Element>) -> Option<Tensor> {
    let numbers = |list: &Value| -> Option<Vec<i128>> {
        list.as_array()?
            .iter()
            .map(|size| Argument::of_json(&size.to_string()).whole().map(i128::from))
            .collect()
    };
    let sizes = numbers(sizes).filter(|sizes| !sizes.is_empty())?;
    count_of(&sizes)?;
    Some(Tensor {
        sizes,
        strides: numbers(strides).unwrap_or_default(),
        element,
    })
}
