//! The pixels that each pipeline draws.

use wavelens::draw::{Align, Cell, Color, DrawList, Font, Rect, Strip};
use wavelens::gpu::{CanvasId, CanvasRenderer, Gpu, GpuError, Target, begin_pass};
use wavelens::write::Picture;

use crate::support::{assert_contains, gpu};

const BLACK: Color = Color([0, 0, 0, 255]);
const WHITE: Color = Color([255; 4]);
const RED: Color = Color([200, 10, 20, 255]);
const BLUE: Color = Color([20, 10, 200, 255]);

fn draw(list: &DrawList, scale: f32) -> Picture {
    let target = Target::new(gpu(), [100, 60]);
    let id = CanvasId("test", 0);
    let mut renderer = CanvasRenderer::new(gpu(), Target::FORMAT);
    renderer.begin_frame(target.size());
    renderer.prepare(id, list, scale);
    let mut encoder = gpu().encoder();
    renderer.paint(id, &mut begin_pass(&mut encoder, &target.view, BLACK));
    gpu().submit([encoder.finish()]);
    target.picture(gpu()).unwrap()
}

fn pixel(picture: &Picture, x: u32, y: u32) -> Color {
    Color(picture.rgba[(y * picture.width + x) as usize])
}

/// The hull of the pixels that `wanted` accepts, and their number.
fn hull(picture: &Picture, wanted: impl Fn(Color) -> bool) -> (Rect, usize) {
    let all = (0..picture.height).flat_map(|y| (0..picture.width).map(move |x| (x, y)));
    let found = all
        .filter(|&(x, y)| wanted(pixel(picture, x, y)))
        .map(|(x, y)| (x as f32, y as f32));
    found.fold(
        (Rect::new(1e3, 1e3, 0.0, 0.0), 0),
        |(hull, count), (x, y)| {
            (
                Rect::new(
                    hull.left.min(x),
                    hull.top.min(y),
                    hull.right.max(x + 1.0),
                    hull.bottom.max(y + 1.0),
                ),
                count + 1,
            )
        },
    )
}

#[test]
fn quads_cover_exactly_their_pixels_in_exactly_their_colour() {
    let wide = Rect::new(10.0, 5.0, 30.0, 12.0);
    let thin = Rect::new(77.0, 0.0, 78.0, 60.0);
    let mut list = DrawList::default();
    list.fill(wide, RED);
    list.fill(thin, BLUE);
    let picture = draw(&list, 1.0);
    assert_eq!(hull(&picture, |color| color == RED), (wide, 140));
    assert_eq!(hull(&picture, |color| color == BLUE), (thin, 60));
    assert_eq!(hull(&picture, |color| color != BLACK).1, 200);
}

#[test]
fn a_translucent_quad_blends_over_the_backdrop() {
    let mut list = DrawList::default();
    list.fill(Rect::new(0.0, 0.0, 10.0, 10.0), BLACK.with_alpha(0.5));
    list.fill_backdrop(Rect::new(0.0, 0.0, 10.0, 10.0), RED);
    assert!((99..=101).contains(&pixel(&draw(&list, 1.0), 5, 5).0[0]));
}

#[test]
fn quads_beyond_one_buffer_are_all_drawn() {
    let mut list = DrawList::default();
    list.fill(Rect::new(0.0, 0.0, 1.0, 1.0), RED);
    (0..3_400_000).for_each(|_| list.fill(Rect::new(-9.0, -9.0, -8.0, -8.0), WHITE));
    list.fill(Rect::new(1.0, 0.0, 2.0, 1.0), BLUE);
    let picture = draw(&list, 1.0);
    assert_eq!([pixel(&picture, 0, 0), pixel(&picture, 1, 0)], [RED, BLUE]);
}

#[test]
fn a_strip_shows_a_cell_in_each_column_up_to_its_fill() {
    let mut list = DrawList::default();
    list.cell_columns = 4;
    let front = [
        Cell::full(WHITE),
        Cell::full(RED),
        Cell::new(RED, 0.25),
        Cell::EMPTY,
    ];
    list.cells = [
        front,
        [Cell::EMPTY, Cell::EMPTY, Cell::full(BLUE), Cell::EMPTY],
    ]
    .concat();
    list.strips.push(Strip {
        rect: Rect::new(50.0, 10.0, 53.0, 30.0),
        first_column: 1,
        front_row: 0,
        back_row: 1,
    });
    let picture = draw(&list, 1.0);
    assert_eq!(
        hull(&picture, |color| color == RED),
        (Rect::new(50.0, 10.0, 52.0, 30.0), 25)
    );
    assert_eq!(
        hull(&picture, |color| color == BLUE),
        (Rect::new(51.0, 10.0, 52.0, 25.0), 15)
    );
    assert_eq!(hull(&picture, |color| color != BLACK).1, 40);
}

