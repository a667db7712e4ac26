//! Renders a picture as lines of text.

use crate::board::{Board, Surface};
use crate::grid::{Lattice, Point};
use crate::picture::{CellContent, Panel, Picture};
use crate::style::{Colour, Piece, replace_control_characters};

/// Panels are laid out in rows of at most `PAGE_WIDTH` characters, `PANEL_GAP` characters apart.
const PAGE_WIDTH: usize = 80;
const PANEL_GAP: usize = 3;

pub(crate) fn render_text(picture: &Picture, in_colour: bool) -> String {
    let renderer = TextRenderer { board: &picture.board, in_colour };
    let blocks: Vec<Block> =
        picture.panels.iter().map(|panel| renderer.render_panel(panel)).collect();
    let width =
        blocks.iter().flat_map(|block| &block.0).map(Vec::len).max().unwrap_or(0) + PANEL_GAP;
    let mut page = Block::default();
    if !picture.title.is_empty() {
        page.put_text(0, 0, &picture.title, None);
    }
    for panel_row in blocks.chunks(((PAGE_WIDTH + PANEL_GAP) / width).max(1)) {
        let top = page.0.len() + usize::from(!page.0.is_empty());
        for (index, block) in panel_row.iter().enumerate() {
            page.paste_block(top, index * width, block);
        }
    }
    for (piece, label) in picture.build_legend() {
        let row = page.0.len();
        page.put_text(row, 0, &renderer.choose_symbol(piece), Some(piece.colour));
        page.put_text(row, 2, &label, None);
    }
    page.to_text(in_colour)
}

/// Rows of coloured characters.
#[derive(Default)]
struct Block(Vec<Vec<(char, Option<Colour>)>>);

impl Block {
    fn set_character(&mut self, row: usize, column: usize, character: (char, Option<Colour>)) {
        self.0.resize_with(self.0.len().max(row + 1), Vec::new);
        let line = &mut self.0[row];
        line.resize(line.len().max(column + 1), (' ', None));
        line[column] = character;
    }

    fn put_text(&mut self, row: usize, column: usize, text: &str, colour: Option<Colour>) {
        for (column, character) in (column..).zip(replace_control_characters(text).chars()) {
            self.set_character(row, column, (character, colour));
        }
    }

    fn paste_block(&mut self, top: usize, left: usize, other: &Self) {
        for (row, line) in (top..).zip(&other.0) {
            (left..)
                .zip(line)
                .for_each(|(column, &character)| self.set_character(row, column, character));
        }
    }

    fn to_text(&self, in_colour: bool) -> String {
        let mut text = String::new();
        for line in &self.0 {
            for &(character, colour) in line {
                // Black or white text is invisible on some terminal backgrounds.
                match colour
                    .filter(|colour| in_colour && ![Colour::TEXT, Colour::WHITE].contains(colour))
                {
                    Some(Colour([red, green, blue])) => {
                        text += &format!("\x1b[38;2;{red};{green};{blue}m{character}\x1b[0m");
                    }
                    None => text.push(character),
                }
            }
            text.truncate(text.trim_end_matches(' ').len());
            text.push('\n');
        }
        text
    }
}

struct TextRenderer<'a> {
    board: &'a Board,
    in_colour: bool,
}

