//! Converts a picture to shapes. A cell is [`CELL`] units wide.

use crate::board::{Board, Surface};
use crate::font;
use crate::grid::{Lattice, Point};
use crate::picture::{CellContent, Panel, Picture};
use crate::style::{Colour, replace_control_characters};

const CELL: f32 = 40.0;
const MARGIN: f32 = 24.0;
/// The width of a symbol. `SYMBOL_OUTLINE` is the stroke width of its outline.
pub(crate) const SYMBOL_SIZE: f32 = 27.0;
pub(crate) const SYMBOL_OUTLINE: f32 = 0.8;
/// A wider scene is scaled down to this display width.
const MAX_DISPLAY_WIDTH: f32 = 1000.0;
/// The height of the centre of a text line above its baseline, as a fraction of the font size.
const TEXT_CENTRE_FRACTION: f32 = 0.36;
const HEADING_SIZE: f32 = 14.0;
const LEGEND_SIZE: f32 = 16.0;

pub(crate) type Position = (f32, f32);

/// Shapes, from back to front, on a white background.
pub(crate) struct Scene {
    pub width: f32,
    pub height: f32,
    /// The empty board, which is drawn at each of `origins` before `shapes`.
    pub board: Vec<Shape>,
    pub origins: Vec<Position>,
    pub shapes: Vec<Shape>,
}

pub(crate) enum Shape {
    Square {
        centre: Position,
        side: f32,
        colour: Colour,
    },
    Disc {
        centre: Position,
        radius: f32,
        colour: Colour,
    },
    /// A line segment with round caps.
    Line {
        from: Position,
        to: Position,
        width: f32,
        colour: Colour,
    },
    Symbol {
        centre: Position,
        symbol: char,
        colour: Colour,
    },
    /// `at` is on the baseline. Rotated text reads from bottom to top.
    Text {
        at: Position,
        anchor: Anchor,
        is_rotated: bool,
        size: f32,
        text: String,
        colour: Colour,
    },
}

#[derive(Clone, Copy)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

/// Returns the outline colour of a symbol, which keeps a light `fill` visible.
pub(crate) fn compute_outline_colour(fill: Colour) -> Colour {
    fill.blend(Colour::TEXT, 0.45)
}

impl Scene {
    pub fn from_picture(picture: &Picture) -> Self {
        let Picture { title, board, panels } = picture;
        let painter = Painter::new(board);
        let (panel_width, board_height) = painter.size();
        let has_captions = panels.iter().any(|panel| !panel.caption.is_empty());
        let caption_size =
            (panel_width / 15.0).clamp(12.0, if panels.len() > 2 { 40.0 } else { 16.0 });
        let panel_height = board_height + if has_captions { 2.0 * caption_size } else { 0.0 };
        let columns = choose_column_count(panels.len(), panel_height / panel_width);
        let span = |count: usize, panel_size: f32| count as f32 * (panel_size + MARGIN) + MARGIN;

        let legend = picture.build_legend();
        let entry_width =
            |label: &str| CELL + LEGEND_SIZE * font::measure_width(label) + MARGIN / 2.0;
        let legend_width: f32 = legend.iter().map(|(_, label)| entry_width(label)).sum();
        let panels_width = span(columns, panel_width);
        let title_size = (panels_width / 45.0).max(19.0);
        let width = panels_width
            .max(legend_width.max(title_size * font::measure_width(title)) + 2.0 * MARGIN);

        let mut shapes = Vec::new();
        let mut top = 0.0;
        if !title.is_empty() {
            shapes.push(create_label(
                (width / 2.0, 1.75 * title_size),
                title,
                title_size,
                Colour::TEXT,
            ));
            top = 2.25 * title_size;
        }
        let origin = |index: usize| {
            let x = (width - panels_width) / 2.0 + span(index % columns, panel_width);
            (x.round(), (top + span(index / columns, panel_height)).round())
        };
        let origins: Vec<Position> = (0..panels.len()).map(origin).collect();
        for (panel, &(x, y)) in panels.iter().zip(&origins) {
            painter.translated((x, y)).paint_solution(panel, &mut shapes);
            if !panel.caption.is_empty() {
                let size = caption_size.min(panel_width / font::measure_width(&panel.caption));
                let centre = (x + panel_width / 2.0, y + board_height + 1.1 * caption_size);
                shapes.push(create_label(centre, &panel.caption, size, Colour::MUTED_TEXT));
            }
        }
        let mut height = top + span(panels.len().div_ceil(columns), panel_height);
        let mut x = (width - legend_width + MARGIN / 2.0) / 2.0;
        for (piece, label) in &legend {
            let y = height + CELL / 4.0;
            shapes.push(Shape::Symbol {
                centre: (x + CELL / 2.0, y),
                symbol: piece.symbol,
                colour: piece.colour,
            });
            let centre = (x + CELL + LEGEND_SIZE * font::measure_width(label) / 2.0, y);
            shapes.push(create_label(centre, label, LEGEND_SIZE, Colour::TEXT));
            x += entry_width(label);
        }
        height += if legend.is_empty() { 0.0 } else { CELL / 2.0 + MARGIN };
        Self {
            width: width.ceil(),
            height: height.ceil(),
            board: painter.paint_empty_board(),
            origins,
            shapes,
        }
    }