#[test]
fn a_stroke_follows_its_points_with_soft_edges() {
    let mut list = DrawList::default();
    list.stroke([[10.0, 10.0], [50.0, 10.0], [90.0, 50.0]], 4.0, WHITE);
    let picture = draw(&list, 1.0);
    assert_eq!(
        [7, 8, 11, 12].map(|y| pixel(&picture, 30, y)),
        [BLACK, WHITE, WHITE, BLACK]
    );
    assert_eq!(
        [pixel(&picture, 70, 30), pixel(&picture, 40, 30)],
        [WHITE, BLACK]
    );
    assert!(hull(&picture, |color| color != BLACK && color != WHITE).1 > 40);
}

#[test]
fn a_label_is_as_wide_as_views_reckon_and_is_cut_at_its_rectangle() {
    let ink = |right: f32, scale: f32| {
        let mut list = DrawList::default();
        list.label(
            "MMMMMM",
            Rect::new(10.0, 10.0, right, 50.0),
            Font::Code,
            Align::Left,
            WHITE,
        );
        hull(&draw(&list, scale), |color| color != BLACK).0
    };
    for scale in [1.0, 2.0] {
        let whole = ink(100.0, scale);
        assert!(
            (whole.width() - 6.0 * Font::ADVANCE * scale).abs() <= 2.0 * scale,
            "{whole:?}"
        );
        assert!((whole.middle_y() - 30.0).abs() <= scale, "{whole:?}");
    }
    assert_eq!(ink(27.0, 2.0).right, 27.0);
}

/// Without a font, all characters would be the same box.
#[test]
fn chinese_japanese_and_korean_labels_get_the_systems_glyphs() {
    for font in [Font::Caption, Font::Code] {
        let pixels = |text: &str| {
            let mut list = DrawList::default();
            list.label(
                text,
                Rect::new(0.0, 0.0, 100.0, 60.0),
                font,
                Align::Left,
                WHITE,
            );
            draw(&list, 1.0).rgba
        };
        for [one, other] in [["前向", "反转"], ["あい", "カナ"], ["학습", "추론"]] {
            assert!(pixels(one) != pixels(other), "{one} looks like {other}");
        }
    }
}

#[test]
fn the_overlay_finds_the_systems_glyphs_too() {
    let context = egui::Context::default();
    wavelens::ui::install(&context);
    let mut output = context.run_ui(egui::RawInput::default(), |ui| {
        let glyph = |text: &str| {
            let galley = ui.painter().layout_no_wrap(
                text.to_owned(),
                egui::FontId::default(),
                egui::Color32::WHITE,
            );
            galley.rows[0].glyphs[0].uv_rect
        };
        for [one, other] in [["前", "转"], ["あ", "カ"], ["학", "론"]] {
            assert_ne!(glyph(one), glyph(other));
        }
    });
    output.textures_delta.clear();
}

#[test]
fn captions_are_proportional() {
    let width = |text| {
        let mut list = DrawList::default();
        list.label(
            text,
            Rect::new(0.0, 0.0, 100.0, 20.0),
            Font::Caption,
            Align::Centre,
            WHITE,
        );
        hull(&draw(&list, 1.0), |color| color != BLACK).0.width()
    };
    assert!(width("WWWW") > 2.0 * width("iiii"));
}

#[test]
fn the_next_adapter_is_tried_when_one_fails() {
    let adapters = || vec![gpu().adapter.clone(); 3];
    let mut attempts = 0;
    let chosen = Gpu::first_usable_of(adapters(), |gpu| {
        attempts += 1;
        match attempts {
            1 => return Err(GpuError::failed("no surface")),
            // The device reports this by itself, later.
            2 => drop(Target::new(gpu, [1 << 20, 1])),
            _ => {}
        }
        Ok(attempts)
    });
    assert_eq!(chosen.unwrap(), 3);
    let refusal = Gpu::first_usable_of::<()>(adapters(), |_| Err(GpuError::failed("no surface")))
        .unwrap_err();
    assert_contains(&refusal.to_string(), "failed: no surface. Install");
}

#[test]
fn the_device_has_the_limits_of_its_adapter() {
    let side = gpu().device.limits().max_texture_dimension_2d;
    assert_eq!(side, gpu().adapter.limits().max_texture_dimension_2d);
    assert!(side > wgpu::Limits::default().max_texture_dimension_2d);
}
