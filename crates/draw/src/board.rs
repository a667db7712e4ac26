//! Selects the variables to draw, and assigns each a position and a piece.

use std::collections::{BTreeMap, BTreeSet};

use crate::family::{Family, group_families};
use crate::grid::{Lattice, Point};
use crate::layout::{Layout, MemberKind, Placement};
use crate::style::{Colour, Piece};

/// The maximum number of rows, and of columns. The cells of a larger board would be illegible.
const MAX_SIDE: usize = 500;

/// Options that select the variables and the layout where the names are ambiguous.
#[derive(Clone, Debug, Default)]
pub struct DrawOptions {
    /// The variables' names, without subscripts. Several must have the same subscripts.
    pub variables: Vec<String>,
    /// The layout of the subscripts, or `None` to detect it.
    pub layout: Option<Layout>,
}

/// The reason why no picture can be drawn.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DrawError {
    /// No variable's subscripts fit a layout.
    #[error("no variable has subscripts that fit {}", describe_layout(*.0))]
    NoMatchingVariable(Option<Layout>),
    /// The requested variable does not exist, or its subscripts do not fit the layout.
    #[error("there is no variable {} with subscripts that fit {}", .0, describe_layout(*.1))]
    LayoutMismatch(String, Option<Layout>),
    /// Each of the named variables can be drawn, but not on the same board.
    #[error("name one variable to draw, as these do not share a board: {}", .0.join(", "))]
    Ambiguous(Vec<String>),
    /// The board has too many rows or columns.
    #[error("a picture has at most {MAX_SIDE} rows and {MAX_SIDE} columns")]
    TooLarge,
}

fn describe_layout(layout: Option<Layout>) -> String {
    layout.map_or("a picture".into(), |layout| format!("the layout `{}`", layout.name()))
}

/// The positions of a model's variables in a picture.
#[derive(Clone, Debug)]
pub struct Board {
    pub(crate) lattice: Lattice,
    pub(crate) surface: Surface,
    pub(crate) points: BTreeSet<Point>,
    /// The maximum coordinates of `points`.
    pub(crate) extent: Point,
    pub(crate) headings: Option<[Vec<String>; 2]>,
    pub(crate) pieces: Vec<Piece>,
    /// The index of each drawn variable, and the mark that is drawn if its value is nonzero.
    pub(crate) marks: Vec<(usize, Mark)>,
}

#[derive(Clone, Debug)]
pub(crate) enum Surface {
    /// Cells that hold pieces.
    Chequered,
    /// Cells that always show a label.
    Labelled(BTreeMap<Point, String>),
    /// Cells that show the names of their pieces. A sudoku has boxes of `box_side` by `box_side`
    /// cells.
    Text { box_side: Option<usize> },
    /// A graph on the points. The listed edges are always drawn.
    Graph(Vec<(Point, Point)>),
}

/// A piece on the cell `at`, or an edge from `at` to `to` in the piece's colour.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub piece: usize,
    pub at: Point,
    pub to: Option<Point>,
}

impl Board {
    /// Detects the board from the `names` of all variables, in column order.
    pub fn from_names<'a>(
        names: impl IntoIterator<Item = &'a str>,
        options: &DrawOptions,
    ) -> Result<Self, DrawError> {
        let (families, placement) = select_families(group_families(names), options)?;
        let points = placement.grid.collect_distinct_points();
        let max_coordinate =
            |coordinate: fn(&Point) -> usize| points.iter().map(coordinate).max().unwrap_or(0);
        let extent =
            Point { y: max_coordinate(|point| point.y), x: max_coordinate(|point| point.x) };
        if extent.y.max(extent.x / 2) >= MAX_SIDE {
            return Err(DrawError::TooLarge);
        }

        let has_several = families.len() > 1;
        let indexed_families = families.iter().enumerate();
        let mut pieces: Vec<_> = indexed_families
            .map(|(index, family)| Piece::from_name(&family.name, has_several.then_some(index)))
            .collect();
        let at = &placement.grid.points;
        let surface = match &placement.member_kind {
            MemberKind::Cell => Surface::Chequered,
            MemberKind::NamedCell(names) => {
                let names = names.indices.iter().map(|&position| names.labels[position].clone());
                Surface::Labelled(at.iter().copied().zip(names).collect())
            }
            MemberKind::Edge if placement.joins_neighbours() => {
                Surface::Graph(placement.iter_edges().collect())
            }
            MemberKind::Edge => Surface::Graph(Vec::new()),
            MemberKind::Value(values) => {
                let symbol = pieces[0].symbol;
                let piece = |(index, name): (usize, &String)| {
                    let colour = Colour::from_name(name).unwrap_or(Colour::from_palette(index));
                    Piece { name: name.clone(), symbol, colour }
                };
                pieces = values.labels.iter().enumerate().map(piece).collect();
                let (count, root) = (pieces.len(), pieces.len().isqrt());
                let is_sudoku =
                    root * root == count && extent.y + 1 == count && points.len() == count * count;
                if values.labels.iter().all(|name| Colour::from_name(name).is_some()) {
                    Surface::Chequered
                } else {
                    Surface::Text { box_side: is_sudoku.then_some(root) }
                }
            }
        };
        let mark = |family: usize, member: usize| match &placement.member_kind {
            MemberKind::Value(values) => {
                Mark { piece: values.indices[member], at: at[member], to: None }
            }
            MemberKind::Edge => {
                Mark { piece: family, at: at[member], to: Some(at[at.len() / 2 + member]) }
            }
            _ => Mark { piece: family, at: at[member], to: None },
        };
        let marks = families.iter().enumerate().flat_map(|(index, family)| {
            family
                .variables
                .iter()
                .enumerate()
                .map(move |(member, &variable)| (variable, mark(index, member)))
        });
        let (marks, lattice) = (marks.collect(), placement.grid.lattice);
        Ok(Self { lattice, surface, points, extent, headings: placement.headings, pieces, marks })
    }
}

/// Returns the families to draw, which have equal subscripts, and the placement of their members.
fn select_families(
    mut families: Vec<Family>,
    options: &DrawOptions,
) -> Result<(Vec<Family>, Placement), DrawError> {
    let DrawOptions { variables, layout } = options;
    families.retain(|family| variables.is_empty() || variables.contains(&family.name));
    let place_family =
        |family| Placement::from_family(&family, *layout).map(|placement| (family, placement));
    let (mut families, mut placements): (Vec<_>, Vec<_>) =
        families.into_iter().filter_map(place_family).unzip();
    if let Some(mismatched) =
        variables.iter().find(|&name| families.iter().all(|family| family.name != *name))
    {
        return Err(DrawError::LayoutMismatch(mismatched.clone(), *layout));
    }
    // If a family has several subscripts, those with one subscript are usually auxiliary.
    if variables.is_empty() && families.iter().any(|family| family.subscripts.len() > 1) {
        families.retain(|family| family.subscripts.len() > 1);
        placements.retain(|placement| !matches!(placement.member_kind, MemberKind::NamedCell(_)));
    }
    let placement = placements.into_iter().next().ok_or(DrawError::NoMatchingVariable(*layout))?;
    let can_overlay = !matches!(placement.member_kind, MemberKind::Value(_));
    if !families[1..].iter().all(|other| can_overlay && other.subscripts == families[0].subscripts)
    {
        return Err(DrawError::Ambiguous(families.into_iter().map(|family| family.name).collect()));
    }
    Ok((families, placement))
}
