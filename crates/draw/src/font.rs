//! Outlines and widths of characters, from the embedded DejaVu Sans, so that a picture is the same
//! on every machine.

use std::sync::LazyLock;

use tiny_skia::{Path, PathBuilder, Transform};
use ttf_parser::{Face, GlyphId, OutlineBuilder};

static FACE: LazyLock<Face> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the embedded font is valid"));

fn find_glyph(character: char) -> GlyphId {
    FACE.glyph_index(character).unwrap_or_default()
}

fn get_advance(character: char) -> f32 {
    f32::from(FACE.glyph_hor_advance(find_glyph(character)).unwrap_or(0))
        / f32::from(FACE.units_per_em())
}

/// Returns the width of `text` at font size 1.
pub(crate) fn measure_width(text: &str) -> f32 {
    text.chars().map(get_advance).sum()
}

/// Returns the outline of `text` at font size 1, with the start of its baseline at the origin.
/// Returns `None` if `text` is blank.
pub(crate) fn build_text_path(text: &str) -> Option<Path> {
    let mut builder = GlyphPathBuilder {
        path: PathBuilder::new(),
        x_offset: 0.0,
        scale: 1.0 / f32::from(FACE.units_per_em()),
    };
    for character in text.chars() {
        FACE.outline_glyph(find_glyph(character), &mut builder);
        builder.x_offset += get_advance(character);
    }
    builder.path.finish()
}

/// Returns the outline of `symbol`, centred on the origin and scaled to `size`.
pub(crate) fn build_symbol_path(symbol: char, size: f32) -> Option<Path> {
    // Terminal fonts have U+2665, but its glyph is narrow, so pictures use U+2764.
    let path = build_text_path(&String::from(if symbol == '♥' { '❤' } else { symbol }))?;
    let bounds = path.bounds();
    let scale = size / bounds.width().max(bounds.height());
    let (x, y) = (bounds.x() + bounds.width() / 2.0, bounds.y() + bounds.height() / 2.0);
    // A heart's centroid is above the centre of its bounding box, so it is shifted down.
    let y_offset = if symbol == '♥' { 0.05 * size } else { 0.0 };
    path.transform(
        Transform::from_translate(-x, -y).post_scale(scale, scale).post_translate(0.0, y_offset),
    )
}

/// Converts glyph outlines, whose y axis points up, into a path, whose y axis points down.
struct GlyphPathBuilder {
    path: PathBuilder,
    x_offset: f32,
    scale: f32,
}

impl GlyphPathBuilder {
    fn transform_point(&self, x: f32, y: f32) -> (f32, f32) {
        (self.x_offset + x * self.scale, -y * self.scale)
    }
}

impl OutlineBuilder for GlyphPathBuilder {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.transform_point(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.transform_point(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ((x1, y1), (x, y)) = (self.transform_point(x1, y1), self.transform_point(x, y));
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let ((x1, y1), (x2, y2), (x, y)) = (
            self.transform_point(x1, y1),
            self.transform_point(x2, y2),
            self.transform_point(x, y),
        );
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
