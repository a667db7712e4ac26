//! The layouts that map subscripts to positions on a board.

use std::str::FromStr;

use crate::family::Family;
use crate::grid::{Axis, Grid, Lattice, Point};

/// The number of cells after which `Layout::Line` wraps.
const LINE_LENGTH: usize = 10;

/// The interpretation of a variable's subscripts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `x[i]` is a cell in a line.
    Line,
    /// `x[row, column]` is a square of a board.
    Square,
    /// `x[row, position]`, or `x[a, b, c]` with a constant sum, is a circle in a triangle.
    Triangle,
    /// `x[row, column, value]` puts a value in a cell.
    Values,
    /// `x[row, column, row2, column2]` or `x[point, point2]` joins two points of a grid, or
    /// `x[direction, line, k]` is an edge of a triangular grid.
    Edges,
}

impl Layout {
    /// Every layout's name.
    pub const NAMES: [&str; 5] = ["line", "square", "triangle", "values", "edges"];
    const ALL: [Self; 5] = [Self::Line, Self::Square, Self::Triangle, Self::Values, Self::Edges];

    /// The name that [`parse`](str::parse) reads.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }
}

impl FromStr for Layout {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|layout| layout.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| format!("the layouts are {}", Self::NAMES.join(", ")))
    }
}

/// The positions of the members of a family.
pub(crate) struct Placement {
    /// The point of each member. For edges, all start points precede all end points.
    pub grid: Grid,
    pub member_kind: MemberKind,
    /// The names of a square grid's rows and columns, unless they are all numbers.
    pub headings: Option<[Vec<String>; 2]>,
}

pub(crate) enum MemberKind {
    Cell,
    /// A cell that always shows its subscript.
    NamedCell(Axis),
    Value(Axis),
    Edge,
}

impl Placement {
    /// Places `family` in `layout` or, if that is `None`, in the most specific layout that fits.
    pub fn from_family(family: &Family, layout: Option<Layout>) -> Option<Self> {
        let Some(layout) = layout else {
            let try_layout = |layout| Self::from_family(family, Some(layout));
            return try_layout(Layout::Edges)
                .filter(|edges| family.subscripts.len() == 4 || edges.joins_neighbours())
                .or_else(|| {
                    try_layout(Layout::Triangle).filter(|cells| cells.grid.is_full_triangle())
                })
                .or_else(|| {
                    [Layout::Square, Layout::Values, Layout::Line].into_iter().find_map(try_layout)
                });
        };
        let axes = || family.subscripts.iter().map(Axis::new).collect::<Vec<_>>();
        let without_headings = |grid, member_kind| Some(Self { grid, member_kind, headings: None });
        match (layout, &family.subscripts[..]) {
            (Layout::Line, [names]) => {
                let names = Axis::new(names);
                let indices = names.indices.iter().map(|at| (at / LINE_LENGTH, at % LINE_LENGTH));
                without_headings(
                    Grid::from_positions(Lattice::Square, indices.collect()),
                    MemberKind::NamedCell(names),
                )
            }
            (Layout::Square, [_, _]) => {
                Some(Self::with_headings(Grid::square, axes(), MemberKind::Cell))
            }
            (Layout::Values, [_, _, _]) => {
                let mut axes = axes();
                let values = axes.remove(2);
                Some(Self::with_headings(Grid::triangle_or_square, axes, MemberKind::Value(values)))
            }
            (Layout::Triangle, [rows, indices]) => without_headings(
                Grid::triangle(&Axis::new(rows), &Axis::new(indices))?,
                MemberKind::Cell,
            ),
            (Layout::Triangle, [_, _, _]) => {
                without_headings(place_barycentric(&axes())?, MemberKind::Cell)
            }
            (Layout::Edges, [from, to]) => {
                let ends = Axis::new(from.iter().chain(to));
                let try_lattice = |lattice| {
                    without_headings(Grid::from_point_numbers(lattice, &ends)?, MemberKind::Edge)
                };
                // Some point counts, such as 36, fit both lattices.
                let candidates =
                    [Lattice::Triangular, Lattice::Square].into_iter().filter_map(try_lattice);
                candidates.max_by_key(Self::joins_neighbours)
            }
            (Layout::Edges, [_, _, _]) => {
                without_headings(place_edges_by_direction(&axes())?, MemberKind::Edge)
            }
            (Layout::Edges, [row, column, to_row, to_column]) => {
                let (rows, columns) = (row.iter().chain(to_row), column.iter().chain(to_column));
                let (rows, columns) = (Axis::new(rows), Axis::new(columns));
                (rows.is_numeric && columns.is_numeric).then_some(())?;
                without_headings(Grid::triangle_or_square(&rows, &columns), MemberKind::Edge)
            }
            _ => None,
        }
    }

    fn with_headings(
        grid: fn(&Axis, &Axis) -> Grid,
        axes: Vec<Axis>,
        member_kind: MemberKind,
    ) -> Self {
        let is_numeric = axes.iter().all(|axis| axis.is_numeric);
        let headings = (!is_numeric).then(|| [0, 1].map(|axis| axes[axis].labels.clone()));
        Self { grid: grid(&axes[0], &axes[1]), member_kind, headings }
    }

    /// Returns the endpoints of each edge.
    pub fn iter_edges(&self) -> impl Iterator<Item = (Point, Point)> {
        let (from, to) = self.grid.points.split_at(self.grid.points.len() / 2);
        from.iter().copied().zip(to.iter().copied())
    }

    pub fn joins_neighbours(&self) -> bool {
        self.iter_edges().all(|(from, to)| self.grid.lattice.are_neighbours(from, to))
    }
}

/// Places three subscripts with a constant sum as barycentric coordinates of a triangle.
fn place_barycentric(axes: &[Axis]) -> Option<Grid> {
    let sum = |member: usize| axes.iter().map(|axis| axis.indices[member]).sum::<usize>();
    let is_constant = (0..axes[0].indices.len()).all(|member| sum(member) == sum(0));
    is_constant.then(|| Grid::triangle(&axes[1], &axes[2]))?
}

/// Places edges with subscripts (direction, line, step). Each of the three directions has lines of
/// `n`, `n - 1`, ... edges, counted from the parallel side of the triangle. A rotation by 120° maps
/// each direction to the next.
fn place_edges_by_direction(axes: &[Axis]) -> Option<Grid> {
    let [directions, lines, steps] = axes else { return None };
    let (side, count) = (lines.len(), directions.indices.len());
    if directions.len() != 3 || !lines.is_numeric || count != 3 * side * (side + 1) / 2 {
        return None;
    }
    let position = |member: usize, end: usize| {
        let (line, step) = (lines.indices[member], steps.indices[member] + end);
        let mut distances = [line, step, side.checked_sub(line + step)?];
        distances.rotate_right(directions.indices[member]);
        Some((side - distances[0], distances[1]))
    };
    let ends =
        [0, 1].into_iter().flat_map(|end| (0..count).map(move |member| position(member, end)));
    Some(Grid::from_positions(Lattice::Triangular, ends.collect::<Option<_>>()?))
}
