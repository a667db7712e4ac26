//! One solution on a board, or a grid of panels with one solution each.

use std::collections::BTreeMap;

use crate::board::{Board, Mark, Surface};
use crate::grid::Point;
use crate::scene::Scene;
use crate::style::Piece;
use crate::{png, svg, terminal};

/// A picture has at most `MAX_PANELS` solutions and, if it has several, `MAX_CELLS` cells in total.
const MAX_PANELS: usize = 200;
const MAX_CELLS: usize = 50_000;
/// A value within this distance of 0 or 1 is drawn as 0 or 1.
const TOLERANCE: f64 = 1e-6;

/// Solutions drawn side by side.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The text above the solutions. It may be empty.
    pub title: String,
    pub(crate) board: Board,
    pub(crate) panels: Vec<Panel>,
}

/// One solution.
#[derive(Clone, Debug)]
pub(crate) struct Panel {
    pub caption: String,
    /// The content of each non-empty cell.
    pub cells: BTreeMap<Point, CellContent>,
    pub edges: Vec<(Point, Point, usize)>,
}

#[derive(Clone, Debug)]
pub(crate) struct CellContent {
    pub piece: usize,
    /// The text that replaces the piece's symbol.
    pub text: Option<String>,
}

impl Picture {
    /// Creates a picture with no solutions.
    pub fn new(board: Board) -> Self {
        Self { title: String::new(), board, panels: Vec::new() }
    }

    /// Returns the number of solutions in the picture.
    pub fn solution_count(&self) -> usize {
        self.panels.len()
    }

    /// Adds a solution, unless the picture has reached its limit on panels or cells.
    ///
    /// # Panics
    /// If `values` is shorter than the list of names that the board was built from.
    pub fn add_solution(&mut self, values: &[f64], caption: &str) {
        if self.solution_count() == (MAX_CELLS / self.board.points.len()).clamp(1, MAX_PANELS) {
            return;
        }
        let marks = || self.board.marks.iter().map(|&(variable, mark)| (values[variable], mark));
        let is_binary = marks().all(|(value, _)| value.abs().min((value - 1.0).abs()) <= TOLERANCE);
        let has_text_cells = matches!(self.board.surface, Surface::Text { .. });
        let mut panel =
            Panel { caption: caption.into(), cells: BTreeMap::new(), edges: Vec::new() };
        for (value, Mark { piece, at, to }) in marks().filter(|(value, _)| value.abs() > TOLERANCE)
        {
            if let Some(to) = to {
                panel.edges.push((at, to, piece));
                continue;
            }
            let name = &self.board.pieces[piece].name;
            let number = || format!("{}", (value * 1000.0).round() / 1000.0);
            let text = match (&self.board.surface, is_binary) {
                (Surface::Labelled(names), false) => Some(format!("{}: {}", names[&at], number())),
                (_, false) if has_text_cells => Some(format!("{name}: {}", number())),
                (_, false) => Some(number()),
                (_, true) => has_text_cells.then(|| name.clone()),
            };
            // The labels of variables that share a cell are concatenated, so that all are visible.
            let label = |piece: usize, text: Option<String>| {
                text.unwrap_or(self.board.pieces[piece].name.clone())
            };
            let text = match panel.cells.remove(&at) {
                Some(earlier) => {
                    Some(format!("{}, {}", label(earlier.piece, earlier.text), label(piece, text)))
                }
                None => text,
            };
            panel.cells.insert(at, CellContent { piece, text });
        }
        self.panels.push(panel);
    }

    /// Renders the picture as an SVG document.
    pub fn to_svg(&self) -> String {
        svg::render_svg(&Scene::from_picture(self))
    }

    /// Renders the picture as a PNG file.
    pub fn to_png(&self) -> Vec<u8> {
        png::render_png(&Scene::from_picture(self))
    }

    /// Renders the picture as lines of text, with ANSI colour codes if `in_colour` is set.
    pub fn to_text(&self, in_colour: bool) -> String {
        terminal::render_text(self, in_colour)
    }

    /// Returns the pieces of the legend and their labels. For a single solution, a label includes
    /// the piece's count.
    pub(crate) fn build_legend(&self) -> Vec<(&Piece, String)> {
        let Board { pieces, surface, .. } = &self.board;
        if pieces.len() == 1 || matches!(surface, Surface::Text { .. }) {
            return Vec::new();
        }
        let label = |number: usize, name: &String| match &self.panels[..] {
            [only]
                if only.edges.is_empty() && only.cells.values().all(|cell| cell.text.is_none()) =>
            {
                format!(
                    "{} {name}",
                    only.cells.values().filter(|cell| cell.piece == number).count()
                )
            }
            _ => name.clone(),
        };
        pieces
            .iter()
            .enumerate()
            .map(|(number, piece)| (piece, label(number, &piece.name)))
            .collect()
    }
}
