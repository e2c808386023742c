//! Fonts, spacing and colours of the overlay.

use std::sync::Arc;

use egui::epaint::text::{FallbackRequest, FontInsert};
use egui::{
    Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak, Margin,
    Stroke, TextStyle, vec2,
};

use crate::draw::{Color, Theme, ThemeName, fonts};
use crate::gpu::system_fonts::{cjk_fonts, is_cjk};

/// The spacing scale, in points.
pub const SMALL: f32 = 4.0;
pub const MEDIUM: f32 = 8.0;
pub const LARGE: f32 = 16.0;

/// The height of a line in a list.
pub const ROW: f32 = 20.0;

pub const BODY: FontId = FontId::proportional(12.5);
pub const CAPTION: FontId = FontId::proportional(11.0);
pub const CODE: FontId = FontId::monospace(12.0);

impl From<Color> for Color32 {
    fn from(Color([red, green, blue, alpha]): Color) -> Self {
        Self::from_rgba_unmultiplied(red, green, blue, alpha)
    }
}

/// Sets a context up, before its first frame.
pub fn install(context: &egui::Context) {
    let mut definitions = FontDefinitions::empty();
    for (name, font) in [("sans", fonts::SANS), ("mono", fonts::MONO)] {
        definitions.font_data.insert(
            name.to_owned(),
            Arc::new(FontData::from_static(font).tweak(unhinted())),
        );
    }
    for (family, names) in [
        (FontFamily::Proportional, ["sans", "mono"]),
        (FontFamily::Monospace, ["mono", "sans"]),
    ] {
        definitions
            .families
            .insert(family, names.map(str::to_owned).into());
    }
    context.set_fonts(definitions);
    context.add_font_provider(Arc::new(system_font));
    for name in [ThemeName::Dark, ThemeName::Light] {
        context.set_visuals_of(egui_theme(name), visuals(name.theme()));
    }
    context.all_styles_mut(set_metrics);
    context.options_mut(|options| {
        options.input_options.line_scroll_speed = 60.0;
        options.input_options.scroll_zoom_speed = 1.0 / 200.0;
    });
}

/// The hinter surveys the whole font anew for each new glyph of another size, which stalls a frame.
fn unhinted() -> FontTweak {
    FontTweak {
        hinting: Some(false),
        ..FontTweak::default()
    }
}

fn system_font(request: &FallbackRequest<'_>) -> Option<FontInsert> {
    let character = request.cluster.chars().next().filter(|&it| is_cjk(it))?;
    let font = cjk_fonts().iter().find(|font| font.has(character))?;
    let data = FontData::from_blob(font.file.clone(), font.index).tweak(unhinted());
    Some(FontInsert::new(&font.name, data, Vec::new()))
}

pub fn egui_theme(name: ThemeName) -> egui::Theme {
    match name {
        ThemeName::Dark => egui::Theme::Dark,
        ThemeName::Light => egui::Theme::Light,
    }
}

fn set_metrics(style: &mut egui::Style) {
    style.text_styles = [
        (TextStyle::Heading, FontId::proportional(18.0)),
        (TextStyle::Body, BODY),
        (TextStyle::Button, BODY),
        (TextStyle::Small, CAPTION),
        (TextStyle::Monospace, CODE),
    ]
    .into();
    style.spacing.item_spacing = vec2(MEDIUM, SMALL);
    style.spacing.button_padding = vec2(MEDIUM, 3.0);
    style.spacing.interact_size.y = ROW;
    style.spacing.menu_margin = Margin::same(MEDIUM as i8);
    style.spacing.tooltip_width = 460.0;
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.3;
}

fn visuals(theme: &Theme) -> egui::Visuals {
    let mut visuals = if theme.is_dark {
        egui::Visuals::dark()
    } else {
        egui::Visuals::light()
    };
    // Panels show the clear colour: on a software driver, filling them costs more than all the
    // rest.
    visuals.panel_fill = Color32::TRANSPARENT;
    visuals.window_fill = if theme.is_dark {
        theme.raised
    } else {
        theme.background
    }
    .into();
    visuals.window_stroke = Stroke::new(1.0, theme.line);
    visuals.window_corner_radius = CornerRadius::same(8);
    visuals.menu_corner_radius = CornerRadius::same(6);
    visuals.popup_shadow = egui::Shadow {
        offset: [0, 3],
        blur: 8,
        spread: 0,
        color: Color32::from_black_alpha(if theme.is_dark { 90 } else { 28 }),
    };
    visuals.extreme_bg_color = theme.background.into();
    visuals.weak_text_color = Some(theme.weak_text.into());
    visuals.hyperlink_color = theme.accent.into();
    visuals.warn_fg_color = theme.warning.into();
    visuals.error_fg_color = theme.error.into();
    visuals.selection.bg_fill = theme.selected(theme.accent).into();
    visuals.selection.stroke = Stroke::new(1.0, theme.accent);
    // A blinking cursor would keep an idle window drawing.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, text, border) in [
        (
            &mut widgets.noninteractive,
            theme.background,
            theme.text,
            theme.line,
        ),
        (&mut widgets.inactive, theme.raised, theme.text, theme.line),
        (
            &mut widgets.hovered,
            theme.hovered,
            theme.strong_text,
            theme.line,
        ),
        (
            &mut widgets.active,
            theme.hovered,
            theme.strong_text,
            theme.accent,
        ),
        (
            &mut widgets.open,
            theme.hovered,
            theme.strong_text,
            theme.line,
        ),
    ] {
        widget.bg_fill = fill.into();
        widget.weak_bg_fill = fill.into();
        widget.fg_stroke = Stroke::new(1.0, text);
        widget.bg_stroke = Stroke::new(1.0, border);
        widget.corner_radius = CornerRadius::same(4);
        widget.expansion = 0.0;
    }
    // Menus draw no borders, and an empty checkbox must still show in them.
    widgets.inactive.bg_fill = theme.weak_text.over(theme.raised, 0.25).into();
    visuals
}