    /// Returns the display size of one unit, in pixels.
    pub fn display_scale(&self) -> f32 {
        (MAX_DISPLAY_WIDTH / self.width).min(1.0)
    }
}

/// Returns the column count that gives an aspect ratio near 1.7 with few empty panels.
fn choose_column_count(panels: usize, height_per_width: f32) -> usize {
    let layout_cost = |columns: usize| {
        let rows = panels.div_ceil(columns);
        let shape = columns as f32 / (rows as f32 * height_per_width);
        (shape / 1.7).ln().abs() + 3.0 * (rows * columns - panels) as f32 / panels as f32
    };
    (1..=panels).min_by(|&a, &b| layout_cost(a).total_cmp(&layout_cost(b))).unwrap_or(1)
}

/// Returns `text` centred on a position.
fn create_label((x, y): Position, text: &str, size: f32, colour: Colour) -> Shape {
    let at = (x, y + TEXT_CENTRE_FRACTION * size);
    Shape::Text {
        at,
        anchor: Anchor::Middle,
        is_rotated: false,
        size,
        text: replace_control_characters(text),
        colour,
    }
}

/// Draws on one copy of a board.
#[derive(Clone, Copy)]
struct Painter<'a> {
    board: &'a Board,
    /// The centre of the point (0, 0).
    start: Position,
    /// The distance between adjacent points.
    pitch: f32,
}

impl<'a> Painter<'a> {
    fn new(board: &'a Board) -> Self {
        let measure_headings = |names: &Vec<String>| {
            names
                .iter()
                .map(|name| HEADING_SIZE * font::measure_width(name))
                .fold(0.0, f32::max)
                .ceil()
                + 8.0
        };
        let [left, top] = board
            .headings
            .as_ref()
            .map_or([0.0; 2], |headings| headings.each_ref().map(measure_headings));
        let pitch = if matches!(board.surface, Surface::Graph(_)) { 1.5 * CELL } else { CELL };
        Self { board, start: (left + CELL / 2.0, top + CELL / 2.0), pitch }
    }

    fn translated(self, (x, y): Position) -> Self {
        Self { start: (self.start.0 + x, self.start.1 + y), ..self }
    }

    fn centre(&self, point: Point) -> Position {
        let row_height = if self.board.lattice == Lattice::Square { 1.0 } else { 0.75f32.sqrt() };
        let (x, y) = (point.x as f32 / 2.0, point.y as f32 * row_height);
        (self.start.0 + self.pitch * x, self.start.1 + self.pitch * y)
    }

    fn size(&self) -> (f32, f32) {
        let (x, y) = self.centre(self.board.extent);
        (x + CELL / 2.0, y + CELL / 2.0)
    }