impl TextRenderer<'_> {
    fn render_panel(&self, panel: &Panel) -> Block {
        let mut block = match &self.board.surface {
            Surface::Graph(edges) => self.render_graph(panel, edges),
            _ => self.render_cells(panel),
        };
        block.put_text(block.0.len(), 0, &panel.caption, Some(Colour::MUTED_TEXT));
        block
    }

    /// Returns the symbol of `piece`, or a letter or number if another piece would look the same.
    fn choose_symbol(&self, piece: &Piece) -> String {
        let pieces = &self.board.pieces;
        let is_uncoloured = |piece: &Piece| {
            !self.in_colour || [Colour::TEXT, Colour::WHITE].contains(&piece.colour)
        };
        let similar_pieces =
            pieces.iter().filter(|other| other.symbol == piece.symbol && is_uncoloured(other));
        if !is_uncoloured(piece) || similar_pieces.count() == 1 {
            return piece.symbol.into();
        }
        let initial = |piece: &Piece| piece.name.chars().next();
        match pieces.iter().filter(|other| initial(other) == initial(piece)).count() {
            1 => initial(piece).into_iter().flat_map(char::to_uppercase).collect(),
            _ => {
                (1 + pieces.iter().take_while(|other| other.name != piece.name).count()).to_string()
            }
        }
    }

    fn render_cells(&self, panel: &Panel) -> Block {
        let Board { points, pieces, surface, headings, lattice, .. } = self.board;
        let entry = |point: &Point| match (panel.cells.get(point), surface) {
            (None, _) => ("·".to_owned(), Colour::MUTED_TEXT),
            (Some(CellContent { piece, text: Some(text) }), _) => {
                (text.clone(), pieces[*piece].colour)
            }
            (Some(CellContent { piece, .. }), Surface::Labelled(names)) => {
                (names[point].clone(), pieces[*piece].colour)
            }
            (Some(CellContent { piece, .. }), _) => {
                (self.choose_symbol(&pieces[*piece]), pieces[*piece].colour)
            }
        };
        let entries: Vec<_> = points.iter().map(entry).collect();
        let [rows, columns] = headings.clone().unwrap_or_default();
        let length = |text: &String| text.chars().count();
        let max_width =
            entries.iter().map(|(text, _)| text).chain(&columns).map(length).max().unwrap_or(1);
        let pitch =
            (max_width + 1).next_multiple_of(if *lattice == Lattice::Triangular { 2 } else { 1 });
        let left = rows.iter().map(|name| length(name) + 1).max().unwrap_or(0);
        let top = usize::from(headings.is_some());
        let box_side =
            if let Surface::Text { box_side: Some(side) } = *surface { side } else { usize::MAX };
        let row = |y: usize| top + y + y / box_side;
        let column = |x: usize, text: &String| {
            left + x * pitch / 2 + 2 * (x / 2 / box_side) + max_width - length(text)
        };

        let mut block = Block::default();
        rows.iter().enumerate().for_each(|(y, name)| block.put_text(row(y), 0, name, None));
        columns
            .iter()
            .enumerate()
            .for_each(|(index, name)| block.put_text(0, column(2 * index, name), name, None));
        for (point, (text, colour)) in points.iter().zip(&entries) {
            block.put_text(row(point.y), column(point.x, text), text, Some(*colour));
        }
        block
    }

    /// Draws selected edges as lines and other edges as dots. Edges between non-adjacent points are
    /// listed as text.
    fn render_graph(&self, panel: &Panel, edges: &[(Point, Point)]) -> Block {
        let mut block = Block::default();
        for &(from, to) in edges {
            block.put_text(from.y + to.y, from.x + to.x, "·", Some(Colour::MUTED_TEXT));
        }
        self.board
            .points
            .iter()
            .for_each(|point| block.put_text(2 * point.y, 2 * point.x, "o", None));
        for &(from, to, piece) in &panel.edges {
            let (row, column, colour) =
                (from.y + to.y, from.x + to.x, Some(self.board.pieces[piece].colour));
            if !self.board.lattice.are_neighbours(from, to) {
                let [from, to] = [from, to].map(|end| self.format_point(end));
                block.put_text(block.0.len(), 0, &format!("{from} to {to}"), colour);
            } else if from.y == to.y {
                block.put_text(row, column - 1, "───", colour);
            } else if from.x == to.x {
                block.put_text(row, column, "│", colour);
            } else {
                block.put_text(
                    row,
                    column,
                    if (from.x < to.x) == (from.y < to.y) { "╲" } else { "╱" },
                    colour,
                );
            }
        }
        block
    }

    /// Formats the 1-based row of `point` and its position within that row.
    fn format_point(&self, point: Point) -> String {
        let indent =
            if self.board.lattice == Lattice::Square { 0 } else { self.board.extent.y - point.y };
        format!("({},{})", point.y + 1, (point.x - indent) / 2 + 1)
    }
}
