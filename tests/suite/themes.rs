//! Colours can be told apart, also under red-green colour blindness, and text can be read.

use wavelens::draw::{Color, ThemeName};
use wavelens::trace::thread::{KERNEL_CLASSES, TokenType, WaveState};
use wavelens::view::thread::{state_color, token_color};

type Matrix = [[f32; 3]; 3];

/// Normal vision, deuteranopia and protanopia, in linear sRGB (Viénot, Brettel and Mollon, 1999).
const VISIONS: [Matrix; 3] = [
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    [
        [0.29275, 0.70725, 0.0],
        [0.29275, 0.70725, 0.0],
        [-0.02234, 0.02234, 1.0],
    ],
    [
        [0.11238, 0.88762, 0.0],
        [0.11238, 0.88762, 0.0],
        [0.00401, -0.00401, 1.0],
    ],
];

/// The two steps from linear sRGB to Oklab, in which about 0.02 is just noticeable.
const CONES: Matrix = [
    [0.4122, 0.5363, 0.0514],
    [0.2119, 0.6807, 0.1074],
    [0.0883, 0.2817, 0.63],
];
const OKLAB: Matrix = [
    [0.2105, 0.7936, -0.0041],
    [1.978, -2.4286, 0.4506],
    [0.0259, 0.7828, -0.8087],
];

fn times(matrix: Matrix, vector: [f32; 3]) -> [f32; 3] {
    matrix.map(|row| {
        row.iter()
            .zip(vector)
            .map(|(factor, value)| factor * value)
            .sum()
    })
}

fn least_distance(left: Color, right: Color) -> f32 {
    let distance = |vision| {
        let seen = |color: Color| {
            times(
                OKLAB,
                times(CONES, times(vision, color.linear())).map(f32::cbrt),
            )
        };
        seen(left)
            .iter()
            .zip(seen(right))
            .map(|(left, right)| (left - right).powi(2))
            .sum::<f32>()
            .sqrt()
    };
    VISIONS.map(distance).into_iter().fold(f32::MAX, f32::min)
}

fn contrast(left: Color, right: Color) -> f32 {
    let ratio = (left.luminance() + 0.05) / (right.luminance() + 0.05);
    ratio.max(ratio.recip())
}

#[test]
fn the_colours_of_a_legend_differ_under_red_green_colour_blindness() {
    for theme in [ThemeName::Dark, ThemeName::Light].map(ThemeName::theme) {
        assert_eq!(theme.kernels.len(), KERNEL_CLASSES as usize);
        let usual = TokenType::ALL
            .into_iter()
            .filter(|kind| !matches!(kind, TokenType::None | TokenType::Trap | TokenType::Bvh));
        let tokens: Vec<_> = usual.map(|kind| token_color(theme, kind)).collect();
        for colors in [
            &tokens[..],
            &WaveState::ALL.map(|state| state_color(theme, state)),
            &theme.kernels,
        ] {
            for (index, &color) in colors.iter().enumerate() {
                for &other in &colors[..index] {
                    assert!(
                        least_distance(color, other) >= 0.08,
                        "{color:?} is too like {other:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn labels_contrast_with_their_bar_and_waits_with_the_background() {
    for theme in [ThemeName::Dark, ThemeName::Light].map(ThemeName::theme) {
        for fill in TokenType::ALL
            .map(|kind| token_color(theme, kind))
            .into_iter()
            .flat_map(|color| [color, theme.stalled(color)])
        {
            assert!(contrast(fill, fill.legible_text()) >= 4.3, "{fill:?}");
        }
        assert!(
            contrast(
                theme.stalled(token_color(theme, TokenType::Immed)),
                theme.background
            ) >= 1.9
        );
        for text in [
            theme.text,
            theme.weak_text,
            theme.accent,
            theme.warning,
            theme.error,
        ] {
            assert!(contrast(text, theme.background) >= 4.5, "{text:?}");
        }
    }
}
