//! Renders a scene as a PNG file.

use tiny_skia::{
    Color, FillRule, LineCap, Paint, Path, PathBuilder, Pixmap, Rect, Stroke, Transform,
};

use crate::font;
use crate::scene::{Anchor, SYMBOL_OUTLINE, SYMBOL_SIZE, Scene, Shape, compute_outline_colour};
use crate::style::Colour;

/// Two pixels per unit are sharp on a high-density display.
const PIXELS_PER_UNIT: f32 = 2.0;
/// The maximum width and height in pixels. A larger picture is scaled down.
const MAX_SIDE: f32 = 4000.0;

pub(crate) fn render_png(scene: &Scene) -> Vec<u8> {
    let scale = PIXELS_PER_UNIT.min(MAX_SIDE / scene.width.max(scene.height));
    let [width, height] = [scene.width, scene.height].map(|length| (length * scale).ceil() as u32);
    let mut pixmap = Pixmap::new(width, height).expect("a scene has margins, so it is not empty");
    pixmap.fill(Color::WHITE);
    let transform = Transform::from_scale(scale, scale);
    let boards = scene.origins.iter().map(|&(x, y)| (&scene.board, transform.pre_translate(x, y)));
    for (shapes, transform) in boards.chain([(&scene.shapes, transform)]) {
        for shape in shapes {
            draw_shape(shape, transform, &mut pixmap);
        }
    }
    pixmap.encode_png().expect("encoding to memory cannot fail")
}

/// Returns `None` if `shape` has no area, such as blank text.
fn draw_shape(shape: &Shape, transform: Transform, pixmap: &mut Pixmap) -> Option<()> {
    let mut fill = |path: &Path, colour, transform| {
        pixmap.fill_path(path, &create_paint(colour), FillRule::Winding, transform, None);
    };
    let stroke = |path: &Path, width| {
        path.stroke(
            &Stroke { width, line_cap: LineCap::Round, ..Stroke::default() },
            PIXELS_PER_UNIT,
        )
    };
    match *shape {
        Shape::Square { centre: (x, y), side, colour } => {
            let square = Rect::from_xywh(x - side / 2.0, y - side / 2.0, side, side)?;
            fill(&PathBuilder::from_rect(square), colour, transform);
        }
        Shape::Disc { centre: (x, y), radius, colour } => {
            fill(&PathBuilder::from_circle(x, y, radius)?, colour, transform);
        }
        Shape::Line { from, to, width, colour } => {
            let mut line = PathBuilder::new();
            line.move_to(from.0, from.1);
            line.line_to(to.0, to.1);
            fill(&stroke(&line.finish()?, width)?, colour, transform);
        }
        Shape::Symbol { centre: (x, y), symbol, colour } => {
            let (path, transform) =
                (font::build_symbol_path(symbol, SYMBOL_SIZE)?, transform.pre_translate(x, y));
            fill(&path, colour, transform);
            fill(&stroke(&path, SYMBOL_OUTLINE)?, compute_outline_colour(colour), transform);
        }
        Shape::Text { at: (x, y), anchor, is_rotated, size, ref text, colour } => {
            let anchor_fraction = match anchor {
                Anchor::Start => 0.0,
                Anchor::Middle => 0.5,
                Anchor::End => 1.0,
            };
            let transform = transform
                .pre_translate(x, y)
                .pre_rotate(if is_rotated { -90.0 } else { 0.0 })
                .pre_scale(size, size)
                .pre_translate(-anchor_fraction * font::measure_width(text), 0.0);
            fill(&font::build_text_path(text)?, colour, transform);
        }
    }
    Some(())
}

fn create_paint(Colour([red, green, blue]): Colour) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    paint
}
