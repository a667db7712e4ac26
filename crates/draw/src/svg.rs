//! Renders a scene as SVG. The board and each symbol are defined once, to keep the file small.

use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};
use std::hash::{DefaultHasher, Hash, Hasher};

use tiny_skia::{PathSegment, Point};

use crate::font;
use crate::scene::{Anchor, SYMBOL_OUTLINE, SYMBOL_SIZE, Scene, Shape, compute_outline_colour};
use crate::style::Colour;

pub(crate) fn render_svg(scene: &Scene) -> String {
    let mut out = String::new();
    write_document(scene, &mut out).expect("writing to a string cannot fail");
    out
}

fn write_document(scene: &Scene, out: &mut String) -> fmt::Result {
    let Scene { width, height, .. } = *scene;
    let [display_width, display_height] =
        [width, height].map(|length| Length(length * scene.display_scale()));
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{display_width}" height="{display_height}" viewBox="0 0 {width} {height}" font-family="DejaVu Sans,Verdana,sans-serif" stroke-linecap="round">"#
    )?;
    let mut board = String::new();
    scene.board.iter().try_for_each(|shape| write_shape(shape, &mut board))?;
    // SVG elements that are inlined in one HTML page share an ID namespace, so the ID is a hash of
    // the board.
    let mut hasher = DefaultHasher::new();
    board.hash(&mut hasher);
    let board_id = format!("b{:x}", hasher.finish() as u32);
    writeln!(out, "<defs><g id=\"{board_id}\">\n{board}</g>")?;
    let symbols = scene.shapes.iter().filter_map(|shape| match shape {
        Shape::Symbol { symbol, .. } => Some(*symbol),
        _ => None,
    });
    BTreeSet::from_iter(symbols).into_iter().try_for_each(|symbol| define_symbol(symbol, out))?;
    writeln!(out, r#"</defs><rect width="{width}" height="{height}" fill="{}"/>"#, Colour::WHITE)?;
    for (x, y) in &scene.origins {
        writeln!(out, r##"<use href="#{board_id}" x="{x}" y="{y}"/>"##)?;
    }
    scene.shapes.iter().try_for_each(|shape| write_shape(shape, out))?;
    writeln!(out, "</svg>")
}

fn define_symbol(symbol: char, out: &mut String) -> fmt::Result {
    write!(out, r#"<path id="s{:x}" stroke-width="{SYMBOL_OUTLINE}" d=""#, u32::from(symbol))?;
    for segment in
        font::build_symbol_path(symbol, SYMBOL_SIZE).iter().flat_map(|path| path.segments())
    {
        let (command, points) = match segment {
            PathSegment::MoveTo(to) => ('M', vec![to]),
            PathSegment::LineTo(to) => ('L', vec![to]),
            PathSegment::QuadTo(control, to) => ('Q', vec![control, to]),
            PathSegment::CubicTo(first, second, to) => ('C', vec![first, second, to]),
            PathSegment::Close => ('Z', Vec::new()),
        };
        out.push(command);
        points
            .iter()
            .try_for_each(|&Point { x, y }| write!(out, "{} {} ", Length(x), Length(y)))?;
    }
    writeln!(out, r#""/>"#)
}

fn write_shape(shape: &Shape, out: &mut String) -> fmt::Result {
    match *shape {
        Shape::Square { centre: (x, y), side, colour } => {
            let [x, y] = [x, y].map(|middle| Length(middle - side / 2.0));
            writeln!(out, r#"<path d="M{x} {y}h{side}v{side}h-{side}z" fill="{colour}"/>"#)
        }
        Shape::Disc { centre: (x, y), radius, colour } => {
            let [x, y] = [x, y].map(Length);
            writeln!(out, r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{colour}"/>"#)
        }
        Shape::Line { from, to, width, colour } => {
            let [x1, y1, x2, y2] = [from.0, from.1, to.0, to.1].map(Length);
            writeln!(
                out,
                r#"<path d="M{x1} {y1} {x2} {y2}" stroke="{colour}" stroke-width="{width}"/>"#
            )
        }
        Shape::Symbol { centre: (x, y), symbol, colour } => {
            let ([x, y], id, outline) =
                ([x, y].map(Length), u32::from(symbol), compute_outline_colour(colour));
            writeln!(
                out,
                r##"<use href="#s{id:x}" x="{x}" y="{y}" fill="{colour}" stroke="{outline}"/>"##
            )
        }
        Shape::Text { at: (x, y), anchor, is_rotated, size, ref text, colour } => {
            let [x, y, size] = [x, y, size].map(Length);
            let anchor = match anchor {
                Anchor::Start => "start",
                Anchor::Middle => "middle",
                Anchor::End => "end",
            };
            write!(
                out,
                r#"<text x="{x}" y="{y}" font-size="{size}" text-anchor="{anchor}" fill="{colour}""#
            )?;
            if is_rotated {
                write!(out, r#" transform="rotate(-90 {x} {y})""#)?;
            }
            writeln!(
                out,
                ">{}</text>",
                text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            )
        }
    }
}

/// A number that is formatted with at most one decimal.
struct Length(f32);

impl Display for Length {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}", (self.0 * 10.0).round() / 10.0)
    }
}

impl Display for Colour {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}