    fn paint_empty_board(&self) -> Vec<Shape> {
        let mut shapes = Vec::new();
        let points = self.board.points.iter().copied();
        match &self.board.surface {
            Surface::Graph(edges) => {
                shapes.extend(
                    edges
                        .iter()
                        .map(|&(from, to)| self.create_edge(from, to, 4.0, Colour::DARK_SQUARE)),
                );
                let dot = |point| Shape::Disc {
                    centre: self.centre(point),
                    radius: 3.5,
                    colour: Colour::MUTED_TEXT,
                };
                shapes.extend(points.map(dot));
            }
            Surface::Chequered if self.board.lattice == Lattice::Square => {
                shapes.extend(points.map(|point| {
                    let colour =
                        [Colour::LIGHT_SQUARE, Colour::DARK_SQUARE][(point.x / 2 + point.y) % 2];
                    Shape::Square { centre: self.centre(point), side: CELL, colour }
                }));
            }
            _ => shapes.extend(points.map(|point| self.create_tile(point, Colour::CELL))),
        }
        if let Some([rows, columns]) = &self.board.headings {
            let heading = |at, anchor, is_rotated, text: &String| Shape::Text {
                at,
                anchor,
                is_rotated,
                size: HEADING_SIZE,
                text: replace_control_characters(text),
                colour: Colour::TEXT,
            };
            let (heading_offset, middle) = (CELL / 2.0 + 8.0, TEXT_CENTRE_FRACTION * HEADING_SIZE);
            let along = |index: usize| CELL * index as f32 + middle;
            let (x, y) = self.start;
            for (row, name) in rows.iter().enumerate() {
                shapes.push(heading(
                    (x - heading_offset, y + along(row)),
                    Anchor::End,
                    false,
                    name,
                ));
            }
            for (column, name) in columns.iter().enumerate() {
                shapes.push(heading(
                    (x + along(column), y - heading_offset),
                    Anchor::Start,
                    true,
                    name,
                ));
            }
        }
        shapes
    }

    fn paint_solution(&self, panel: &Panel, shapes: &mut Vec<Shape>) {
        let Board { pieces, surface, .. } = self.board;
        shapes.extend(
            panel
                .edges
                .iter()
                .map(|&(from, to, piece)| self.create_edge(from, to, 6.0, pieces[piece].colour)),
        );
        for (&point, CellContent { piece, text }) in &panel.cells {
            let piece = &pieces[*piece];
            let name =
                if let Surface::Labelled(names) = surface { names.get(&point) } else { None };
            match text.as_ref().or(name) {
                Some(text) => {
                    shapes.push(self.create_tile(point, piece.colour.blend(Colour::WHITE, 0.62)));
                    shapes.push(self.create_cell_text(point, text, Colour::TEXT));
                }
                None => shapes.push(Shape::Symbol {
                    centre: self.centre(point),
                    symbol: piece.symbol,
                    colour: piece.colour,
                }),
            }
        }
        match surface {
            Surface::Labelled(names) => {
                let empty = names.iter().filter(|(point, _)| !panel.cells.contains_key(point));
                shapes.extend(
                    empty.map(|(&point, name)| {
                        self.create_cell_text(point, name, Colour::MUTED_TEXT)
                    }),
                );
            }
            &Surface::Text { box_side: Some(side) } => {
                let (x, y) = (self.start.0 - CELL / 2.0, self.start.1 - CELL / 2.0);
                let length = CELL * (side * side) as f32;
                for along in (0..=side).map(|boxes| CELL * (boxes * side) as f32) {
                    let rules = [
                        ((x, y + along), (x + length, y + along)),
                        ((x + along, y), (x + along, y + length)),
                    ];
                    shapes.extend(rules.map(|(from, to)| Shape::Line {
                        from,
                        to,
                        width: 2.5,
                        colour: Colour::TEXT,
                    }));
                }
            }
            _ => {}
        }
    }

    fn create_tile(&self, point: Point, colour: Colour) -> Shape {
        let centre = self.centre(point);
        match self.board.lattice {
            Lattice::Square => Shape::Square { centre, side: CELL - 2.0, colour },
            Lattice::Triangular => Shape::Disc { centre, radius: CELL / 2.0 - 0.5, colour },
        }
    }

    fn create_cell_text(&self, point: Point, text: &str, colour: Colour) -> Shape {
        create_label(
            self.centre(point),
            text,
            (0.8 * CELL / font::measure_width(text)).min(CELL / 2.0),
            colour,
        )
    }

    /// Edges between adjacent points are shortened at both ends, so that they look like
    /// matchsticks.
    fn create_edge(&self, from: Point, to: Point, width: f32, colour: Colour) -> Shape {
        let is_shortened =
            matches!(&self.board.surface, Surface::Graph(edges) if !edges.is_empty());
        let (gap, width) = if is_shortened { (0.17, width) } else { (0.0, width / 2.0) };
        let (from, to) = (self.centre(from), self.centre(to));
        let along = |fraction: f32| {
            (from.0 + fraction * (to.0 - from.0), from.1 + fraction * (to.1 - from.1))
        };
        Shape::Line { from: along(gap), to: along(1.0 - gap), width, colour }
    }
}
